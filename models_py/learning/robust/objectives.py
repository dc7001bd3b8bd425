"""Each method as a loss for the shared training loop.

All take the batches that plain pooling takes, and equal its loss at weight 0. They see one entry
for each prediction, so padding never enters a mean or a variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from models_py.learning.sequences.examples import StayBatch
from models_py.learning.sequences.networks import Output

FISHR_MEMORY = 0.95


def rows_by_site(batch: StayBatch, fewest: int = 1) -> dict[int, np.ndarray]:
    sites, counts = np.unique(batch.sites, return_counts=True)
    return {site: np.flatnonzero(batch.sites == site) for site in sites[counts >= fewest].tolist()}


def spread(by_site: Sequence[Tensor]) -> Tensor | float:
    """The mean squared distance of the sites' entries from their mean."""
    return torch.stack(list(by_site)).var(dim=0, correction=0).mean() if len(by_site) > 1 else 0.0


@dataclass
class Coral:
    """Sun and Saenko (2016): the hidden units' means and covariances should match between sites."""

    weight: float

    def __call__(self, network: nn.Module, batches: Sequence[StayBatch]) -> Tensor:
        (batch,) = batches
        output: Output = network(batch)
        hidden = [output.hidden[rows] for rows in rows_by_site(batch, fewest=2).values()]
        means = [at_site.mean(0) for at_site in hidden]
        apart = spread(means) + spread([at_site.T.cov() for at_site in hidden])
        # Makes it the mean over pairs of sites, without visiting each pair.
        to_pairs = 2 * len(hidden) / max(len(hidden) - 1, 1)
        return output.loss() + self.weight * to_pairs * apart


@dataclass
class Vrex:
    """Krueger et al. (2021): the sites' losses should be equal."""

    weight: float

    def __call__(self, network: nn.Module, batches: Sequence[StayBatch]) -> Tensor:
        (batch,) = batches
        output: Output = network(batch)
        losses = output.losses()
        at_sites = [losses[rows].mean() for rows in rows_by_site(batch).values()]
        return output.loss() + self.weight * spread(at_sites)


@dataclass
class Fishr:
    """Rame et al. (2022): the variance of each last-layer gradient should match between sites."""

    weight: float
    running: dict[int, Tensor] = field(default_factory=dict)

    def __call__(self, network: nn.Module, batches: Sequence[StayBatch]) -> Tensor:
        (batch,) = batches
        output: Output = network(batch)
        # Of a prediction's log loss, by the last layer's weights and its bias.
        inputs = nn.functional.pad(output.hidden, (0, 1), value=1.0)
        gradients = (output.logits.sigmoid() - output.labels)[:, None] * inputs
        variances = []
        for site, rows in rows_by_site(batch, fewest=2).items():
            variance = gradients[rows].var(dim=0, correction=0)
            now = variance.detach()
            self.running[site] = now.lerp(self.running.get(site, now), FISHR_MEMORY)
            # One batch holds few events: take the running value, with this batch's gradient.
            variances.append(variance - now + self.running[site])
        return output.loss() + self.weight * spread(variances)


@dataclass
class Mldg:
    """Li et al. (2018), to first order: each site in turn is judged after a step on the others."""

    weight: float  # the size of that step
    updates: int = 0

    def __call__(self, network: nn.Module, batches: Sequence[StayBatch]) -> Tensor:
        (batch,) = batches
        sites = np.unique(batch.sites)
        if len(sites) < 2:
            return network(batch).loss()
        is_held = batch.sites == sites[self.updates % len(sites)]
        self.updates += 1
        with torch.random.fork_rng():  # so that both passes drop the same units
            others = network(batch).losses()[~is_held]
        weights = dict(network.named_parameters())
        slopes = torch.autograd.grad(others.mean(), list(weights.values()), retain_graph=True)
        stepped = {
            name: value - self.weight * slope
            for (name, value), slope in zip(weights.items(), slopes, strict=True)
        }
        held = functional_call(network, stepped, (batch,)).losses()[is_held]
        return torch.cat([others, held]).mean()


@dataclass
class GroupDro:
    """Sagawa et al. (2020): a site's weight grows exponentially with its losses so far."""

    weight: float  # the step size
    excess: dict[int, float] = field(default_factory=dict)

    def __call__(self, network: nn.Module, batches: Sequence[StayBatch]) -> Tensor:
        (batch,) = batches
        losses = network(batch).losses()
        exponents, seen = torch.empty_like(losses), losses.detach()
        for site, rows in rows_by_site(batch).items():
            # Against the batch's mean, so that a site absent from it neither gains nor loses.
            self.excess[site] = self.excess.get(site, 0) + float(seen[rows].mean() - seen.mean())
            exponents[rows] = self.weight * self.excess[site]
        return exponents.softmax(dim=0) @ losses


OBJECTIVES = {"coral": Coral, "vrex": Vrex, "fishr": Fishr, "mldg": Mldg, "group_dro": GroupDro}
