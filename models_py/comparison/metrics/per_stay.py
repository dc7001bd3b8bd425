"""For tasks with several predictions a stay: was the stay caught, how early, and at what cost."""

import numpy as np

from models_py.comparison.metrics import MetricSpec
from models_py.comparison.metrics.alerts import classification
from models_py.comparison.metrics.ranking import auprc, auroc
from models_py.comparison.metrics.scored_rows import Measure, ScoredRows, undefined

MINUTES_A_DAY = 24 * 60


def per_stay(rows: ScoredRows) -> dict[str, Measure]:
    stays = rows.stays
    if stays is None:
        return {}
    measures = {
        f"stay_{name}": measure
        for family in (auroc, auprc, classification)
        for name, measure in family(stays).items()
    }
    if rows.alert is not None:
        step = rows.table.groupby("stay_id")["prediction_minute"].diff().median()
        measures["alerts_per_patient_day"] = rows.ratio(rows.alert, step / MINUTES_A_DAY)
    if "warning_minutes" in stays.table:
        measures["warning_hours"] = _median_warning(stays)
    return measures


def _median_warning(stays: ScoredRows) -> Measure:
    """From the first alert to the onset, among stays with the outcome that had an alert."""
    caught = stays.where(stays.label & stays.table["warning_minutes"].notna().to_numpy())
    if caught.table.empty:
        return undefined
    hours = caught.table["warning_minutes"].to_numpy() / 60
    order = np.argsort(hours)

    def measure(weights: np.ndarray) -> np.ndarray:
        reached = np.cumsum((weights[caught.patient] * caught.weight[:, None])[order], axis=0)
        half = reached[-1] / 2
        middle = [(reached >= half).argmax(axis=0), (reached > half).argmax(axis=0)]
        return np.where(half > 0, hours[order][middle].mean(axis=0), np.nan)

    return measure


PER_STAY = MetricSpec(per_stay)
