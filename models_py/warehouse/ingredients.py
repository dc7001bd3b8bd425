"""What each derived concept and score is computed from, by the shipped seeds."""

from functools import cache

from models_py.base.seeds import seed
from models_py.warehouse.freshness.graph import reachable


@cache
def made_from(name: str) -> frozenset[str]:
    """The concept or score itself, and all that it is computed from, at any remove."""
    return frozenset(reachable([name], _direct_ingredients()))


def ingredients(name: str) -> frozenset[str]:
    return made_from(name) - {name}


@cache
def _direct_ingredients() -> dict[str, list[str]]:
    direct = {row["concept"]: row["computed_from"].split() for row in seed("derived_concepts")}
    for band in seed("score_bands"):
        direct.setdefault(band["score"], []).append(band["input"])
    return direct
