"""A classifier with scikit-learn's interface, in memory or in a skops file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from models_py.base.errors import WardhouseError
from models_py.base.extras import require_modules
from models_py.validation.predictors.boosters import of_booster, with_categories
from models_py.validation.predictors.predictor import (
    Expected,
    Predictor,
    between_cuts,
    require_zero_and_one,
)

# Fitted trees and calibrators are arrays, for which skops will not vouch though they hold no code.
TRUSTED_IN_SKOPS = (
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
)
SCALER_DEVIATIONS = 4


def of_classifier(model: Any) -> Predictor:
    kind = type(model).__name__
    try:
        require_zero_and_one(np.asarray(model.classes_).tolist())
    except (AttributeError, NotFittedError):
        raise WardhouseError(
            f"The {kind} is not fitted. To train it, use `api.evaluate`."
        ) from None
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    is_named = bool(names) and names[0] != "Column_0"
    booster = of_booster(model)
    categories = booster.categories if booster else _encoded(model, names)
    expected = booster.expected if booster else _expected(model)

    def predict(inputs: pd.DataFrame) -> np.ndarray:
        inputs = with_categories(inputs, categories) if booster else inputs
        return model.predict_proba(inputs if is_named else inputs.to_numpy())

    return Predictor(kind, names if is_named else None, predict, expected, True, categories)


def _encoded(step: Any, names: Sequence[str], own: Sequence[str] = ()) -> dict[int, Sequence]:
    """The categories that a pipeline's encoders know. `names` are the whole model's inputs."""
    own = getattr(step, "feature_names_in_", own)  # an imputer passes on an array, with no names
    if hasattr(step, "categories_"):
        known = zip(own, step.categories_, strict=False)
        return {names.index(name): list(levels) for name, levels in known if name in names}
    # After any step but an imputer, the values may be others.
    parts = [it for _, it in getattr(step, "steps", ()) if type(it).__name__ != "SimpleImputer"][:1]
    parts += [it for _, it, _ in getattr(step, "transformers_", ())]
    return {at: levels for part in parts for at, levels in _encoded(part, names, own).items()}


def _expected(model: Any) -> Mapping[int, Expected]:
    """From what a fitted scikit-learn model remembers of its inputs."""
    for _, step in getattr(model, "steps", [("", model)]):
        kind = type(step).__name__
        if kind == "StandardScaler" and step.mean_ is not None and step.scale_ is not None:
            reach = SCALER_DEVIATIONS * step.scale_
            return dict(enumerate(map(Expected, step.mean_ - reach, step.mean_ + reach)))
        if kind == "MinMaxScaler":
            return dict(enumerate(map(Expected, step.data_min_, step.data_max_)))
        if booster := of_booster(step):
            return booster.expected
        trees = [
            it.tree_
            for it in np.ravel(getattr(step, "estimators_", [step]))
            if hasattr(it, "tree_")
        ]
        if trees:
            places, cuts = (
                np.concatenate([getattr(t, n) for t in trees]) for n in ("feature", "threshold")
            )
            return between_cuts(pd.Series(cuts, places)[(places >= 0) & np.isfinite(cuts)])
        # Any other step may reorder the columns, or rescale them.
        if kind != "SimpleImputer" or np.isnan(step.statistics_.astype(float)).any():
            break
    return {}


def load_skops(path: Path) -> Predictor:
    require_modules("A skops model", "skops")
    import skops.io

    untrusted = skops.io.get_untrusted_types(file=path)
    if foreign := [name for name in untrusted if name not in TRUSTED_IN_SKOPS]:
        raise WardhouseError(
            f"{path} is not opened: it holds {', '.join(foreign[:5])}, which could run any code. "
            "If you trust it, load it yourself and use `api.validate` in Python."
        )
    return of_classifier(skops.io.load(path, trusted=untrusted))
