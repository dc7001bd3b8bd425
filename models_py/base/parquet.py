"""Parquet files that are written a part at a time."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write_parquet(path: Path, tables: Iterable[pa.Table], store_schema: bool = True) -> None:
    """One file from one or more tables, which are never in memory together."""
    remaining = iter(tables)
    first = next(remaining)
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(
        path, first.schema, compression="zstd", store_schema=store_schema
    ) as writer:
        for table in chain([first], remaining):
            writer.write_table(table)
