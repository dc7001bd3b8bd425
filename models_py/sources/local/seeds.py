"""The shipped seeds, which a site's own settings are checked against."""

import csv
from functools import cache

from models_py.base.project import SEEDS


@cache
def seed(name: str) -> list[dict[str, str]]:
    with (SEEDS / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
