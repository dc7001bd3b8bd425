"""How much wider than the bootstrap's an interval must be, to keep its 95%.

In cross-fitting a patient is tested in one fold and teaches the models of all others. Resampling
the predictions sees only the first part, and so misses up to half of the variance. The factors
come from simulation: see docs/error_rates.md.
"""

import numpy as np
import pandas as pd

CROSS_FITTED = 1.15
CROSS_FITTED_SLOPE = 1.3
# What two results share cancels in their difference, so more of it is due to training.
CROSS_FITTED_DIFFERENCE = 1.25
# These depend on the test rows' outcome rate, which the bootstrap sees in full.
_OF_THE_RATE = ("observed_expected", "calibration_intercept", "net_benefit_treat_all")
_SHARES = (
    *("auroc", "auprc", "brier", "model_based_c"),
    *("accuracy", "sensitivity", "specificity", "ppv", "npv", "f1"),
)


def is_cross_fitted(table: pd.DataFrame) -> bool:
    return "by_fold" in table and bool(table["by_fold"].any())


def widening(metric: str, table: pd.DataFrame) -> float:
    """For a metric of these predictions."""
    if not is_cross_fitted(table) or metric.startswith((*_OF_THE_RATE, "points_")):
        return 1.0
    return CROSS_FITTED_SLOPE if metric == "calibration_slope" else CROSS_FITTED


def training_widening(tested_to_taught: float) -> float:
    """For a claim on the source's models in general, whose luck in training no test can see.

    That variance is to the test's as the test rows are to the training rows (Nadeau and Bengio).
    """
    return float(np.sqrt(CROSS_FITTED_DIFFERENCE**2 + tested_to_taught / 2))


def widened(resampled: np.ndarray, factor: float, metric: str = "") -> np.ndarray:
    """Each resample that much further from the whole sample's value, within the metric's range."""
    if factor == 1:
        return resampled
    moved = resampled[0] + factor * (resampled - resampled[0])
    if metric.removeprefix("stay_").startswith(_SHARES):
        return moved.clip(0, 1)
    return moved.clip(min=0) if metric in ("warning_hours", "alerts_per_patient_day") else moved
