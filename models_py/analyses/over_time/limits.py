"""Control limits that all of a chart's periods keep to, but for a stated chance.

They come from dealing the patients out to the periods at random, so they need no normal curve,
which a month's few events would not follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

FALSE_ALARM = 0.05  # that any period of a chart is out of its limits, where nothing changes
SHUFFLES = 1000
MOST_BUNDLES = 2000  # more units are dealt out several at a time


@dataclass(frozen=True)
class Mean:
    """A sum over another, each with a value for every row."""

    above: np.ndarray
    below: np.ndarray


# To a first order, it moves by the sum of what its means do. The AUROC has two, and the rest one.
Statistic = Sequence[Mean]


class Periods:
    def __init__(self, period: np.ndarray, unit: np.ndarray, seed: int) -> None:
        """Each row's period (0, 1, 2, ...), and the patient or hospital that it is dealt with."""
        self.period, self._generator = period, np.random.default_rng(seed)
        units = pd.DataFrame({"period": period, "unit": unit}).groupby(["period", "unit"])
        of_unit = units["period"].first().to_numpy()
        order = np.lexsort((self._generator.random(len(of_unit)), of_unit))
        place = np.argsort(order) - np.searchsorted(of_unit, of_unit)
        size = -(-len(of_unit) // MOST_BUNDLES)
        bundles = np.bincount(of_unit) // size + (np.bincount(of_unit) < size)
        self._starts = np.cumsum(bundles) - bundles
        self._bundle = (self._starts[of_unit] + place % bundles[of_unit])[units.ngroup()]

    def values(self, mean: Mean) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.bincount(self.period, mean.above) / np.bincount(self.period, mean.below)

    def limits(self, statistics: Sequence[Statistic]) -> np.ndarray:
        """How far below (first) and above the centre each statistic (row) may lie, by period.

        The statistics are one chart: they share its chance of a false alarm.
        """
        means = [mean for statistic in statistics for mean in statistic]
        firsts = np.cumsum([0, *map(len, statistics)])[:-1]
        above = np.column_stack([np.bincount(self._bundle, mean.above) for mean in means])
        below = np.column_stack([np.bincount(self._bundle, mean.below) for mean in means])
        total = below.sum(axis=0)
        residual = above - below * above.sum(axis=0) / total
        spread = np.square(residual).sum(axis=0) / total

        def moves_and_errors(order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            residuals, sizes = (np.add.reduceat(x[order], self._starts) for x in (residual, below))
            variance = np.add.reduceat(spread * (1 / sizes - 1 / total), firsts, axis=1)
            return np.add.reduceat(residuals / sizes, firsts, axis=1), np.sqrt(variance)

        def extremes() -> tuple[float, float]:
            scores = np.divide(*moves_and_errors(self._generator.permutation(len(below))))
            scores = np.where(np.isfinite(scores), scores, 0)
            return scores.min(), scores.max()

        with np.errstate(invalid="ignore", divide="ignore"):
            lowest, highest = np.transpose([extremes() for _ in range(SHUFFLES)])
            error = moves_and_errors(np.arange(len(below)))[1].T
            ends = np.quantile(lowest, FALSE_ALARM / 2), np.quantile(highest, 1 - FALSE_ALARM / 2)
            return np.stack([end * error for end in ends])
