"""What in a model rests on enough patients, and round numbers in place of a patient's own value."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from math import ceil, floor, log10

import numpy as np
import pandas as pd

from models_py.base.privacy import SMALLEST_SHOWN, count_patients, may_describe

BEYOND_ALL = 1e38  # a cut that parts known values from missing ones only
MOST_CUTS = 2000


def is_crowd(patient: np.ndarray) -> bool:
    """Whether these rows are of enough patients. The first few usually show it."""
    first = set(patient[: 5 * SMALLEST_SHOWN].tolist())
    return may_describe(len(first)) or may_describe(count_patients(patient))


def is_common(feature: pd.Series, patient: np.ndarray) -> bool:
    """Where few patients have a value, or differ, the feature's mean gives theirs away."""
    is_known = feature.notna().to_numpy()
    if not is_crowd(patient[is_known]):
        return False
    if not pd.api.types.is_numeric_dtype(feature):
        return True
    differs = is_known & (feature != feature.median()).to_numpy()
    return not differs.any() or is_crowd(patient[differs])


def roundest(low: float, high: float, near: float) -> float:
    """Of the numbers strictly between with the fewest digits, the nearest."""
    if low == high:
        return low
    # The margin keeps 7.4 from counting as below the float32 that stands for it.
    margin = min(1e-6 * max(abs(low), abs(high)), (high - low) / 4)
    low, high = low + margin, high - margin
    digits = -floor(log10(high - low)) - 1
    while (first := ceil(low * 10.0**digits)) > (last := floor(high * 10.0**digits)):
        digits += 1
    return round(min(max(round(near * 10.0**digits), first), last) * 10.0**-digits, digits)


class Crowd:
    """One known value a patient, so that counting values counts patients."""

    def __init__(self, values: np.ndarray, patient: np.ndarray) -> None:
        # Shuffled, so that a patient's value is a random one of theirs and not their first.
        recorded = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
        once = recorded[~pd.Series(patient[recorded]).duplicated().to_numpy()]
        self.values: list[float] = np.sort(values[once]).tolist()

    def typical(self, value: float) -> float:
        """A round number within the range of the 10 patients nearest in rank."""
        rank = (bisect_left(self.values, value) + bisect_right(self.values, value)) // 2
        first = max(min(rank - SMALLEST_SHOWN // 2, len(self.values) - SMALLEST_SHOWN), 0)
        nearest = self.values[first : first + SMALLEST_SHOWN]
        return roundest(nearest[0], nearest[-1], value)

    @property
    def middle(self) -> float:
        """A round number in place of the median."""
        return self.typical(float(np.median(self.values)))

    def cut(self, value: float) -> float:
        """The nearest of a set of cuts that have 10 patients or more between and beyond them."""
        rank = bisect_left(self.values, value)
        after = bisect_left(self._ranks, rank)
        rank = min(self._ranks[max(after - 1, 0) : after + 1], key=lambda other: abs(other - rank))
        if rank in (0, len(self.values)):
            return BEYOND_ALL if rank else -BEYOND_ALL
        low, high = self.values[rank - 1 : rank + 1]
        return roundest(low, high, (low + high) / 2)

    @cached_property
    def _ranks(self) -> list[int]:
        """How many patients lie below each cut. Equal values stay on one side."""
        total = len(self.values)
        step, ranks = max(SMALLEST_SHOWN, total // MOST_CUTS), [0]
        while ranks[-1] + step <= total:
            ranks.append(bisect_right(self.values, self.values[ranks[-1] + step - 1]))
        # The last cut is dropped, since too few patients lie above it.
        return [*(ranks[:-1] or [0]), total]
