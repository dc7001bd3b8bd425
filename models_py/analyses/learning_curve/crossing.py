"""The sample size from which one curve is no longer under another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_py.comparison.bootstrap import CONFIDENCE_PERCENTILES


class BreakEven(NamedTuple):
    """Sizes that were tried; infinity where it is not reached."""

    patients: float
    ci_low: float
    ci_high: float
    share_reached: float  # of the resamples
    smallest_size: int
    largest_size: int

    def text(self) -> str:
        """The number of patients, and what its 95% interval also allows."""
        if self.ci_low == self.smallest_size and np.isinf(self.ci_high):
            return f"unclear from the sizes tried ({self.smallest_size:,} to {self.largest_size:,})"
        doubts = [f"{self._size(self.ci_low)} may do"] if self.ci_low < self.patients else []
        doubts += (
            [f"it may take {self._size(self.ci_high)}"] if self.ci_high > self.patients else []
        )
        about = "about " if self.smallest_size < self.patients < np.inf else ""
        return (
            about
            + self._size(self.patients)
            + (f", though {' or '.join(doubts)}" if doubts else "")
        )

    def _size(self, size: float) -> str:
        if np.isinf(size):
            return f"more than {self.largest_size:,}"
        return f"{size:,.0f}" + (" or fewer" if size == self.smallest_size else "")


def break_even(sizes: Sequence[int], lead: np.ndarray) -> BreakEven:
    """`lead` has a row for each size; its columns are the whole sample, then the resamples."""
    lead = lead[:, np.isfinite(lead).all(axis=0)]
    # Counted down from the largest size, until the first at which the curve is behind.
    sizes_ahead = np.logical_and.accumulate(lead[::-1] >= 0).sum(axis=0)
    crossing = np.array([*sizes, np.inf])[len(sizes) - sizes_ahead]
    low, high = np.percentile(crossing[1:], CONFIDENCE_PERCENTILES, method="inverted_cdf")
    return BreakEven(crossing[0], low, high, np.isfinite(crossing[1:]).mean(), sizes[0], sizes[-1])
