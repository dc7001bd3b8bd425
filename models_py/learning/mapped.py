"""Features too many for memory: an ordinary frame over a mapped file, read a column at a time."""

import mmap
import shutil
from collections.abc import Hashable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.scratch import Scratch

# 600 MB of float32. A fit on that many takes about three times as much, so none is given more.
MOST_VALUES_IN_MEMORY = 150_000_000


def is_beyond_memory(values: int) -> bool:
    return values > MOST_VALUES_IN_MEMORY


def mapped_matrix(folder: Path, shape: tuple[int, int]) -> np.ndarray:
    """Of float32. Its file is removed with it."""
    size = np.prod(shape) * np.float32().itemsize
    try:
        scratch = Scratch(folder, "values")
    except OSError:  # a read-only workspace can still be evaluated, given the memory
        return np.empty(shape, dtype=np.float32)
    try:
        # Writing to a mapped file on a full disk kills the process without a word.
        if shutil.disk_usage(folder).free < size:
            raise OSError(f"they need {size / 1e9:.1f} GB of free disk in {folder}")
        matrix = np.memmap(scratch.path, np.float32, "w+", shape=shape)
    except OSError as error:
        raise WardhouseError(f"Cannot keep the features in the cache: {error}") from None
    vars(matrix)["scratch"] = scratch  # it removes the file once nothing refers to it
    return matrix


def release(column: np.ndarray | pd.Series) -> None:
    """Hand a mapped column's pages back: they count against a job's memory until then."""
    if column.dtype != np.float32:
        return
    values = np.asarray(column)
    mapping: object = values
    while isinstance(mapping, np.ndarray):
        mapping = mapping.base
    if isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED") and values.size:
        start = values.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
        spare = start % mmap.PAGESIZE
        mapping.madvise(mmap.MADV_DONTNEED, start - spare, values.nbytes + spare)


def by_column(features: pd.DataFrame) -> Iterator[tuple[Hashable, pd.Series]]:
    for name, column in features.items():
        yield name, column
        release(column)


def take(features: pd.DataFrame, chosen: np.ndarray) -> pd.DataFrame:
    """`features.iloc[chosen]`."""
    if not is_beyond_memory(features.size):
        return features.iloc[chosen]
    index = features.index[chosen]
    numeric = features.columns[features.dtypes == "float32"]
    matrix = np.empty((len(numeric), len(index)), dtype=np.float32)
    taken = pd.DataFrame(matrix.T, index, numeric, copy=False)
    for place, (name, column) in enumerate(by_column(features)):
        if name in numeric:
            matrix[numeric.get_loc(name)] = column.to_numpy()[chosen]
        else:
            taken.insert(place, name, column.array[chosen])
    return taken
