"""The risk from which a model alerts, set on validation rows."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import roc_curve

from models_py.learning.options import FitOptions
from models_py.learning.recipe import Predictor
from models_py.learning.rows import Rows

ROUNDING = 1e-9  # 1 - 0.1 must count as a specificity of 0.9


def validated_threshold(
    fit: Callable[[Rows], Predictor], rows: Rows, settings: FitOptions
) -> float:
    """Each validation row is scored by a further fit, which never saw its patient."""
    rule, target = settings.threshold_rule
    if rule == "risk":
        return target
    scored = [
        (validation.label, fit(learning).risk(validation.features), validation.weight)
        for learning, validation in rows.validations(settings.seed)
    ]
    label, risk, weight = map(np.concatenate, zip(*scored, strict=True))
    return threshold(label, risk, weight, rule, target)


def threshold(
    label: np.ndarray, risk: np.ndarray, weight: np.ndarray, rule: str, target: float
) -> float:
    """A row alerts if its risk is at least this. Infinite where only silence meets the target."""
    false_rate, sensitivity, risks = roc_curve(
        label, risk, sample_weight=weight, drop_intermediate=False
    )
    if rule == "specificity":
        return risks[1 - false_rate >= target - ROUNDING][-1]
    if rule == "sensitivity":
        return risks[sensitivity >= target - ROUNDING][0]
    if rule == "youden":
        return risks[np.argmax(sensitivity - false_rate)]
    rate = np.average(label, weights=weight)
    alerts = rate * sensitivity + (1 - rate) * false_rate
    return risks[np.argmax(2 * rate * sensitivity / (rate + alerts))]
