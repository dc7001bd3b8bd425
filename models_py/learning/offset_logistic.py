"""Logistic regression with an offset, which scikit-learn lacks and statsmodels fits slowly."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

SMALLEST_RISK = 1e-6  # a tree's leaf can say 0 or 1, whose log-odds are infinite


def log_odds(risk: np.ndarray) -> np.ndarray:
    return logit(np.clip(np.asarray(risk, dtype=float), SMALLEST_RISK, 1 - SMALLEST_RISK))


def log_losses(label: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Each row's, from its log-odds. `np.logaddexp` takes twice as long."""
    return np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))) - label * odds


def fit_logistic(
    matrix: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray | float = 1.0,
    offset: np.ndarray | float = 0.0,
    ridge: float = 0.0,
    slope_bounds: Sequence[float | None] = (None, None),
) -> np.ndarray:
    """The intercept, then one slope per column. `ridge` spares the intercept."""
    outcome = np.asarray(label, dtype=float)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = coefficients[1:]
        linear = offset + coefficients[0] + matrix @ slopes
        residual = weight * (expit(linear) - outcome)
        deviance = np.sum(weight * log_losses(outcome, linear))
        gradient = np.r_[residual.sum(), residual @ matrix + ridge * slopes]
        return deviance + ridge * (slopes @ slopes) / 2, gradient

    width = matrix.shape[1]
    bounds = [(None, None), *[slope_bounds] * width]
    start = np.zeros(width + 1)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x


def fit_shift(odds: np.ndarray, label: np.ndarray, weight: np.ndarray | float = 1.0) -> float:
    """What must be added to the log-odds for as many outcomes to be expected as were seen."""
    return float(fit_logistic(np.empty((len(odds), 0)), label, weight, offset=odds)[0])
