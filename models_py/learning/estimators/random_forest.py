from typing import Literal

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from models_py.learning.encoding import Encoding
from models_py.learning.estimators.setting_types import Count, Share
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import TabularModel

SETTINGS = {
    "n_estimators": Count,
    "max_depth": Count | None,
    "min_samples_leaf": Count,
    "max_features": Count | Share | Literal["sqrt", "log2"],
}
GRID = {"min_samples_leaf": [1, 5, 10, 25, 100], "max_features": ["sqrt", 0.3]}

TREES = 200
MOST_ROWS_A_TREE = 50_000


class RandomForest(TabularModel):
    ENCODING = Encoding(scale=False)

    @property
    def remembers_rows(self) -> bool:
        return True

    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> RandomForestClassifier:
        settings = self._settings(
            n_estimators=TREES, min_samples_leaf=10, max_samples=min(len(label), MOST_ROWS_A_TREE)
        )
        return RandomForestClassifier(**settings).fit(matrix, label)


RANDOM_FOREST = ModelSpec(
    label="Random forest",
    description="200 trees, each on up to 50,000 drawn rows, with at least 10 rows in a leaf.",
    build=RandomForest,
    settings=SETTINGS,
    grid=GRID,
)
