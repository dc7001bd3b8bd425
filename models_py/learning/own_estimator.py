"""A user's estimator, as a model."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from models_py.base.errors import WardhouseError
from models_py.learning.encoding import Fills
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import RiskModel, TabularModel

# A parameter whose type is not declared. As text, 3 is a whole number and 0.5 a fraction.
ANY_VALUE = Annotated[int | float | bool | str | None, Field(union_mode="left_to_right")]


class Encoded(TabularModel):
    """Gives any classifier the complete, scaled matrix that logistic regression gets."""

    def __init__(
        self,
        classifier: BaseEstimator,
        random_state: int = 0,
        encoding: dict | None = None,
        tuned: dict | None = None,
        fills: Fills = None,
    ) -> None:
        super().__init__(random_state, encoding, tuned, fills)
        self.classifier = classifier

    @property
    def remembers_rows(self) -> bool:
        return True  # nothing is known of it

    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> BaseEstimator:
        classifier = clone(self.classifier).set_params(**self.tuned or {})
        groups = {"groups": patient} if has_fit_parameter(classifier, "groups") else {}
        classifier.fit(matrix, label, **groups)
        return classifier


def spec_of(name: str, given: Any) -> ModelSpec:
    """From an unfitted classifier, its class, or a function that returns one."""
    takes_seed = inspect.isfunction(given) and "seed" in inspect.signature(given).parameters
    makes_one = inspect.isfunction(given) or (isinstance(given, type) and hasattr(given, "fit"))

    def build(seed: int) -> Any:
        try:
            return given(seed=seed) if takes_seed else given() if makes_one else given
        except TypeError as error:
            raise WardhouseError(f"Cannot make the model {name}: {error}") from error

    example = build(seed=0)
    require_unfitted_classifier(name, example)
    return ModelSpec(
        label=name,
        description=f"The user's own {type(example).__name__}.",
        build=build,
        settings=dict.fromkeys(example.get_params(), ANY_VALUE),
    )


def require_unfitted_classifier(name: str, estimator: Any) -> None:
    """Fitted again, or given other inputs, a finished model would be scored as another one."""
    for part in _parts(estimator):
        blank = clone(part)
        # A FrozenEstimator is its own clone. A stateless step calls itself fitted even when blank.
        if blank is part or (_is_fitted(part) and not _is_fitted(blank)):
            which = "it" if part is estimator else f"its {type(part).__name__}"
            raise WardhouseError(
                f"The model {name} cannot be evaluated: {which} is already fitted. Models "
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
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item)


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    except AttributeError:  # it lacks scikit-learn's tags
        return any(name.endswith("_") for name in vars(estimator))
    return True


def adopt(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """A seeded copy. A pipeline brings its own preprocessing; a bare classifier gets ours.

    So does a search or a calibrator, unless something in it picks columns.
    """
    copy = clone(estimator)
    for name, value in copy.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            copy.set_params(**{name: seed})
    picks_columns = any(isinstance(part, ColumnTransformer) for part in _parts(copy))
    return copy if picks_columns or isinstance(copy, Pipeline | RiskModel) else Encoded(copy, seed)
