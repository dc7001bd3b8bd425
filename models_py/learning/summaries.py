"""The statistics behind an encoding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models_py.learning.medians import rounded_median

MOST_CATEGORIES = 50  # so that free text cannot exhaust memory
Level = str | None  # None is the unknown level


@dataclass(frozen=True)
class Summary:
    rows: int
    numeric: list[str]
    # For each numeric feature, of the rows that have a value.
    measured: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    median: np.ndarray
    levels: dict[str, list[Level]]
    is_exact: bool = False

    @classmethod
    def exact(cls, features: pd.DataFrame) -> Self:
        """With the true medians, and all levels from the rarest to the commonest."""
        return cls._of(features, _levels_from_rarest, is_exact=True)

    @classmethod
    def as_federated(cls, features: pd.DataFrame) -> Self:
        """What sites' sums would give: rounded medians, and only the commonest levels."""
        return cls._of(features, commonest_levels, is_exact=False)

    @classmethod
    def _of(
        cls, features: pd.DataFrame, choose: Callable[[Mapping, int], list[Level]], is_exact: bool
    ) -> Self:
        numeric = features.select_dtypes("number").columns
        statistics = [_statistics(features[name], is_exact) for name in numeric]
        measured, mean, variance, median = np.reshape(statistics, (-1, 4)).T
        levels = {
            name: choose(features[name].value_counts().to_dict(), len(features))
            for name in features.columns.drop(numeric)
        }
        return cls(len(features), list(numeric), measured, mean, variance, median, levels, is_exact)


def commonest_levels(counts: Mapping, rows: int) -> list[Level]:
    """In alphabetical order. `counts` are the rows of each level; the other rows are unknown."""
    named = sorted(filter(counts.get, counts), key=lambda level: (-counts[level], level))
    unknown = [None] if named and sum(counts.values()) < rows else []
    return [*sorted(named[: MOST_CATEGORIES - len(unknown)]), *unknown]


def _levels_from_rarest(counts: Mapping, rows: int) -> list[Level]:
    named = sorted(filter(counts.get, counts))
    with_unknown = {level: counts[level] for level in named} | {None: rows - sum(counts.values())}
    return (
        sorted(filter(with_unknown.get, with_unknown), key=with_unknown.__getitem__)
        if named
        else []
    )


def _statistics(column: pd.Series, is_exact: bool) -> tuple[float, float, float, float]:
    stored = column.dropna().to_numpy()
    if not len(stored):
        return 0, 0, 0, 0
    if np.isinf(values := stored.astype(float)).any():
        raise ValueError(f"{column.name} has an infinite value")
    mean, variance = values.mean(), values.var()
    median = np.median(stored) if is_exact else rounded_median(values, mean, variance)
    return len(values), mean, variance, float(median)
