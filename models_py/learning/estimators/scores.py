"""A clinical score as a baseline. The warehouse computes it; this only turns points into risk."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from models_py.learning.given import SMALLEST_SLOPE
from models_py.learning.models import ModelSpec
from models_py.learning.offset_logistic import fit_logistic
from models_py.learning.risk_model import RiskModel

HOW = (
    "A logistic curve fitted on training rows turns its points into risk, and keeps their order. "
    "A missing score counts as the median."
)
RIDGE = 1.0  # keeps the slope finite when the points separate a few events perfectly


class RecalibratedScore(RiskModel):
    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        """Rows without the score, such as a whole site's, say nothing about its points."""
        is_known = X.iloc[:, 0].notna().to_numpy()
        labels = np.asarray(y)[is_known]
        if len(np.unique(labels)) < 2:
            raise ValueError("the score is unknown in every training row of one outcome or both")
        self.median_ = X.median().iloc[0]
        self.intercept_, self.slope_ = fit_logistic(
            self._points(X)[is_known, None],
            labels,
            ridge=RIDGE,
            slope_bounds=(SMALLEST_SLOPE, None),
        )
        return self

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        return expit(self.intercept_ + self.slope_ * self._points(X))

    def _points(self, X: pd.DataFrame) -> np.ndarray:
        return (X.iloc[:, 0] - self.median_).fillna(0).to_numpy(dtype=float)


def _baseline(score: str, label: str, full_name: str) -> ModelSpec:
    return ModelSpec(
        label=label,
        description=f"{full_name}. {HOW}",
        build=lambda seed: RecalibratedScore(),
        score=score,
        reads_features=False,
    )


APACHE_II = _baseline("apache_ii", "APACHE II", "Acute Physiology and Chronic Health Evaluation II")
MEWS = _baseline("mews", "MEWS", "Modified Early Warning Score")
NEWS = _baseline("news", "NEWS", "National Early Warning Score")
SOFA = _baseline("sofa", "SOFA", "Sequential Organ Failure Assessment")
SPTTS = _baseline("sptts", "SPTTS", "Single-parameter track and trigger system")
SWIFT = _baseline("swift", "SWIFT", "Stability and Workload Index for Transfer")
