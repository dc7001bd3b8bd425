"""The one way to resample. Patients are drawn as weights, so rows are sorted once, never copied.

A resampled quantity is an array: its value in the whole sample, and then in each resample.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows
from models_py.comparison.rules import RESAMPLES

CONFIDENCE_PERCENTILES = (2.5, 97.5)
# Between them, these keep the working arrays small and a small site's loop short.
FEWEST_AT_ONCE = 32
WEIGHTS_AT_ONCE = 200_000
Name = TypeVar("Name")


class Bootstrap:
    """Resamples of independent units. All that one of these measures is paired."""

    def __init__(self, units: pd.Index, seed: int, resamples: int = RESAMPLES) -> None:
        self.units, count = units, len(units)
        generator = np.random.default_rng(seed)
        # How often each unit (column) is drawn in each resample (row). An extra first row is the
        # whole sample, so that it goes through the same arithmetic.
        self.draws = np.ones((1 + resamples, count), dtype=np.uint8)
        for row in self.draws[1:]:
            row[:] = np.bincount(generator.integers(count, size=count), minlength=count)

    @classmethod
    def of_patients(cls, rows: pd.DataFrame, seed: int, resamples: int = RESAMPLES) -> "Bootstrap":
        """The rows' patients, in order of appearance. This alone decides who is drawn with whom."""
        return cls(pd.Index(_patients(rows).unique()), seed, resamples)

    def rows(self, table: pd.DataFrame, decision_risks: Sequence[float] = ()) -> ScoredRows:
        """Any rows of these patients, with `label` and `prediction`, ready to make measures of."""
        patient = self.units.get_indexer(pd.Index(_patients(table)))
        return ScoredRows(table.assign(patient=patient), len(self.units), decision_risks)

    def resample(self, *repeats: Mapping[Name, Measure]) -> dict[Name, np.ndarray]:
        """Each measure, resampled. Given several repeats' measures, it is the mean over them."""
        values = [weighted(list(measures.values()), self.draws) for measures in repeats]
        return dict(zip(repeats[0], np.mean(values, axis=0), strict=True))

    def totals(self, by_unit: np.ndarray) -> np.ndarray:
        """The resampled sum of a value, or a row of values, for each of `units`."""
        return self.draws @ by_unit


def _patients(rows: pd.DataFrame) -> pd.Series:
    """A task's rows number people across databases; one site's predictions have only its ids."""
    return rows["patient" if "patient" in rows else "patient_id"]


def weighted(measures: Sequence[Measure], weights: np.ndarray) -> np.ndarray:
    """Each measure (row) under each row of patients' weights (column); NaN where undefined."""
    batches, step = [], max(WEIGHTS_AT_ONCE // weights.shape[1], FEWEST_AT_ONCE)
    with np.errstate(invalid="ignore", divide="ignore"):
        for start in range(0, len(weights), step):
            batch = weights[start : start + step].T.astype(float, order="C")
            batches.append([measure(batch) for measure in measures])
    return np.concatenate(batches, axis=1)


def estimate(values: np.ndarray) -> tuple[float, float, float]:
    """A resampled quantity's value and percentile interval, without the undefined resamples."""
    resampled = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(resampled):
        return np.nan, np.nan, np.nan
    low, high = np.percentile(resampled, CONFIDENCE_PERCENTILES)
    return values[0], low, high
