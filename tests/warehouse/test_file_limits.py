"""Long lines and many columns, in a known format's files and in a local extract's."""

import pytest

from models_py.base.errors import WardhouseError
from models_py.sources.landing.cache import naming_file
from models_py.sources.landing.formats import RawTable
from models_py.sources.landing.readers import Damage, read_batches
from models_py.sources.local.files import preview


def as_known_table(path):
    with naming_file(path):
        batches = read_batches(path, RawTable("", {"id": "varchar"}, "long"), Damage())
        return sum(map(len, batches))


def as_extract(path):
    return len(preview(path, max_rows=100))


def wide(columns):
    return "id" + "".join(f",a_long_column_name_{n}" for n in range(columns - 1))


pytestmark = pytest.mark.parametrize("read", [as_known_table, as_extract])


def test_a_long_cell_is_read(tmp_path, read):
    (path := tmp_path / "notes.csv").write_text(f"id,note\n1,{'x' * 3_000_000}\n2,short\n")
    assert read(path) == 2


def test_the_most_columns_are_read(tmp_path, read):
    (path := tmp_path / "wide.csv").write_text(f"{wide(10_000)}\n1{',' * 9_999}\n")
    assert read(path) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: wide(10_001), "limit of 10,000 columns"),
        (lambda: "id," * 2_000_000, "first line is longer than the limit of 1,048,576"),
        (
            lambda: f"id,note\n1,{'x' * 9_000_000}\n2,short\n",
            "row is longer than the limit of 4 MB",
        ),
    ],
)
def test_more_is_refused_with_the_limit(tmp_path, read, text, cause):
    (path := tmp_path / "table.csv").write_text(text())
    with pytest.raises(WardhouseError, match=cause):
        read(path)
