"""Causal networks. An encoder maps (stay, step, unit) to the same, looking only backwards."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models_py.learning.sequences.examples import StayBatch

DILATIONS = (1, 3, 9, 27)
KERNEL = 3  # with these dilations, each of the last 81 hours is seen
HEADS = 2


class Output(NamedTuple):
    """One entry for each prediction of a batch."""

    logits: Tensor
    labels: Tensor
    hidden: Tensor  # what the network's `classifier`, one linear layer, turns into the logits

    def loss(self) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self.logits, self.labels)

    def losses(self) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            self.logits, self.labels, reduction="none"
        )


class Network(nn.Module):
    """Embeds each step, encodes the steps so far, and joins the statics at each prediction."""

    def __init__(
        self, encoder: nn.Module, inputs: int, statics: int, units: int, dropout: float
    ) -> None:
        super().__init__()
        self.units, self.statics = units, statics
        self.embedding = nn.Sequential(nn.Linear(inputs, units), nn.ReLU())
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Sequential(nn.Linear(units + statics, units), nn.ReLU())
        self.classifier = nn.Linear(units, 1)

    def add_layer_norms(self) -> None:
        """After the embedding, with dropout, and before the head, as iREAD has them."""
        self.embedding.extend([nn.LayerNorm(self.units), nn.Dropout(self.dropout.p)])
        self.head.insert(0, nn.LayerNorm(self.units + self.statics))

    def forward(self, batch: StayBatch) -> Output:
        states = [self.encoder(self.embedding(group)).flatten(0, 1) for group in batch.groups]
        at_predictions = self.dropout(torch.cat(states)[batch.places])
        hidden = self.head(torch.cat([at_predictions, batch.statics], dim=1))
        return Output(self.classifier(hidden).squeeze(1), batch.labels, hidden)


class Recurrent(nn.Module):
    def __init__(self, cells: nn.RNNBase) -> None:
        super().__init__()
        self.cells = cells

    def forward(self, steps: Tensor) -> Tensor:
        return self.cells(steps)[0]


class Convolutional(nn.Module):
    """Residual dilated convolutions, padded on the side of the past."""

    def __init__(self, units: int, layers: int) -> None:
        super().__init__()
        self.dilations = DILATIONS * layers
        self.layers = nn.ModuleList(
            nn.Conv1d(units, units, KERNEL, dilation=dilation) for dilation in self.dilations
        )

    def forward(self, steps: Tensor) -> Tensor:
        steps = steps.transpose(1, 2)
        for layer, dilation in zip(self.layers, self.dilations, strict=True):
            steps = steps + layer(functional.pad(steps, ((KERNEL - 1) * dilation, 0))).relu()
        return steps.transpose(1, 2)


class Attention(nn.Module):
    """A transformer block. The library's own needs a mask as large as the stay squared."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, 3 * units))
        self.merge = nn.Linear(units, units)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(units), nn.Linear(units, units), nn.ReLU(), nn.Linear(units, units)
        )

    def forward(self, steps: Tensor) -> Tensor:
        query, key, value = self.project(steps).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        steps = steps + self.merge(attended.transpose(1, 2).flatten(2))
        return steps + self.feed_forward(steps)


class Positions(nn.Module):
    """Adds sines and cosines of the hour of the stay."""

    def forward(self, steps: Tensor) -> Tensor:
        _, length, units = steps.shape
        speeds = 1000 ** -torch.linspace(0, 1, units // 2, device=steps.device)
        angles = torch.arange(length, device=steps.device)[:, None] * speeds
        return steps + torch.cat([angles.sin(), angles.cos()], dim=1) / 4


# Each takes the number of units and of layers.
ENCODERS: dict[str, Callable[[int, int], nn.Module]] = {
    "gru": lambda units, layers: Recurrent(nn.GRU(units, units, layers, batch_first=True)),
    "lstm": lambda units, layers: Recurrent(nn.LSTM(units, units, layers, batch_first=True)),
    "tcn": Convolutional,
    "transformer": lambda units, layers: nn.Sequential(
        Positions(), *(Attention(units) for _ in range(layers))
    ),
}
