"""The rule that turns validation results into an answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS

# In points of skill. At an outcome rate of 10%, risks that are a quarter too high cost about one.
MEANINGFUL_GAIN = 1.0
LARGE_GAIN = 5.0


class Choice(NamedTuple):
    option: str
    reason: str  # a key of wording.REASONS
    between: tuple[str, ...] = ()  # the options that are left, if it cannot tell


def choose(skill: Mapping[str, np.ndarray]) -> Choice:
    """The simplest option that no other clearly beats, if the data rule out a large loss by it."""
    if len(skill) < 2:
        return Choice(CANNOT_TELL, "one_option")

    def is_beaten(option: str) -> bool:
        gains = (other - skill[option] for other in skill.values())
        return any(gain[0] >= MEANINGFUL_GAIN and _low(gain) > 0 for gain in gains)

    left = tuple(option for option in OPTIONS if option in skill and not is_beaten(option))
    if all(_low(values) <= 0 for values in skill.values()):
        return Choice(CANNOT_TELL, "no_skill")
    simplest = left[0]
    if _low(skill[simplest]) <= 0 or any(
        _high(other - skill[simplest]) >= LARGE_GAIN for other in skill.values()
    ):
        return Choice(CANNOT_TELL, "imprecise", left if len(left) > 1 else ())
    is_simplest = simplest == min(skill, key=OPTIONS.index)
    return Choice(simplest, "unbeaten" if is_simplest else "gain")


def _low(resampled: np.ndarray) -> float:
    """A one-sided 95% bound, as is `_high`."""
    return np.nanpercentile(resampled[1:], 5)


def _high(resampled: np.ndarray) -> float:
    return np.nanpercentile(resampled[1:], 95)
