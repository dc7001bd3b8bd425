"""What travels between server and sites: named arrays and scalars, never objects."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from models_py.base.files import replacing

# Each value is a bool, int, float or str, or a NumPy array of numbers or text.
Message = dict[str, Any]


def total(replies: Iterable[Message], name: str) -> Any:
    return np.sum([reply[name] for reply in replies], axis=0, dtype=float)


def digest(message: Mapping[str, Any]) -> str:
    sha256 = hashlib.sha256()
    for name in sorted(message):
        values = np.asarray(message[name])
        sha256.update(f"{name}|{values.dtype.str}|{values.shape}".encode())
        sha256.update(values.tobytes())
    return sha256.hexdigest()


def plain(values: Any) -> Any:
    """An array, or a Python scalar where it has no dimensions."""
    values = np.asarray(values)
    if values.dtype.kind not in "biufU":
        raise TypeError(f"a message holds numbers and text, not {values.dtype}")
    return values if values.ndim else values.item()


def save(message: Message, path: Path) -> None:
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez(file, allow_pickle=False, **message)


def load(path: Path | BinaryIO) -> Message:
    with np.load(path, allow_pickle=False) as saved:
        return {name: plain(values) for name, values in saved.items()}
