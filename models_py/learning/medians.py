"""The median as the nearest of some round numbers, which sites can find from counts alone.

It is off by at most a twentieth of a standard deviation. For a skewed laboratory value that is too
much, so it is also within 5% of the median, or else within a thousandth of a standard deviation.
"""

from typing import NamedTuple

import numpy as np

MOST_POINTS = 192
FINEST_DEVIATIONS = 1e-3
# With fewer values the points lie twice as far apart, or merged bins would often move the median.
FEW_VALUES = 10_000
# By that factor, the points from 1 to 10. Neighbours differ by at most a tenth, or a fifth.
DECADES = {
    1: np.r_[10:20, 20:50:2, 50:100:5] / 10,
    2: np.r_[10:20:2, 20:40:4, 40, 45, 50:100:10] / 10,
}
# With more negative values than this, 0 is no floor, and finer points near it would mark noise.
SIGNED_SHARE = 0.1


def is_constant(mean: np.ndarray | float, variance: np.ndarray | float) -> np.ndarray:
    """But for rounding."""
    return np.asarray(variance <= (1e-10 * mean) ** 2)


class MedianGrid(NamedTuple):
    """One feature's. Its median lies within a standard deviation of its mean."""

    measured: float
    mean: float
    variance: float

    def points(self, is_signed: bool = False) -> np.ndarray:
        if is_constant(self.mean, self.variance):
            return np.array([self.mean])
        deviation, stride = np.sqrt(self.variance), 2 if self.measured < FEW_VALUES else 1
        # `reach` is the deviation rounded down to 1, 2 or 5 times a power of ten. The points are
        # evenly spaced, but between 0 and `reach` they grow finer towards 0.
        power = 10 ** np.floor(np.log10(deviation))
        reach = power * max(
            multiple for multiple in (1, 2, 5) if multiple <= max(deviation / power, 1)
        )
        step = stride * reach / 10
        first, last = (self.mean - deviation) // step, (self.mean + deviation) // step + 1
        even = step * np.arange(first, last + 1)
        if is_signed:
            return even
        fine = np.outer(power * 10.0 ** np.arange(-3, 1), DECADES[stride]).ravel()
        fine = fine[(fine >= FINEST_DEVIATIONS * deviation) & (fine < 0.99 * reach)]
        return np.r_[even[even < step / 2], fine, even[even > reach - step / 2]]

    def final_points(self, rows: np.ndarray) -> np.ndarray:
        """Given the rows nearest to each of `points()`."""
        negative = rows[: np.searchsorted(self.points(), 0)]
        return self.points(is_signed=negative.sum() > SIGNED_SHARE * rows.sum())


def upper_edges(points: np.ndarray) -> np.ndarray:
    return np.r_[(points[1:] + points[:-1]) / 2, np.inf]


def cell_of(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.searchsorted(upper_edges(points)[:-1], values.astype(float), "right")


def rounded_median(values: np.ndarray, mean: float, variance: float) -> float:
    """Of two middle values, the lower."""
    grid = MedianGrid(len(values), mean, variance)
    points = grid.final_points(np.bincount(cell_of(values, grid.points())))
    return float(points[cell_of(np.quantile(values, [0.5], method="lower"), points)[0]])
