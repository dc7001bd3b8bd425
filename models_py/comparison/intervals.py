"""How much wider than the bootstrap's an interval must be, to keep its 95%.

In cross-fitting a patient is tested in one fold and teaches the models of all others. Resampling
the predictions sees only the first part, and so misses up to half of the variance. The factors
come from simulation: see docs/error_rates.md.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from models_py.base.privacy import count_patients

# What is added at so many patients with the outcome. With more, models depend less on any one.
ADDED, AT_EVENTS, FADING = 0.25, 30, 0.4
SLOPE_TIMES = 1.6
MOST_FOR_A_METRIC = np.sqrt(2)
# What two results share cancels in their difference, so more of it is due to training.
CROSS_FITTED_DIFFERENCE = 1.25
_WITHOUT_A_MODEL = ("net_benefit_treat_all", "points_")
_NEVER_NEGATIVE = (
    *("observed_expected", "warning_hours"),
    *("alerts_per_patient_day", "number_needed_to_evaluate"),
)
_SHARES = (
    *("auroc", "auprc", "brier", "model_based_c"),
    *("accuracy", "sensitivity", "specificity", "ppv", "npv", "f1"),
    *("events_caught", "true_alert_share", "alert_rate"),
)


def patients_of(rows: pd.DataFrame) -> pd.Series:
    """A task's rows number people across databases; one site's predictions have only its ids."""
    return rows["patient" if "patient" in rows else "patient_id"]


def is_cross_fitted(table: pd.DataFrame) -> bool:
    return "by_fold" in table and bool(table["by_fold"].any())


def widening(metric: str, table: pd.DataFrame) -> float:
    return widenings([metric], table)[metric]


def widenings(metrics: Iterable[str], table: pd.DataFrame) -> dict[str, float]:
    """For metrics of these predictions."""
    if not is_cross_fitted(table):
        return dict.fromkeys(metrics, 1.0)
    patient, label = pd.factorize(patients_of(table))[0], table["label"].to_numpy(dtype=bool)
    events = max(min(count_patients(patient[label]), count_patients(patient[~label])), 1)
    added = min(ADDED * (AT_EVENTS / events) ** FADING, MOST_FOR_A_METRIC - 1)

    def factor(metric: str) -> float:
        if metric.startswith(_WITHOUT_A_MODEL):
            return 1.0
        return 1 + added * (SLOPE_TIMES if metric == "calibration_slope" else 1)

    return {metric: factor(metric) for metric in metrics}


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
    return moved.clip(min=0) if metric in _NEVER_NEGATIVE else moved
