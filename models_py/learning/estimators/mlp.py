from collections.abc import Sequence
from copy import deepcopy
from math import ceil
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from models_py.learning.estimators.setting_types import Count, Penalty, Share
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import TabularModel, validation_parts

SETTINGS = {
    "hidden_layer_sizes": Sequence[Count],
    "alpha": Penalty,
    "activation": Literal["relu", "tanh"],
    "learning_rate_init": Share,
}
GRID = {
    "hidden_layer_sizes": [
        (50,),
        (100,),
        *[(units,) * layers for layers in (2, 3) for units in (25, 50, 75, 100)],
        (50,) * 4,
        (100,) * 4,
    ],
    "alpha": [0.0001, 0.001, 0.01],
    "activation": ["relu", "tanh"],
}

BATCH_ROWS = 128
HIDDEN_UNITS = (50, 50)
RIDGE = 0.1
NETWORK = {"hidden_layer_sizes": HIDDEN_UNITS, "alpha": RIDGE, "batch_size": BATCH_ROWS}
# A round is a number of drawn rows, not an epoch: a million rows overfit within one epoch, and
# a few hundred barely move the weights.
ROUND_ROWS = (10 * BATCH_ROWS, 400 * BATCH_ROWS)
MOST_ROUNDS = 200
PATIENCE_ROUNDS = 6


class Perceptron(TabularModel):
    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> MLPClassifier:
        settings = self._settings(**NETWORK)
        return self._train(MLPClassifier(**settings), matrix, label, patient)

    def fine_tuned(self, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike, shift: float) -> Self:
        copy = deepcopy(self)
        # The library takes no offset, so the shift goes into the fitted network's last bias.
        copy.classifier_.intercepts_[-1] += shift
        copy.classifier_ = self._train(
            copy.classifier_, self.matrix(X), np.asarray(y), np.asarray(groups)
        )
        return copy

    def _train(
        self, network: MLPClassifier, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> MLPClassifier:
        """The library's own early stopping splits by row and watches accuracy."""
        held = validation_parts(label, patient, self.random_state) == 0
        held_matrix, learning = matrix[held], np.flatnonzero(~held)
        round_rows = np.clip(ceil(len(learning) / 2), *ROUND_ROWS)
        generator = np.random.default_rng(self.random_state)
        best, losses = network, []
        for _ in range(MOST_ROUNDS):
            drawn = generator.choice(learning, round_rows)
            network.partial_fit(matrix[drawn], label[drawn], classes=self.classes_)
            risk = network.predict_proba(held_matrix)[:, 1]
            losses.append(log_loss(label[held], risk, labels=self.classes_))
            rounds_since_best = len(losses) - 1 - np.argmin(losses)
            if rounds_since_best == 0:
                best = deepcopy(network)
            elif rounds_since_best >= PATIENCE_ROUNDS:
                break
        return best


MLP = ModelSpec(
    label="Neural network",
    description=(
        "Multilayer perceptron with two layers of 50 units, trained by Adam and stopped early on a "
        "fifth of the training patients."
    ),
    build=Perceptron,
    settings=SETTINGS,
    grid=GRID,
)
