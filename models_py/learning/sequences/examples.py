"""Rows as a network takes them: batches of whole stays, read from disk when they are needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from models_py.learning.sequences.file import SITE, STEP, Sequences
from models_py.learning.sequences.scaling import Scaling

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Running a network over a further group costs about as much as this many more stays in one.
GROUP_COST_IN_STAYS = 32
STEPS_TO_PREDICT_AT_ONCE = 20_000


@dataclass(frozen=True)
class StayBatch:
    """Stays of any lengths. Those of similar length are padded together, after their last step."""

    groups: list[Tensor]  # each by stay, step and input
    # The rest have one entry for each prediction, so padding never reaches a loss.
    places: Tensor  # among the groups' steps, laid end to end
    statics: Tensor
    labels: Tensor
    rows: np.ndarray  # positions in the examples that it was drawn from
    sites: np.ndarray


@dataclass(frozen=True)
class Examples:
    sequences: Sequences
    scaling: Scaling
    steps: np.ndarray
    statics: np.ndarray
    labels: np.ndarray
    sites: np.ndarray  # numbered

    @classmethod
    def of(
        cls, sequences: Sequences, scaling: Scaling, rows: pd.DataFrame, labels: np.ndarray | None
    ) -> "Examples":
        if absent := set(scaling.channels) - set(sequences.channels.names):
            raise ValueError(f"the model reads {min(absent)}, which these sequences lack")
        labels = np.zeros(len(rows), dtype="int8") if labels is None else labels
        sites = pd.Categorical(rows[SITE]).codes
        return cls(sequences, scaling, rows[STEP].to_numpy(), scaling.statics(rows), labels, sites)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, chosen: np.ndarray) -> "Examples":
        columns = (self.steps, self.statics, self.labels, self.sites)
        return Examples(self.sequences, self.scaling, *(column[chosen] for column in columns))

    def by_site(self) -> list["Examples"]:
        return [self[self.sites == site] for site in np.unique(self.sites)]

    @cached_property
    def stays(self) -> list[np.ndarray]:
        """The rows of each sequence, in order of time."""
        order = np.argsort(self.steps, kind="stable")
        sequence = self.sequences.sequence_of(self.steps[order])
        return np.split(order, np.flatnonzero(np.diff(sequence)) + 1) if len(order) else []

    @cached_property
    def lengths(self) -> np.ndarray:
        last = self.steps[[rows[-1] for rows in self.stays]]
        return last + 1 - self.sequences.starts[self.sequences.sequence_of(last)]

    def shuffled(
        self, stays: int, generator: np.random.Generator, balanced: bool = False
    ) -> Iterator[StayBatch]:
        """Batches without end. If `balanced`, half of each one's stays have the outcome.

        They are drawn regardless of length: long stays are sicker, so a batch of one length
        would be no sample of its site.
        """
        pools = [np.arange(len(self.stays))]
        if balanced:
            has_outcome = np.array([self.labels[rows].any() for rows in self.stays])
            pools = [np.flatnonzero(has_outcome == outcome) for outcome in np.unique(has_outcome)]
        draws = [_draws(pool, max(stays // len(pools), 1), generator) for pool in pools]
        return (self.batch(np.concatenate(drawn)) for drawn in zip(*draws, strict=True))

    def each_once(self) -> Iterator[StayBatch]:
        order = np.argsort(self.lengths, kind="stable")
        part = self.lengths[order].cumsum() // STEPS_TO_PREDICT_AT_ONCE
        return (self.batch(order[part == number]) for number in np.unique(part))

    def batch(self, stays: np.ndarray) -> StayBatch:
        stays = stays[np.argsort(-self.lengths[stays], kind="stable")]
        names, wanted = self.sequences.channels.names, self.scaling.channels
        columns = np.array([names.index(name) if name in names else -1 for name in wanted], int)
        groups, places, taken = [], [], 0
        for group in np.split(stays, _cuts(self.lengths[stays])):
            lengths, steps = self.lengths[group], [self.steps[self.stays[stay]] for stay in group]
            last_steps = np.array([stay_steps[-1] for stay_steps in steps])
            histories = list(self.sequences.histories(last_steps))
            # Joined as bytes: NumPy copies records field by field.
            stored = np.frombuffer(
                b"".join(history.data for history in histories), histories[0].dtype
            )
            padded = np.zeros((len(group), lengths[0], self.scaling.width), dtype="f4")
            padded[np.arange(lengths[0]) < lengths[:, None]] = self.scaling.steps(stored, columns)
            groups.append(torch.from_numpy(padded).to(DEVICE))
            for stay_steps, length in zip(steps, lengths, strict=True):
                places.append(taken + stay_steps - stay_steps[-1] + length - 1)
                taken += lengths[0]
        rows = np.concatenate([self.stays[stay] for stay in stays])
        arrays = (np.concatenate(places), self.statics[rows], self.labels[rows].astype("f4"))
        at, statics, labels = (torch.from_numpy(array).to(DEVICE) for array in arrays)
        return StayBatch(groups, at, statics, labels, rows, self.sites[rows])


def _draws(pool: np.ndarray, size: int, generator: np.random.Generator) -> Iterator[np.ndarray]:
    """The pool in a new order each time that it runs out."""
    waiting = pool[:0]
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, generator.permutation(pool)])
        yield waiting[:size]
        waiting = waiting[size:]


def _cuts(lengths: np.ndarray) -> list[int]:
    """Where to divide falling lengths so that the padding saved outweighs the further groups."""
    shorter = np.arange(len(lengths), 0, -1)
    saved = shorter * (lengths[0] - lengths) - GROUP_COST_IN_STAYS * lengths
    if saved[cut := int(saved.argmax())] <= 0:
        return []
    return [*_cuts(lengths[:cut]), cut, *(cut + later for later in _cuts(lengths[cut:]))]
