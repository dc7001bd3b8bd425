"""A user's estimator, as a model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from models_py.base.errors import WardhouseError
from models_py.learning.risk_model import RiskModel, TabularModel


class Encoded(TabularModel):
    """Gives any classifier the complete, scaled matrix that logistic regression gets."""

    def __init__(
        self, classifier: BaseEstimator, random_state: int = 0, encoding: dict | None = None
    ) -> None:
        super().__init__(random_state, encoding)
        self.classifier = classifier

    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> BaseEstimator:
        classifier = clone(self.classifier)
        groups = {"groups": patient} if has_fit_parameter(classifier, "groups") else {}
        classifier.fit(matrix, label, **groups)
        return classifier


def require_unfitted_classifier(name: str, estimator: Any) -> None:
    """Fitted again, or given other inputs, a finished model would be scored as another one."""
    for part in _parts(estimator):
        blank = clone(part)
        # A FrozenEstimator is its own clone. A stateless step calls itself fitted even when blank.
        if blank is part or (_is_fitted(part) and not _is_fitted(blank)):
            which = "it" if part is estimator else f"its {type(part).__name__}"
            raise WardhouseError(
                f"The model {name} cannot be evaluated: {which} is already fitted. `estimators` "
                "are trained afresh on each training set, so the results would not be this "
                "model's. To evaluate its method, give a new, unfitted estimator."
            )
    if not (_is_estimator(estimator) and hasattr(estimator, "predict_proba")):
        raise WardhouseError(f"{name} must be a scikit-learn classifier with predict_proba.")


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and hasattr(value, "fit") and not isinstance(value, type)


def _parts(value: Any) -> Iterator[Any]:
    """Every estimator in it, itself first. A search's candidates are among them."""
    if _is_estimator(value):
        yield value
        value = value.get_params(deep=False)
    if isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(each)


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except AttributeError:  # it lacks scikit-learn's tags
        return any(name.endswith("_") for name in vars(estimator))
    return True


def adopt(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """A seeded copy. A pipeline brings its own preprocessing; a bare classifier gets ours."""
    copy = clone(estimator)
    for name, value in copy.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            copy.set_params(**{name: seed})
    return copy if isinstance(copy, Pipeline | RiskModel) else Encoded(copy, seed)
