"""Messages as bytes. A request says all that it needs, so a restarted node can answer it."""

import io
import json
from typing import NamedTuple, Self

import numpy as np

from models_py.federation.messages import Message, load

# The fields of Settings that a coordinator chooses for the sites.
OPTIONS = ("task", "models", "seed", "folds", "holdout", "site_intercepts")
ALL_ROWS = -1  # in place of the fold that training leaves out
# Names in a message that no step uses for an array of its own.
HEADER, STATE = "(header)", "state/"


def packed(message: Message) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **message)
    return file.getvalue()


def unpacked(payload: bytes) -> Message:
    return load(io.BytesIO(payload))


class StepRequest(NamedTuple):
    options: dict  # the values of OPTIONS
    model: str
    fold: int  # the one that training leaves out
    step: str
    message: Message

    def packed(self) -> bytes:
        header = self._asdict()
        message = header.pop("message")
        return packed(message | {HEADER: json.dumps(header)})

    @classmethod
    def unpacked(cls, payload: bytes) -> Self:
        message = unpacked(payload)
        return cls(**json.loads(message.pop(HEADER)), message=message)


def with_states(states: dict[int, Message]) -> Message:
    """Trained models, by the fold that each left out."""
    return {
        f"{STATE}{fold}/{name}": value
        for fold, state in states.items()
        for name, value in state.items()
    }


def states_in(message: Message) -> dict[int, Message]:
    """Undoes `with_states`."""
    states: dict[int, Message] = {}
    for key, value in message.items():
        if key.startswith(STATE):
            _, fold, name = key.split("/", 2)
            states.setdefault(int(fold), {})[name] = value
    return states
