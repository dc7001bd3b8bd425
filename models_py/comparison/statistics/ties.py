"""Make equal measurements equal again, before they are ranked or binned across groups.

A change of unit turns one site's 2.0 into 1.99982, and a site that charts in another unit rounds to
other steps. Ranks and bins would take either for a difference between the patients.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

STEPS = (1, 0.1, 0.01, 0.001)
SINGLE_PRECISION = 1e-6
FEWEST_ON_A_GRID = 5  # different values
SHARE_ON_A_GRID = 0.9
# Conversion factors differ by less than this: 88.4 or 88.42, 18 or 18.016.
NEARLY = 0.002
MOST_MOVE = 0.05  # in standard deviations, which keeps years and pH values apart
COMMON = 0.005  # of the values: a tie of fewer moves no statistic


def with_ties_restored(groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Rounded to the coarsest step that a group is charted in. Gaps stay gaps.

    Without such a step, as among means, values that nearly equal a common one become that one.
    """
    if not groups:
        return []
    values = np.concatenate(groups).astype(float)
    if len(known := values[np.isfinite(values)]):
        deviation = float(known.std())
        if step := max(_step(group[np.isfinite(group)], deviation) for group in groups):
            values = np.round(values / step) * step
        else:
            values = _joined_to_common(values, known, deviation)
    return np.split(values, np.cumsum([len(group) for group in groups])[:-1])


def _step(values: np.ndarray, deviation: float) -> float:
    """0 if there is none, or if rounding to it would blur the spread."""
    distinct, counts = np.unique(values.astype(float), return_counts=True)
    if len(distinct) < FEWEST_ON_A_GRID:
        return 0
    counts[counts.argmax()] = 0  # such as the zeros of a drug that few get
    for step in (step for step in STEPS if step <= deviation):
        off = np.abs(distinct - np.round(distinct / step) * step)
        is_on = off <= np.minimum(SINGLE_PRECISION * np.abs(distinct), step / 100)
        if is_on.sum() >= FEWEST_ON_A_GRID and np.average(is_on, weights=counts) >= SHARE_ON_A_GRID:
            return step
    return 0


def _joined_to_common(values: np.ndarray, known: np.ndarray, deviation: float) -> np.ndarray:
    counts = pd.Series(known).value_counts()
    joined, is_free = values.copy(), np.isfinite(values)
    for common in counts.index[counts >= max(COMMON * len(known), 2)]:
        if is_free[values == common].any():
            reach = min(NEARLY * abs(common), MOST_MOVE * deviation)
            is_near = is_free & (np.abs(values - common) <= reach)
            joined[is_near], is_free[is_near] = common, False
    return joined
