"""The shipped seeds, as text, for what must be known before there is a warehouse."""

import csv
from functools import cache
from pathlib import Path

from models_py.base.project import SEEDS


def seed(name: str) -> list[dict[str, str]]:
    """The rows of seeds/<name>.csv. An empty cell is the empty text."""
    return read_rows(SEEDS / f"{name}.csv")


@cache
def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
