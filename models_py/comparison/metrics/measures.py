"""A metric as a function of the patients' weights, and two kinds that resample quickly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# From patients' weights (a row each, and a column for each resample) to a value for each resample.
Measure = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Ratio:
    """Of two weighted sums. Many are resampled in one matrix product."""

    totals: np.ndarray  # two rows, above and below the line, and a column for each patient

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        return np.divide(*(self.totals @ weights))


@dataclass(frozen=True, eq=False)
class NearlyLinear:
    """A metric of so many events that its first-order expansion does for a resample of patients."""

    exact: Measure
    # At weights of 1, and the same for weights that are all scaled alike.
    gradient: Callable[[], np.ndarray]

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        return self.exact(weights)

    @cached_property
    def expansion(self) -> Ratio:
        gradient = self.gradient()
        ones = np.ones(len(gradient))
        value = self.exact(ones[:, None])[0]
        return Ratio(np.stack([value + gradient * len(ones), ones]))
