"""The statistics behind an encoding, defined so that sites' sums give the same as pooled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models_py.learning.medians import rounded_median

MOST_CATEGORIES = 50  # so that free text cannot exhaust memory


@dataclass(frozen=True)
class Summary:
    rows: int
    numeric: list[str]
    # For each numeric feature, of the rows that have a value.
    measured: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    median: np.ndarray
    levels: dict[str, list[str | None]]  # None is the unknown level

    @classmethod
    def of(cls, features: pd.DataFrame) -> Self:
        numeric = features.select_dtypes("number").columns
        found = [_statistics(features[name].dropna().to_numpy(float)) for name in numeric]
        measured, mean, variance, median = np.reshape(found, (-1, 4)).T
        levels = {
            name: commonest_levels(features[name].value_counts().to_dict(), len(features))
            for name in features.columns.drop(numeric)
        }
        return cls(len(features), list(numeric), measured, mean, variance, median, levels)


def commonest_levels(counts: Mapping, rows: int) -> list[str | None]:
    named = sorted((level for level in counts if counts[level]), key=lambda x: (-counts[x], x))
    unknown = [None] if named and sum(counts.values()) < rows else []
    return [*sorted(named[: MOST_CATEGORIES - len(unknown)]), *unknown]


def _statistics(values: np.ndarray) -> tuple[float, float, float, float]:
    if not len(values):
        return 0, 0, 0, 0
    mean, variance = values.mean(), values.var()
    return len(values), mean, variance, rounded_median(values, mean, variance)
