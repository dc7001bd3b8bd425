from typing import Literal

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from models_py.learning.encoding import Encoding
from models_py.learning.estimators.setting_types import ClassWeight, Count, Several
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import TabularModel

SETTINGS = {
    "max_depth": Count | None,
    "max_leaf_nodes": Several | None,
    "min_samples_leaf": Count,
    "class_weight": ClassWeight,
    "splitter": Literal["best", "random"],
}
GRID = {
    "max_depth": [5, 10, 20, 40, None],
    "max_leaf_nodes": [None, 5, 10, 20, 40],
    "class_weight": ["balanced", None],
    "splitter": ["best", "random"],
    "min_samples_leaf": [1],
}


class DecisionTree(TabularModel):
    ENCODING = Encoding(scale=False)

    @property
    def remembers_rows(self) -> bool:
        return bool(self.tuned)  # by default its leaves are large

    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> DecisionTreeClassifier:
        settings = self._settings(max_depth=5, min_samples_leaf=max(30, len(label) // 100))
        return DecisionTreeClassifier(**settings).fit(matrix, label)


TREE = ModelSpec(
    label="Decision tree",
    description="One tree of depth 5, with at least 30 rows and 1% of the training rows in a leaf.",
    build=DecisionTree,
    settings=SETTINGS,
    grid=GRID,
)
