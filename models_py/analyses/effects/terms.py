"""Log-odds split by input, for the models whose own library can do that."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from xgboost import DMatrix, XGBClassifier

from models_py.learning.recipe import Fitted
from models_py.learning.risk_model import TabularModel


class Input(NamedTuple):
    """One column of a model's encoded matrix."""

    feature: str
    kind: str  # "value", "missing" or "level"
    level: str = ""


def encoded_inputs(model: TabularModel) -> list[Input]:
    (_, numbers, numeric), (_, one_hot, categorical), *_ = model.encoder_.transformers_
    inputs = [Input(name, "value") for name in numeric]
    if numeric and hasattr(numbers, "transformer_list"):
        indicator = numbers.transformer_list[-1][1]
        inputs += [Input(numeric[index], "missing") for index in indicator.features_]
    for index, name in enumerate(categorical):
        rare = one_hot.infrequent_categories_[index]
        levels = pd.Index(one_hot.categories_[index])
        if rare is not None:
            levels = pd.Index([*levels[~levels.isin(rare)], "a rare value"])
        inputs += [Input(name, "level", each) for each in levels.fillna("unknown")]
    return inputs


def own_terms(fitted: Fitted, features: pd.DataFrame) -> pd.DataFrame | None:
    """Each feature's part of each row's log-odds, up to a constant; None if the model has none."""
    model = fitted.model
    if not isinstance(model, TabularModel) or getattr(model, "start_", None) is not None:
        return None
    terms = _matrix_terms(model, model.matrix(fitted.inputs(features)))
    if terms is None:
        return None
    owners = np.array([each.feature for each in encoded_inputs(model)])
    return pd.DataFrame(terms.T, dtype=float).groupby(owners).sum().T.set_axis(features.index)


def coefficients(fitted: Fitted) -> pd.DataFrame | None:
    """A logistic model's log-odds per unit of each feature, for its gaps, and for its levels."""
    model = fitted.model
    if not isinstance(getattr(model, "classifier_", None), LogisticRegression):
        return None
    slopes = model.classifier_.coef_[0].astype(float)
    numbers = model.encoder_.named_transformers_["numeric"]
    for step in numbers.get_params().values():
        if isinstance(step, StandardScaler) and hasattr(step, "scale_"):
            slopes[: len(step.scale_)] /= step.scale_
    return pd.DataFrame(encoded_inputs(model)).assign(coefficient=slopes)


def _matrix_terms(model: Any, matrix: np.ndarray) -> np.ndarray | None:
    classifier = model.classifier_
    library = type(classifier).__module__.partition(".")[0]
    if isinstance(classifier, LogisticRegression):
        return matrix * classifier.coef_[0]
    if isinstance(classifier, XGBClassifier):
        return classifier.get_booster().predict(DMatrix(matrix), pred_contribs=True)[:, :-1]
    if library == "lightgbm":
        booster = getattr(classifier, "booster_", classifier)
        return booster.predict(matrix, pred_contrib=True)[:, :-1]
    if library == "interpret" and len(classifier.term_features_) == matrix.shape[1]:
        return classifier.eval_terms(matrix)
    if library == "igann":
        return _network_terms(model, matrix)
    return None


def _network_terms(model: Any, matrix: np.ndarray) -> np.ndarray:
    import torch

    network, inputs = model.classifier_, torch.from_numpy(matrix[:, model.order_])
    curved = matrix.shape[1] - network.n_categorical_cols
    terms = matrix * model.linear_.coef_[0]
    for each in network.regressors:
        units = (each.get_hidden_values(inputs) * each.output_model.coef_).numpy()
        curves = units[:, : curved * each.n_hid].reshape(len(units), curved, each.n_hid).sum(axis=2)
        parts = np.hstack([curves, units[:, curved * each.n_hid :]])
        terms[:, model.order_] += network.boost_rate * parts
    return terms
