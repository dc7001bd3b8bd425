"""A fitted model as plain data that predicts the same. `blur` then makes it fit to share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator
from sklearn.preprocessing import StandardScaler

from models_py.base.errors import WardhouseError
from models_py.bundles.heads import Linear
from models_py.bundles.libraries import head_of, no_plain_form
from models_py.bundles.predictor import Correction, Input, IsAmong, IsMissing, Number, Tabular
from models_py.learning.encoding import CLIP_STANDARD_DEVIATIONS
from models_py.learning.estimators.scores import RecalibratedScore
from models_py.learning.neighbours import NeighbourImputer
from models_py.learning.recipe import Fitted
from models_py.learning.risk_model import TabularModel

HOLDS_ROWS = (
    "A k-nearest imputer keeps the training rows, so it cannot leave the hospital. "
    "Use --impute median."
)
TOLERANCE = 1e-4
# Scaled in another precision, a value on a tree's cut may fall on its other side.
SHARE_ON_A_CUT = 0.01


def convert(fitted: Fitted) -> Tabular:
    model = fitted.model
    correction = Correction(intercept=fitted.shift) if fitted.shift else None
    if isinstance(model, RecalibratedScore):
        intercept = model.intercept_ - model.slope_ * model.median_
        return Tabular(
            inputs=[Number(feature=fitted.columns[0], fill=model.median_)],
            head=Linear(intercept=intercept, weights=[model.slope_]),
            correction=correction,
        )
    if not isinstance(model, TabularModel) or getattr(model, "start_", None) is not None:
        raise no_plain_form(model)
    inputs = inputs_of(model.encoder_, fitted.trimming.bounds)
    return Tabular(inputs=inputs, head=head_of(model), correction=correction)


def require_same(risk: np.ndarray, expected: np.ndarray) -> None:
    """A library may change what its attributes mean, and that must not pass unseen."""
    if np.mean(~(np.abs(risk - expected) <= TOLERANCE)) > SHARE_ON_A_CUT:
        raise WardhouseError(
            "This model cannot be exported: as plain data it gives other risks. "
            "The installed version of its library may store it in a new way."
        )


def inputs_of(encoder: ColumnTransformer, trimmed: Mapping) -> list[Input]:
    """One for each column of the encoder's matrix."""
    (_, numbers, numeric), (_, one_hot, categorical), *_ = encoder.transformers_
    inputs: list[Input] = []
    if numeric:
        steps = {type(step): step for step in numbers.get_params().values()}
        if NeighbourImputer in steps:
            raise WardhouseError(HOLDS_ROWS)
        # Whichever step fills gaps, a row of nothing but gaps shows with what.
        gaps = numbers.transform(pd.DataFrame(np.nan, [0], numeric, dtype="float32"))
        scaler = steps.get(StandardScaler)
        for at, name in enumerate(numeric):
            centre, scale = (scaler.mean_[at], scaler.scale_[at]) if scaler else (0.0, 1.0)
            fill = centre + scale * float(np.asarray(gaps)[0, at])
            inputs.append(
                Number(
                    feature=name,
                    within=trimmed.get(name),
                    fill=None if np.isnan(fill) else fill,
                    centre=centre,
                    scale=scale,
                    clip=CLIP_STANDARD_DEVIATIONS["max"] if scaler else None,
                )
            )
        for at in steps[MissingIndicator].features_ if MissingIndicator in steps else ():
            inputs.append(IsMissing(feature=numeric[at], within=trimmed.get(numeric[at])))
    for at, name in enumerate(categorical):
        rare = _levels(one_hot.infrequent_categories_[at])
        groups = [[each] for each in _levels(one_hot.categories_[at]) if each not in rare]
        inputs += [IsAmong(feature=name, levels=each) for each in [*groups, rare] if each]
    return inputs


def _levels(categories: np.ndarray | None) -> list[str | None]:
    return [] if categories is None else [None if pd.isna(each) else each for each in categories]
