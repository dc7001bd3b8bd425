"""Averaging for `mlp`. It trains as scikit-learn's MLPClassifier does, which a test checks.

The library has no public way to start from given weights, to add FedProx's pull, or to show which
rows moved a weight.
"""

from itertools import pairwise

import numpy as np
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from models_py.federation.agreement import agreed, encoder_of
from models_py.federation.averaging.rounds import FEDPROX_PULL, Averaging
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.estimators.mlp import (
    BATCH_ROWS,
    HIDDEN_UNITS,
    NETWORK,
    RIDGE,
    ROUND_ROWS,
    Perceptron,
)
from models_py.learning.heads import Layer, Layers
from models_py.learning.offset_logistic import log_odds

LEARNING_SHARE = 0.8  # the rest is held back
# Adam's usual settings (Kingma and Ba 2015).
RATE, MEAN_MEMORY, SQUARE_MEMORY, EPSILON = 0.001, 0.9, 0.999, 1e-8


class AveragedPerceptron(Averaging):
    def first_weights(self, server: Server) -> tuple[np.ndarray, int]:
        """The library's random start, which it makes only when it is shown a batch."""
        nothing = np.zeros((BATCH_ROWS, encoder_of(server.agreement).width), dtype=np.float32)
        network = MLPClassifier(**NETWORK, random_state=server.agreement["seed"])
        network.partial_fit(nothing, np.zeros(BATCH_ROWS, dtype=int), classes=[0, 1])
        layers = zip(network.coefs_, network.intercepts_, strict=True)
        return np.concatenate([np.append(*layer) for layer in layers]), HIDDEN_UNITS[-1] + 1

    def trained(
        self, site: Prepared, request: Message, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        # As in the pooled model, a round draws about half the rows.
        rows = np.clip(LEARNING_SHARE * site.agreement["rows"] / request["sites"] / 2, *ROUND_ROWS)
        chance = np.where(site.is_held, 0, site.weight)
        drawn = generator.choice(
            len(chance), (int(rows) // BATCH_ROWS, BATCH_ROWS), p=chance / chance.sum()
        )
        # A patient is counted by the first of their drawn rows.
        is_first = np.zeros(drawn.shape, dtype=bool)
        is_first.flat[np.unique(site.patient[drawn], return_index=True)[1]] = True
        usual = site.cached("usual", lambda: np.array(list(map(np.median, site.matrix.T))))

        start = request["weights"]
        weights, patients = start.copy(), np.zeros_like(start)
        mean = square = np.zeros_like(start)  # Adam's running moments of the gradient
        for step, (batch, is_counted) in enumerate(zip(drawn, is_first, strict=True), 1):
            gradient, movers = _gradient(
                weights, site.matrix[batch], site.label[batch], is_counted, usual
            )
            gradient += self.pull * (weights - start)
            patients += movers
            mean = MEAN_MEMORY * mean + (1 - MEAN_MEMORY) * gradient
            square = SQUARE_MEMORY * square + (1 - SQUARE_MEMORY) * gradient**2
            rate = RATE * np.sqrt(1 - SQUARE_MEMORY**step) / (1 - MEAN_MEMORY**step)
            weights -= rate * mean / (np.sqrt(square) + EPSILON)
        return weights, patients

    def held_log_odds(self, site: Prepared, weights: np.ndarray) -> np.ndarray:
        return log_odds(_activations(weights, site.matrix[site.is_held])[-1][:, 0])

    def finish(self, estimator: Perceptron, state: Message) -> Layers:
        layers = [
            Layer(weights=weights.tolist(), biases=biases.tolist())
            for weights, biases in _layers(state["weights"], encoder_of(agreed(state)).width)
        ]
        return Layers(layers=layers, activation="relu")


def _layers(vector: np.ndarray, inputs: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and biases, as views of the vector."""
    layers = []
    for width, units in pairwise([inputs, *HIDDEN_UNITS, 1]):
        weights, biases, vector = np.split(vector, [width * units, (width + 1) * units])
        layers.append((weights.reshape(width, units), biases))
    return layers


def _activations(vector: np.ndarray, matrix: np.ndarray) -> list[np.ndarray]:
    """What enters each layer, and lastly the risks."""
    *hidden, (last_weights, last_bias) = _layers(vector, matrix.shape[1])
    activations = [matrix]
    for weights, biases in hidden:
        activations.append(np.maximum(activations[-1] @ weights + biases, 0))
    return [*activations, expit(activations[-1] @ last_weights + last_bias)]


def _gradient(
    vector: np.ndarray,
    matrix: np.ndarray,
    label: np.ndarray,
    is_counted: np.ndarray,
    usual: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Of a batch's penalised log loss; and for each weight, the counted rows that move it.

    A weight learns only from rows with an active unit and an input that is not its `usual` value.
    Those may be one patient's.
    """
    *activations, risk = _activations(vector, matrix)
    error = risk - label[:, None].astype(np.float32)  # the loss's slope at a layer's output
    gradients: list[np.ndarray] = []
    movers: list[np.ndarray] = []
    for depth, (weights, _) in reversed(list(enumerate(_layers(vector, matrix.shape[1])))):
        entering = activations[depth]
        gradients[:0] = entering.T @ error + RIDGE * weights, error.sum(axis=0)
        departs = (entering[is_counted] != (0 if depth else usual)).astype(np.float32)
        is_active = (error[is_counted] != 0).astype(np.float32)
        movers[:0] = departs.T @ is_active, is_active.sum(axis=0)
        if depth:
            error = (error @ weights.T) * (entering > 0)
    return np.concatenate(gradients, axis=None) / len(label), np.concatenate(movers, axis=None)


MLP = AveragedPerceptron().algorithm()
MLP_FEDPROX = AveragedPerceptron(FEDPROX_PULL).algorithm()
