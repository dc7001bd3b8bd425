import warnings

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier

from models_py.learning.encoding import Encoding
from models_py.learning.estimators.setting_types import Count, CountOrZero, Several, Share
from models_py.learning.fine_tuning import OffsetModel
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import VALIDATION_PARTS, validation_parts

SETTINGS = {
    "max_bins": Several,
    "outer_bags": Count,
    "inner_bags": CountOrZero,
    "interactions": CountOrZero,
    "learning_rate": Share,
}
GRID = {"max_bins": [256, 512], "outer_bags": [8, 16], "inner_bags": [0, 4]}

BAGS = 3
SMOOTHING_ROUNDS = 2
# A round is one step per feature, so the library's patience of 100 rounds is far too long for
# hundreds of features. Counting steps costs the same at any width.
PATIENCE_STEPS = 600


class AdditiveBoosting(OffsetModel):
    ENCODING = Encoding(impute="none", indicators=False, scale=False)

    def _fit_classifier(
        self,
        matrix: np.ndarray,
        label: np.ndarray,
        patient: np.ndarray,
        offset: np.ndarray | None = None,
    ) -> ExplainableBoostingClassifier:
        width = matrix.shape[1]
        settings = self._settings(
            feature_types=["continuous"] * width,
            interactions=0,
            max_bins=32,
            outer_bags=BAGS,
            smoothing_rounds=SMOOTHING_ROUNDS,
            early_stopping_rounds=max(3, PATIENCE_STEPS // width),
            n_jobs=1,
        )
        # The library's own bags split by row, which would put a patient on both sides.
        held = [
            validation_parts(label, patient, self.random_state + shuffle) == part
            for shuffle, part in (
                divmod(bag, VALIDATION_PARTS) for bag in range(settings["outer_bags"])
            )
        ]
        bags = np.where(np.column_stack(held), -1, 1)  # its marks for validation and training
        with warnings.catch_warnings():
            # It concerns the library's plots only.
            warnings.filterwarnings("ignore", "Missing values detected")
            model = ExplainableBoostingClassifier(**settings)
            return model.fit(matrix, label, bags=bags, init_score=offset)

    def _risk_from(self, matrix: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
        return self.classifier_.predict_proba(matrix, init_score=offset)[:, 1]


EBM = ModelSpec(
    label="Explainable boosting",
    description=(
        "An explainable boosting machine, with one curve per feature and no interactions. Each bag "
        "stops early on a different fifth of the training patients."
    ),
    build=AdditiveBoosting,
    settings=SETTINGS,
    grid=GRID,
)
