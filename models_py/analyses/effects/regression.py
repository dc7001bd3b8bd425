"""Small regressions whose errors allow for many rows a patient."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from models_py.learning.rows import Rows

# Keeps a fit finite where a column is constant or separates the outcomes; too weak to shrink.
RIDGE = 0.01
MOST_STEPS = 25
LONGEST_STEP = 2.0
LAST_STEP = 0.01  # the next would be about its square


class RegressionSample:
    """Outcomes and weights, prepared once for many fits."""

    def __init__(self, rows: Rows) -> None:
        self.label, self.weight = rows.label.astype(float), rows.weight / rows.weight.min()
        self.patient = np.unique(rows.facts["patient"], return_inverse=True)[1]
        self._by_patient = sparse.csr_array(
            (self.weight, (self.patient, np.arange(len(self.label))))
        )

    def patients(self, chosen: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.patient[chosen])))

    def logistic(
        self, columns: list[np.ndarray], offset: np.ndarray | float = 0.0, start: ArrayLike = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """The intercept and slopes, and their sandwich covariance. `start` guesses the first."""
        design = np.array([np.ones(len(self.label)), *columns])
        fitted = np.append(start, np.zeros(len(design) - np.size(start)))
        for _ in range(MOST_STEPS):
            risk = expit(fitted @ design + offset)
            information = (design * (self.weight * risk * (1 - risk))) @ design.T
            inverse = np.linalg.inv(information + RIDGE * np.eye(len(design)))
            step = inverse @ (design @ (self.weight * (self.label - risk)) - RIDGE * fitted)
            fitted += step / max(np.abs(step).max() / LONGEST_STEP, 1)
            if np.abs(step).max() < LAST_STEP:
                break
        pulls = self._by_patient @ (design * (self.label - risk)).T @ inverse
        sandwich = pulls.T @ pulls
        # With few events a sandwich is too small, so in no direction may it undercut the model's.
        root = np.linalg.cholesky(inverse)
        ratios, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, sandwich).T))
        return fitted, (root @ axes * np.maximum(ratios, 1)) @ (root @ axes).T

    def scores(self, columns: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """What each row of `columns` would add to the recalibrated log-odds, as a z-score.

        These are Rao's tests, which need no fit of their own.
        """
        design = np.array([np.ones(len(odds)), odds - odds.mean()])
        risk = expit(self.logistic([design[1]])[0] @ design)
        spread, residual = self.weight * risk * (1 - risk), self.label - risk
        known = np.linalg.pinv(design * spread @ design.T) @ (design * spread @ columns.T)
        new = columns - known.T @ design
        pulls = self._by_patient @ (new * residual).T
        variance = np.maximum(np.square(pulls).sum(axis=0), np.square(new) @ spread)
        return pulls.sum(axis=0) / np.sqrt(variance + RIDGE)

    def level(self, odds: np.ndarray) -> tuple[float, float]:
        """What the log-odds lack for the outcomes to be as expected, and its variance."""
        fitted, covariance = self.logistic([], odds)
        return fitted[0], covariance[0, 0]

    def mean(self, values: np.ndarray, chosen: np.ndarray) -> tuple[float, float]:
        """The weighted mean of the chosen rows, and its variance."""
        total = self.weight @ chosen
        mean = (self.weight * chosen) @ values / total
        pulls = self._by_patient @ (chosen * (values - mean)) / total
        return mean, pulls @ pulls
