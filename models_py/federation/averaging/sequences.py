"""Averaging for the sequence models. A site's round is one pass of their usual training loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.base import clone
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from models_py.federation.agreement import agreed
from models_py.federation.averaging.channels import agree_on_scaling, channel_moments, scaling_of
from models_py.federation.averaging.rounds import FEDPROX_PULL, Averaging
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.correction import NO_CORRECTION
from models_py.learning.sequences.estimator import SequenceModel
from models_py.learning.sequences.examples import Examples, StayBatch
from models_py.learning.sequences.scaling import Scaling
from models_py.learning.sequences.training import BATCH_STAYS, logits, mean_loss, seeded, train

UPDATES = 50


@dataclass(frozen=True)
class AveragedSequences(Averaging):
    encoder: str = "gru"

    def steps(self) -> dict:
        return super().steps() | {"channel_moments": channel_moments}

    def first_weights(self, server: Server) -> tuple[np.ndarray, int]:
        agree_on_scaling(server)
        with seeded(server.agreement["seed"]):
            network = self._network(scaling_of(server.agreement))
        return _flat(network), network.classifier.in_features + 1

    def trained(
        self, site: Prepared, request: Message, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """No patient is in two batches, so the batches that move a weight count its patients."""
        examples = _examples(site)
        rows, batch_stays = _one_stay_each(site, generator)
        network = self._network(examples.scaling, request["weights"])
        anchor = parameters_to_vector(network.parameters()).detach().clone()
        batches = [torch.zeros_like(weights) for weights in network.parameters()]

        def objective(network: torch.nn.Module, drawn: Sequence[StayBatch]) -> torch.Tensor:
            """Linear in the weights, so that the patients' gradient is seen before the pull."""
            weights = list(network.parameters())
            gradients = torch.autograd.grad(mean_loss(network, drawn), weights)
            for count, gradient in zip(batches, gradients, strict=True):
                count += (gradient != 0).cpu()
            vector = parameters_to_vector(weights)
            slope = torch.cat([gradient.reshape(-1) for gradient in gradients])
            distance = (vector - anchor.to(vector.device)).square().sum()
            return slope @ vector + self.pull / 2 * distance

        usual = SequenceModel(self.encoder).training()
        training = replace(usual, objective=objective, batch_stays=batch_stays, epochs=1)
        train(network, examples[rows], training, int(generator.integers(2**31)))
        return _flat(network), parameters_to_vector(batches).numpy()

    def held_log_odds(self, site: Prepared, weights: np.ndarray) -> np.ndarray:
        held = site.cached("held examples", lambda: _examples(site)[site.is_held])
        return logits(self._network(held.scaling, weights), held)

    def finish(self, estimator: SequenceModel, state: Message) -> SequenceModel:
        model = clone(estimator)
        model.scaling_ = scaling_of(agreed(state))
        model.network_ = self._network(model.scaling_, state["weights"]).eval()
        model.calibration_ = NO_CORRECTION  # it is in the last layer
        model.losses_ = state["losses"].tolist()
        return model

    def _network(self, scaling: Scaling, weights: np.ndarray | None = None) -> Any:
        statics = scaling.statics_encoder.width if scaling.statics_encoder else 0
        network = SequenceModel(self.encoder).new_network(scaling.width, statics)
        if weights is not None:
            vector_to_parameters(torch.tensor(weights), network.parameters())
        return network


def _examples(site: Prepared) -> Examples:
    def make() -> Examples:
        scaling, labels = scaling_of(site.agreement), site.label.astype("int8")
        examples = Examples.of(site.sequences, scaling, site.rows.features, labels)
        return replace(examples, statics=site.matrix) if scaling.statics_encoder else examples

    return site.cached("examples", make)


def _one_stay_each(site: Prepared, generator: np.random.Generator) -> tuple[np.ndarray, int]:
    """The rows of a round, in whole batches, and the stays in a batch."""
    is_drawn = ~site.is_held & (generator.random(len(site.label)) < site.weight)
    stay = site.sequences.sequence_of(_examples(site).steps)
    stays = pd.DataFrame({"stay": stay, "patient": site.patient})[is_drawn].drop_duplicates()
    chosen = stays.sample(frac=1, random_state=generator).drop_duplicates("patient")["stay"]
    batch_stays = int(np.clip(len(chosen) // UPDATES, 1, BATCH_STAYS[1]))
    return is_drawn & np.isin(stay, chosen.iloc[: UPDATES * batch_stays]), batch_stays


def _flat(network: torch.nn.Module) -> np.ndarray:
    return parameters_to_vector(network.parameters()).detach().cpu().numpy()


GRU = AveragedSequences(encoder="gru").algorithm()
GRU_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="gru").algorithm()
LSTM = AveragedSequences(encoder="lstm").algorithm()
LSTM_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="lstm").algorithm()
TCN = AveragedSequences(encoder="tcn").algorithm()
TCN_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="tcn").algorithm()
TRANSFORMER = AveragedSequences(encoder="transformer").algorithm()
TRANSFORMER_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="transformer").algorithm()
