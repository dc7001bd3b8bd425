"""The one way out of a site: it enforces the rule, and logs what passes."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from models_py.base.errors import WardhouseError
from models_py.base.privacy import SMALLEST_SHOWN, may_describe
from models_py.federation.messages import Message, digest, plain, save

MOST_LOGGED_VALUES = 16  # in a line of the log; longer arrays would make it unreadable


class Aggregate(NamedTuple):
    values: Any
    # No more than the distinct patients behind each value. It broadcasts, and is never sent.
    patients: Any


Reply = dict[str, Aggregate]


def withholding(values: Any, patients: Any) -> Aggregate:
    """With 0 for each value that too few patients are behind."""
    return Aggregate(np.where(may_describe(np.asarray(patients)), values, 0), patients)


@dataclass(frozen=True)
class Gate:
    log: Path | None = None  # gets a line of JSON for each message
    copies: Path | None = None  # a folder that gets each message whole, under its SHA-256

    def release(self, step: str, reply: Reply) -> Message:
        message = {name: plain(aggregate.values) for name, aggregate in reply.items()}
        fewest = {name: _fewest_patients(aggregate) for name, aggregate in reply.items()}
        for name, patients in fewest.items():
            if patients is not None and not may_describe(patients):
                raise WardhouseError(
                    f"'{name}' of step {step} was not sent: it holds a value that rests on fewer "
                    f"than {SMALLEST_SHOWN} patients."
                )
        self._record(step, message, fewest)
        return message

    def _record(self, step: str, message: Message, fewest: dict[str, float | None]) -> None:
        if self.log is None:
            return
        sha256 = digest(message)
        if self.copies:
            save(message, self.copies / f"{sha256}.npz")
        line = {
            "time": datetime.now().astimezone().isoformat(timespec="seconds"),
            "step": step,
            "sha256": sha256,
            "sent": {name: _described(message[name], fewest[name]) for name in message},
        }
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")


def _fewest_patients(aggregate: Aggregate) -> float | None:
    """Behind any value that says something. A 0 stands for nobody, or for a withheld value."""
    values = np.asarray(aggregate.values)
    behind = np.broadcast_to(aggregate.patients, values.shape)[values != values.dtype.type()]
    return behind.min().item() if behind.size else None


def _described(values: Any, fewest: float | None) -> dict:
    values = np.asarray(values)
    shown = {"values": values.tolist()} if values.size <= MOST_LOGGED_VALUES else {}
    return {"shape": values.shape, "fewest_patients": fewest, **shown}
