"""Averaging for `mlp`."""

from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from models_py.federation.agreement import encoder_of
from models_py.federation.averaging.rounds import Averaging
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.encoding import encoded_width
from models_py.learning.estimators.mlp import BATCH_ROWS, NETWORK, ROUND_ROWS, Perceptron
from models_py.learning.offset_logistic import log_odds

LEARNING_SHARE = 0.8  # the rest is held back


class AveragedPerceptron(Averaging):
    def first_weights(self, server: Server) -> tuple[np.ndarray, int]:
        width = encoded_width(encoder_of(server.agreement))
        network = _network(MLPClassifier, width, server.agreement["seed"])
        return _flat(_layers(network)), network.coefs_[-1].size + 1

    def trained(
        self, site: Prepared, request: Message, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        # As in the pooled model, a round draws about half the rows.
        rows = np.clip(LEARNING_SHARE * site.agreement["rows"] / request["sites"] / 2, *ROUND_ROWS)
        chance = np.where(site.is_held, 0, site.weight)
        drawn = generator.choice(
            len(chance), (int(rows) // BATCH_ROWS, BATCH_ROWS), p=chance / chance.sum()
        )
        is_first = np.zeros(drawn.shape, dtype=bool)
        is_first.flat[np.unique(site.patient[drawn], return_index=True)[1]] = True

        network = _network(_Watched, site.matrix.shape[1], 0, request["weights"])
        usual = site.cached("usual", lambda: np.array([np.median(each) for each in site.matrix.T]))
        network.watch(self.pull, usual)
        for batch, network.is_counted in zip(drawn, is_first, strict=True):
            network.partial_fit(site.matrix[batch], site.label[batch])
        return _flat(_layers(network)), _flat(network.patients)

    def held_log_odds(self, site: Prepared, weights: np.ndarray) -> np.ndarray:
        network = _network(MLPClassifier, site.matrix.shape[1], 0, weights)
        return log_odds(network.predict_proba(site.matrix[site.is_held])[:, 1].astype(float))

    def finish(self, model: Perceptron, state: Message) -> Perceptron:
        width = encoded_width(model.encoder_)
        model.classifier_ = _network(MLPClassifier, width, model.random_state, state["weights"])
        return model


class _Watched(MLPClassifier):
    """Adds FedProx's pull to the gradients, and counts the patients behind each.

    A weight learns only from rows with its input and an active unit. Those may be one patient's.
    """

    patients: list[np.ndarray] | None = None
    is_counted: np.ndarray  # the rows of this batch that are their patient's first

    def watch(self, pull: float, usual: np.ndarray) -> None:
        self.pull, self.usual, self.anchor = pull, usual, [each.copy() for each in _layers(self)]
        self.patients = [np.zeros_like(each) for each in self.anchor]

    def _compute_loss_grad(self, layer: int, rows: float, *lists: Any) -> None:
        super()._compute_loss_grad(layer, rows, *lists)
        if self.patients is None:
            return
        activations, deltas, weight_gradients, bias_gradients = lists
        at = 2 * layer
        weight_gradients[layer] += self.pull * (self.coefs_[layer] - self.anchor[at])
        bias_gradients[layer] += self.pull * (self.intercepts_[layer] - self.anchor[at + 1])
        departs = activations[layer][self.is_counted] != (0 if layer else self.usual)
        is_active = (deltas[layer][self.is_counted] != 0).astype(np.float32)
        self.patients[at] += departs.T.astype(np.float32) @ is_active
        self.patients[at + 1] += is_active.sum(axis=0)


def _network(kind: type, width: int, seed: int, weights: np.ndarray | None = None) -> Any:
    """The library makes its layers only by fitting, so it is shown a batch of nothing."""
    network = kind(**NETWORK, shuffle=False, random_state=seed)
    nothing = np.zeros((BATCH_ROWS, width), dtype=np.float32)
    network.partial_fit(nothing, np.zeros(BATCH_ROWS, dtype=int), classes=[0, 1])
    del network._optimizer
    if weights is not None:
        ends = np.cumsum([each.size for each in _layers(network)])[:-1]
        for layer, values in zip(_layers(network), np.split(weights, ends), strict=True):
            layer[:] = values.reshape(layer.shape)
    return network


def _layers(network: MLPClassifier) -> list[np.ndarray]:
    return [each for pair in zip(network.coefs_, network.intercepts_, strict=True) for each in pair]


def _flat(arrays: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([each.ravel() for each in arrays])
