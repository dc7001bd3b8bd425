"""What comes of acting on the risks."""

import numpy as np

from models_py.comparison.metrics import MetricSpec
from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def classification(rows: ScoredRows) -> dict[str, Measure]:
    """How alerts fare. Each row's threshold was set, with its model, on validation rows."""
    alert, label = rows.alert, rows.label
    if alert is None:
        return {}
    sensitivity = rows.ratio(alert & label, label)
    specificity = rows.ratio(~alert & ~label, ~label)
    return {
        "accuracy": rows.ratio(alert == label),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": rows.ratio(alert & label, alert),
        "npv": rows.ratio(~alert & ~label, ~alert),
        "f1": rows.ratio(2 * (alert & label), alert.astype(int) + label),
        "youden": lambda weights: sensitivity(weights) + specificity(weights) - 1,
    }


def worth_of_false_alert(threshold: float | np.ndarray) -> float | np.ndarray:
    """In true alerts, to someone who acts from this risk on."""
    return -threshold / (1 - threshold)


def net_benefit(rows: ScoredRows) -> dict[str, Measure]:
    """True alerts less false ones, weighed by the odds acted on (Vickers and Elkin 2006)."""
    measures = {}
    for risk in rows.decision_risks:
        benefit = np.where(rows.label, 1, worth_of_false_alert(risk))
        measures[f"net_benefit_{risk:g}"] = rows.ratio(benefit * (rows.risk >= risk))
        measures[f"net_benefit_treat_all_{risk:g}"] = rows.ratio(benefit)
    return measures


CLASSIFICATION = MetricSpec(classification)
NET_BENEFIT = MetricSpec(net_benefit)
