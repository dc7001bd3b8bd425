"""Resample patients as weights, so that rows are sorted once and never copied."""

from collections.abc import Sequence

import numpy as np

from models_py.comparison.metrics.scored_rows import Measure

CONFIDENCE_PERCENTILES = (2.5, 97.5)
# Between them, these keep the working arrays small and a small site's loop short.
FEWEST_AT_ONCE = 32
WEIGHTS_AT_ONCE = 200_000


def draw_patients(patients: int, resamples: int, seed: int) -> np.ndarray:
    """How often each patient (column) is drawn in each resample (row).

    An extra first row is the whole sample, so that it goes through the same arithmetic.
    """
    generator = np.random.default_rng(seed)
    draws = np.ones((1 + resamples, patients), dtype=np.uint8)
    for row in draws[1:]:
        row[:] = np.bincount(generator.integers(patients, size=patients), minlength=patients)
    return draws


def resample(measures: Sequence[Measure], draws: np.ndarray) -> np.ndarray:
    """Each measure (row) in each resample (column); NaN where a resample leaves it undefined."""
    batches, step = [], max(WEIGHTS_AT_ONCE // draws.shape[1], FEWEST_AT_ONCE)
    with np.errstate(invalid="ignore", divide="ignore"):
        for start in range(0, len(draws), step):
            weights = draws[start : start + step].T.astype(float, order="C")
            batches.append([measure(weights) for measure in measures])
    return np.concatenate(batches, axis=1)


def estimate(values: np.ndarray) -> tuple[float, float, float]:
    """From the whole sample's value followed by the resamples': it, and a percentile interval."""
    resampled = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(resampled):
        return np.nan, np.nan, np.nan
    low, high = np.percentile(resampled, CONFIDENCE_PERCENTILES)
    return values[0], low, high
