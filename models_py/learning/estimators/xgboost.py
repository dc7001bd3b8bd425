from typing import NamedTuple

import numpy as np
import xgboost
from xgboost import Booster, DMatrix, QuantileDMatrix, XGBClassifier

from models_py.learning.encoding import Encoding
from models_py.learning.estimators.setting_types import Count, Penalty, Several, Share
from models_py.learning.fine_tuning import OffsetModel
from models_py.learning.models import ModelSpec
from models_py.learning.offset_logistic import log_losses
from models_py.learning.risk_model import validation_parts

SETTINGS = {
    "max_depth": Count,
    "learning_rate": Share,
    "n_estimators": Count,
    "subsample": Share,
    "colsample_bytree": Share,
    "min_child_weight": Penalty,
    "gamma": Penalty,
    "reg_alpha": Penalty,
    "reg_lambda": Penalty,
    "max_bin": Several,
}
GRID = {
    "max_depth": [3, 6, 9, 12, None],
    "learning_rate": [0.01, 0.1, 0.3],
    "n_estimators": [50, 100, 200, 500, 1000, 2000],
}

TREE_SETTINGS = {
    "tree_method": "hist",
    "max_depth": 4,
    "learning_rate": 0.08,
    "subsample": 0.8,
    "colsample_bytree": 0.5,
    "max_bin": 64,
}
# Times the rows a patient has: 40 hours of one patient are not 40 patients' worth of evidence.
RIDGE = 5
MOST_TREES = 2000
FEWEST_TREES = 30  # with a handful of validation events, stopping at once is usually chance
PATIENCE_TREES = 20
# Beyond both of these, more rows without the outcome cost time and teach next to nothing.
ENOUGH_NON_EVENTS = 200_000
ENOUGH_NON_EVENTS_AN_EVENT = 10
# From both of these on, a second fit costs much and gains nothing: see `_fit_once`.
ROWS_TO_FIT_ONCE = 200_000
PATIENTS_TO_FIT_ONCE = 500  # with the outcome, and without it
LAST_TREES_SHARE = 0.25
ROWS_FOR_BINS = 25_000


class WeightedRows(NamedTuple):
    """Under the names that XGBoost's matrices take."""

    data: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    base_margin: np.ndarray | None


class BoostedTrees(OffsetModel):
    ENCODING = Encoding(impute="rare", indicators=False, scale=False)
    TAKES_WEIGHTS = True

    def _fit_classifier(
        self,
        matrix: np.ndarray,
        label: np.ndarray,
        patient: np.ndarray,
        offset: np.ndarray | None = None,
        site_weight: np.ndarray | float = 1.0,
    ) -> XGBClassifier:
        weight = site_weight * thinning_weights(label, self.random_state)
        is_kept = weight > 0

        def rows(chosen: np.ndarray) -> WeightedRows:
            kept = slice(None) if chosen.all() else chosen  # a slice spares a copy
            margin = None if offset is None else offset[kept]
            return WeightedRows(matrix[kept], label[kept], weight[kept], margin)

        rows_a_patient = len(patient) / len(np.unique(patient))
        model = XGBClassifier(**self._settings(**TREE_SETTINGS, reg_lambda=RIDGE * rows_a_patient))
        if model.n_estimators is None:
            parameters = model.get_xgb_params()
            is_held = validation_parts(label, patient, self.random_state) == 0
            if _is_enough_to_fit_once(label, patient):
                model.load_model(_fit_once(parameters, rows(is_kept), is_held[is_kept]).save_raw())
                return model
            model.n_estimators = _best_tree_count(
                parameters, rows(is_kept & ~is_held), rows(is_kept & is_held)
            )
        kept = rows(is_kept)
        return model.fit(
            kept.data, kept.label, sample_weight=kept.weight, base_margin=kept.base_margin
        )

    def _risk_from(self, matrix: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
        return self.classifier_.predict_proba(matrix, base_margin=offset)[:, 1]


def thinning_weights(
    label: np.ndarray, seed: int, outcomes: np.ndarray | None = None
) -> np.ndarray:
    """0 for the surplus rows without the outcome; those kept stand in for them.

    `outcomes` counts the rows without and with it, where these are one site's of several.
    """
    non_events, events = (len(label) - label.sum(), label.sum()) if outcomes is None else outcomes
    enough = max(ENOUGH_NON_EVENTS, ENOUGH_NON_EVENTS_AN_EVENT * events)
    share = min(enough / max(non_events, 1), 1)
    is_kept = np.random.default_rng(seed).random(len(label)) < share
    return np.where(label, 1, is_kept / share)


def _is_enough_to_fit_once(label: np.ndarray, patient: np.ndarray) -> bool:
    return len(label) >= ROWS_TO_FIT_ONCE and all(
        len(np.unique(patient[label == outcome])) >= PATIENTS_TO_FIT_ONCE for outcome in (0, 1)
    )


def _best_tree_count(parameters: dict, learning: WeightedRows, validation: WeightedRows) -> int:
    # XGBoost scores values many times faster than bins. Clipped, they fall as their bins would.
    clipped = validation._replace(data=validation.data.clip(*_extremes(learning.data)))
    trial = xgboost.train(
        parameters,
        QuantileDMatrix(**learning._asdict(), max_bin=parameters["max_bin"]),
        MOST_TREES,
        evals=[(DMatrix(**clipped._asdict()), "validation")],
        early_stopping_rounds=PATIENCE_TREES,
        verbose_eval=False,
    )
    return max(trial.best_iteration + 1, FEWEST_TREES)


def _fit_once(parameters: dict, rows: WeightedRows, is_held: np.ndarray) -> Booster:
    """Trees are added until the held rows gain no more. Those rows then join for the last trees.

    Until then they have no weight, so all rows are binned once, and scored as the trees grow.
    """
    binned = _binned(rows, parameters["max_bin"])
    booster = Booster(parameters, [binned])
    binned.set_weight(rows.weight * ~is_held)
    losses: list[float] = []
    while len(losses) < MOST_TREES and not _has_stalled(losses):
        booster.update(binned, len(losses))
        odds = booster.predict(binned, output_margin=True)[is_held]
        losses.append(rows.weight[is_held] @ log_losses(rows.label[is_held], odds))
    binned.set_weight(rows.weight)
    for tree in range(len(losses), round(len(losses) * (1 + LAST_TREES_SHARE))):
        booster.update(binned, tree)
    return booster


def _has_stalled(losses: list[float]) -> bool:
    return len(losses) >= FEWEST_TREES and np.argmin(losses) < len(losses) - PATIENCE_TREES


def _binned(rows: WeightedRows, bins: int) -> QuantileDMatrix:
    """The edges come from a sample, and from the extremes, so that a rare value has its bin."""
    step = max(len(rows.data) // ROWS_FOR_BINS, 1)
    edges = QuantileDMatrix(np.vstack([rows.data[::step], *_extremes(rows.data)]), max_bin=bins)
    return QuantileDMatrix(**rows._asdict(), ref=edges, max_bin=bins)


def _extremes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column. Unlike `nanmin`, these take a column of gaps without a warning."""
    return np.fmin.reduce(matrix), np.fmax.reduce(matrix)


XGBOOST = ModelSpec(
    label="XGBoost",
    description=(
        "Gradient-boosted trees of depth 4. Their number is chosen on a fifth of the training "
        "patients, and the model is then refitted on all of them. On a large task it is not "
        "refitted: those patients join for a quarter as many trees again."
    ),
    build=BoostedTrees,
    settings=SETTINGS,
    grid=GRID,
)
