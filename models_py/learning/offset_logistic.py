"""Logistic regression with an offset, which scikit-learn lacks and statsmodels fits slowly."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

SMALLEST_RISK = 1e-6  # a tree's leaf can say 0 or 1, whose log-odds are infinite
MANY_ROWS = 100_000
MOST_NEWTON_STEPS = 8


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
    if len(outcome) > MANY_ROWS:
        found = _from_a_sample(matrix, outcome, weight, offset, ridge, slope_bounds)
        if found is not None:
            return found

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


def _from_a_sample(
    matrix: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray | float,
    offset: np.ndarray | float,
    ridge: float,
    slope_bounds: Sequence[float | None],
) -> np.ndarray | None:
    """A few of Newton's steps from a sample's fit. None unless they settle, within the bounds."""
    weight, offset = (np.broadcast_to(values, outcome.shape) for values in (weight, offset))
    some = np.random.default_rng(0).integers(len(outcome), size=MANY_ROWS // 4)
    found = fit_logistic(matrix[some], outcome[some], weight[some], offset[some], ridge)
    design = np.vstack([np.ones(len(outcome)), matrix.T])
    penalty = ridge * np.diag(np.arange(len(found)) > 0)
    for _ in range(MOST_NEWTON_STEPS):
        risk = expit(offset + found @ design)
        information = design * (weight * risk * (1 - risk)) @ design.T + penalty
        score = design @ (weight * (outcome - risk)) - penalty @ found
        if np.linalg.matrix_rank(information) < len(found):
            break
        found = found + (step := np.linalg.solve(information, score))
        if np.abs(step).max() < 1e-5:  # the next would be about its square
            low, high = slope_bounds
            is_within = (np.clip(found[1:], low, high) == found[1:]).all()
            return found if is_within else None
    return None


def fit_shift(odds: np.ndarray, label: np.ndarray, weight: np.ndarray | float = 1.0) -> float:
    """What must be added to the log-odds for as many outcomes to be expected as were seen."""
    return float(fit_logistic(np.empty((len(odds), 0)), label, weight, offset=odds)[0])
