"""The rule that turns validation results into an answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS

# In points of skill. At an outcome rate of 10%, risks that are a quarter too high cost about one.
MEANINGFUL_GAIN = 1.0
LARGE_GAIN = 5.0
ONE_SIDED_PERCENTILES = (5, 95)


class Choice(NamedTuple):
    option: str
    reason: str  # a key of wording.REASONS
    between: tuple[str, ...] = ()  # the options that are left, if it cannot tell


def choose(skill: Mapping[str, np.ndarray]) -> Choice:
    """The simplest option that no other clearly beats, if the data rule out a large loss by it."""
    if len(skill) < 2:
        return Choice(CANNOT_TELL, "one_option")

    def is_beaten(option: str) -> bool:
        gains = (each - skill[option] for each in skill.values())
        return any(gain[0] >= MEANINGFUL_GAIN and _bounds(gain)[0] > 0 for gain in gains)

    left = tuple(each for each in OPTIONS if each in skill and not is_beaten(each))
    if all(_bounds(each)[0] <= 0 for each in skill.values()):
        return Choice(CANNOT_TELL, "no_skill")
    simplest = left[0]
    if _bounds(skill[simplest])[0] <= 0 or any(
        _bounds(each - skill[simplest])[1] >= LARGE_GAIN for each in skill.values()
    ):
        return Choice(CANNOT_TELL, "imprecise", left if len(left) > 1 else ())
    is_simplest = simplest == min(skill, key=OPTIONS.index)
    return Choice(simplest, "unbeaten" if is_simplest else "gain")


def _bounds(values: np.ndarray) -> np.ndarray:
    return np.nanpercentile(values[1:], ONE_SIDED_PERCENTILES)
