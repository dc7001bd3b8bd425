import numpy as np
from xgboost import XGBClassifier

from models_py.learning.encoding import Encoding
from models_py.learning.estimators.setting_types import Count, Penalty, Several, Share
from models_py.learning.fine_tuning import OffsetModel
from models_py.learning.models import ModelSpec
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

        def rows(chosen: np.ndarray) -> dict:
            kept = slice(None) if (chosen := chosen & (weight > 0)).all() else chosen
            margin = None if offset is None else offset[kept]
            return {
                "X": matrix[kept],
                "y": label[kept],
                "sample_weight": weight[kept],
                "base_margin": margin,
            }

        rows_a_patient = len(patient) / len(np.unique(patient))
        settings = self._settings(**TREE_SETTINGS, reg_lambda=RIDGE * rows_a_patient)
        if "n_estimators" not in settings:
            held = validation_parts(label, patient, self.random_state) == 0
            settings["n_estimators"] = _best_tree_count(settings, rows(~held), rows(held))
        return XGBClassifier(**settings).fit(**rows(weight > 0))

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


def _best_tree_count(settings: dict, learning: dict, validation: dict) -> int:
    trial = XGBClassifier(n_estimators=MOST_TREES, early_stopping_rounds=PATIENCE_TREES, **settings)
    trial.fit(
        **learning,
        eval_set=[(validation["X"], validation["y"])],
        sample_weight_eval_set=[validation["sample_weight"]],
        base_margin_eval_set=[validation["base_margin"]],
        verbose=False,
    )
    return max(trial.best_iteration + 1, FEWEST_TREES)


XGBOOST = ModelSpec(
    label="XGBoost",
    description=(
        "Gradient-boosted trees of depth 4. Their number is chosen on a fifth of the training "
        "patients, and the model is then refitted on all of them."
    ),
    build=BoostedTrees,
    settings=SETTINGS,
    grid=GRID,
)
