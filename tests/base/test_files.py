import errno

import pytest

from models_py.base.errors import WardhouseError
from models_py.base.files import replacing, write_text


def test_a_failed_write_is_one_line_and_leaves_only_the_earlier_file(tmp_path):
    path = tmp_path / "new" / "risks.csv"
    write_text(path, "earlier")
    failure = pytest.raises(WardhouseError, match=r"^Cannot write to .*risks\.csv: No space\.$")
    with failure, replacing(path) as unfinished:
        unfinished.write_text("half")
        raise OSError(errno.ENOSPC, "No space")
    assert {each.name: each.read_text() for each in path.parent.iterdir()} == {path.name: "earlier"}
