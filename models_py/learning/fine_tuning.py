"""Fine-tuning: a second model learns what the first one's log-odds leave unexplained."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, clone

from models_py.learning.offset_logistic import fit_logistic, log_odds
from models_py.learning.risk_model import LOG_ODDS_VARIANCE, TabularModel


class OffsetModel(TabularModel):
    """A model that can start from given log-odds, and so continue a fitted one."""

    @abstractmethod
    def _fit_classifier(
        self,
        matrix: np.ndarray,
        label: np.ndarray,
        patient: np.ndarray,
        offset: np.ndarray | None = None,
    ) -> Any: ...

    @abstractmethod
    def _risk_from(self, matrix: np.ndarray, offset: np.ndarray | None) -> np.ndarray: ...

    def fit_from(
        self, start: BaseEstimator, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike, shift: float
    ) -> Self:
        self.start_, self.shift_ = start, shift
        return self._fit(X, y, groups, offset=self._offset(X))

    def fine_tuned(self, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike, shift: float) -> Self:
        return clone(self).fit_from(self, X, y, groups, shift)

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        return self._risk_from(self.matrix(X), self._offset(X))

    def _offset(self, X: pd.DataFrame) -> np.ndarray | None:
        if self.start_ is None:
            return None
        return log_odds(self.start_.predict_proba(X)[:, 1]) + self.shift_


class LinearCorrection(OffsetModel):
    """Ridge logistic regression. After a logistic model, it shrinks towards its coefficients."""

    def _fit_classifier(
        self,
        matrix: np.ndarray,
        label: np.ndarray,
        patient: np.ndarray,
        offset: np.ndarray | None = None,
    ) -> np.ndarray:
        # A correction is expected to be half the size of the effects themselves.
        ridge = matrix.shape[1] / (LOG_ODDS_VARIANCE / 4)
        start = 0.0 if offset is None else offset
        return fit_logistic(matrix.astype(float), label, offset=start, ridge=ridge)

    def _risk_from(self, matrix: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
        correction = self.classifier_[0] + matrix @ self.classifier_[1:]
        return expit(correction if offset is None else offset + correction)


def fine_tune(
    model: BaseEstimator, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike, shift: float = 0.0
) -> BaseEstimator:
    """A new model, trained further on these rows from `model`'s log-odds plus `shift`."""
    if hasattr(model, "fine_tuned"):
        return model.fine_tuned(X, y, groups, shift)
    return LinearCorrection().fit_from(model, X, y, groups, shift)
