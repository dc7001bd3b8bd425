"""Sequences on disk, end to end, so that memory holds only those of one batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from models_py.base.scratch import Scratch
from models_py.learning.sequences.channels import Channels

# The two columns that a sequence model's rows hold besides the statics.
STEP = "(step)"
SITE = "(site)"


def step_type(channels: int) -> np.dtype:
    """Each channel's value and its age in hours; NaN for both where it is unknown."""
    return np.dtype([("value", "f4", (channels,)), ("age", "f2", (channels,))], align=True)


@dataclass(frozen=True, eq=False, repr=False)
class Sequences:
    """Steps are numbered through the file. A prediction is the number of its own step."""

    channels: Channels
    path: Path
    starts: np.ndarray  # each sequence's first step
    is_charted: np.ndarray  # by sequence and channel
    fingerprint: str
    scratch: Scratch | None = None

    def __deepcopy__(self, memo: dict) -> Self:
        return self  # so that cloning an estimator does not copy the file's owner

    def __getstate__(self) -> dict:
        return {**vars(self), "scratch": None}  # a worker reads the file but does not own it

    def sequence_of(self, steps: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, steps, side="right") - 1

    def histories(self, last_steps: np.ndarray) -> Iterator[np.ndarray]:
        """The steps from the start of its sequence up to each of these, and none after."""
        kind = step_type(len(self.channels.names))
        firsts = self.starts[self.sequence_of(last_steps)]
        # Not memory-mapped: mapped pages count against a job's memory.
        with self.path.open("rb", buffering=0) as file:
            for first, last in zip(firsts.tolist(), last_steps.tolist(), strict=True):
                file.seek(first * kind.itemsize)
                yield np.frombuffer(file.read((last + 1 - first) * kind.itemsize), kind)

    def values_at(self, steps: np.ndarray) -> np.ndarray:
        """By step and channel."""
        return np.array([history["value"][-1].copy() for history in self.histories(steps)])
