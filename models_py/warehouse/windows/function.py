"""From DuckDB's Arrow lists to the sweep's arrays, and back."""

import json
from functools import cache

import numpy as np
import pyarrow as pa

from models_py.warehouse.windows import sweep


def windows_of_stays(
    wanted: pa.ChunkedArray, minutes: pa.ChunkedArray, records: pa.ChunkedArray, dtype: str
) -> pa.Array:
    """For each stay a list of columns, each with a value for each of the stay's `minutes`.

    `wanted` lists the columns in JSON, each as its concept's number, aggregate, hours and lag.
    """
    request, moments, charted = _request(wanted[0].as_py()), _moments(minutes), _charted(records)
    moment_counts, most_records = np.diff(moments.starts), np.diff(charted.starts).max()
    space = sweep.Space(
        records=np.zeros(most_records, sweep.RECORD),
        series_ends=np.zeros(len(request.columns), "int64"),
        tree=np.zeros((2 * moment_counts.max(), sweep.FIELDS)),
        to_sort=np.zeros(most_records, sweep.RECORD),
        slots=np.zeros((3, most_records), "int64"),
    )
    size = len(moments.minutes) * request.width
    output = sweep.Swept(np.zeros(size, dtype), has_value=np.zeros(size // 8 + 1, "uint8"))
    sweep.sweep(moments, charted, request, space, output)

    buffers = [pa.py_buffer(output.has_value), pa.py_buffer(output.values)]
    values = pa.Array.from_buffers(pa.from_numpy_dtype(dtype), size, buffers)
    columns = pa.LargeListArray.from_arrays(_starts(moment_counts.repeat(request.width)), values)
    return pa.LargeListArray.from_arrays(np.arange(len(minutes) + 1) * request.width, columns)


@cache
def _request(wanted: str) -> sweep.Request:
    listed = json.loads(wanted)
    windows = list(dict.fromkeys((hours * 60, lag * 60) for _, _, hours, lag in listed))
    concepts = 1 + max(concept for concept, *_ in listed)
    columns = np.full((concepts, len(windows), len(sweep.AGGREGATES)), -1)
    for column, (concept, aggregate, hours, lag) in enumerate(listed):
        window = windows.index((hours * 60, lag * 60))
        columns[concept, window, sweep.AGGREGATES.index(aggregate)] = column
    return sweep.Request(np.array(windows, "int64"), columns, len(listed))


def _moments(minutes: pa.ChunkedArray) -> sweep.Moments:
    starts, items = _flattened(minutes)
    stay = np.arange(len(minutes)).repeat(np.diff(starts))
    in_time = np.argsort((stay << 32) + items.to_numpy(), kind="stable")
    return sweep.Moments(starts, items.to_numpy().astype("int64")[in_time], in_time - starts[stay])


def _charted(records: pa.ChunkedArray) -> sweep.Charted:
    starts, items = _flattened(records)
    fields = [
        items.field(name).to_numpy(zero_copy_only=False) for name in sweep.Charted._fields[1:]
    ]
    for values in fields:  # Numba would compile again for a field that had to be copied
        values.flags.writeable = False
    return sweep.Charted(starts, *fields)


def _flattened(lists: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Where each list starts among the items of all, and those items. A null list has none."""
    whole = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    return _starts(whole.value_lengths().fill_null(0).to_numpy()), whole.flatten()


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.append(0, lengths.cumsum(dtype="int64"))
