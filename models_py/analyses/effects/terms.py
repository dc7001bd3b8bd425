"""Log-odds split by input, for the models that can do that exactly."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from xgboost import DMatrix, XGBClassifier

from models_py.learning.heads import Additive, Linear
from models_py.learning.inputs import Input, IsAmong, Number
from models_py.learning.recipe import Fitted
from models_py.learning.risk_model import MatrixModel


class InputLabel(NamedTuple):
    """One column of a model's matrix, as tables and figures name it."""

    feature: str
    kind: str  # "value", "missing" or "level"
    level: str = ""


def input_labels(model: MatrixModel) -> list[InputLabel]:
    return list(map(_label, model.encoder_.inputs))


def exact_terms(fitted: Fitted, features: pd.DataFrame) -> pd.DataFrame | None:
    """Each feature's part of each row's log-odds, up to a constant; None if the model has none."""
    model = fitted.model
    if not isinstance(model, MatrixModel) or model.start_ is not None:
        return None
    terms = _matrix_terms(model.classifier_, model.matrix(fitted.inputs(features)))
    if terms is None:
        return None
    owners = np.array([model_input.feature for model_input in model.encoder_.inputs])
    return pd.DataFrame(terms.T, dtype=float).groupby(owners).sum().T.set_axis(features.index)


def coefficients(fitted: Fitted) -> pd.DataFrame | None:
    """A logistic model's log-odds per unit of each feature, for its gaps, and for its levels."""
    model = fitted.model
    if (slopes := _slopes(getattr(model, "classifier_", None))) is None:
        return None
    scales = [number.scale for number in model.encoder_.numbers]
    slopes[: len(scales)] /= scales
    return pd.DataFrame(input_labels(model)).assign(coefficient=slopes)


def _label(model_input: Input) -> InputLabel:
    if not isinstance(model_input, IsAmong):
        kind = "value" if isinstance(model_input, Number) else "missing"
        return InputLabel(feature=model_input.feature, kind=kind)
    level = "a rare value" if len(model_input.levels) > 1 else model_input.levels[0]
    return InputLabel(
        model_input.feature, kind="level", level="unknown" if level is None else level
    )


def _slopes(classifier: Any) -> np.ndarray | None:
    if isinstance(classifier, Linear) and classifier.link == "log_odds":
        return np.array(classifier.weights)
    return classifier.coef_[0].astype(float) if isinstance(classifier, LogisticRegression) else None


def _matrix_terms(classifier: Any, matrix: np.ndarray) -> np.ndarray | None:
    library = type(classifier).__module__.partition(".")[0]  # known by name, to spare its import
    if (slopes := _slopes(classifier)) is not None:
        return matrix * slopes
    if isinstance(classifier, Additive):
        return np.column_stack(classifier.parts(matrix.astype(float)))
    if isinstance(classifier, XGBClassifier):
        return classifier.get_booster().predict(DMatrix(matrix), pred_contribs=True)[:, :-1]
    if library == "lightgbm":
        booster = getattr(classifier, "booster_", classifier)
        return booster.predict(matrix, pred_contrib=True)[:, :-1]
    if library == "interpret" and len(classifier.term_features_) == matrix.shape[1]:
        return classifier.eval_terms(matrix)
    return None
