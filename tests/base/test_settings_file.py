from typing import Any

import pytest

from models_py.base.errors import WardhouseError
from models_py.base.settings_file import Block, read_settings


class Anything(Block):
    values: Any = None


def read(folder, text):
    (folder / "settings.yml").write_text(f"values: {text}")
    return read_settings(folder / "settings.yml", Anything).values


def aliases(levels, copies):
    """Each list holds the one before it `copies` times."""
    lists = (f"&a{n + 1} [{', '.join([f'*a{n}'] * copies)}]" for n in range(levels))
    return f"[&a0 x, {', '.join(lists)}]"


def test_what_is_within_the_limits_is_read(tmp_path):
    assert read(tmp_path, aliases(2, 2)) == ["x", ["x", "x"], [["x", "x"], ["x", "x"]]]
    assert str(read(tmp_path, "[" * 19 + "]" * 19)) == "[" * 19 + "]" * 19


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * 2_000_000, "limit of 2,000,000 bytes"),
        (aliases(10, 10), "aliases written out.*limit of 2,000,000 bytes"),
        ("[" * 20 + "]" * 20, "deeper than the limit of 20"),
        ("[" * 1_000_000, "deeper than the limit of 20"),
        (aliases(19, 1), "deeper than the limit of 20"),
        ("&itself [*itself]", "recursive"),
    ],
    ids=["size", "aliases", "depth", "brackets", "depth by aliases", "recursion"],
)
def test_what_is_beyond_them_is_refused(tmp_path, text, cause):
    with pytest.raises(WardhouseError, match=cause):
        read(tmp_path, text)


def test_a_model_without_settings_is_kept(tmp_path):
    class Run(Block):
        models: dict[str, dict]

    (tmp_path / "run.yml").write_text("models:\n  logistic:\n  xgboost: {max_depth: 1}\n")
    models = read_settings(tmp_path / "run.yml", Run).models
    assert models == {"logistic": {}, "xgboost": {"max_depth": "1"}}
