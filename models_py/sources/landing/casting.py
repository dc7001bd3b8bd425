"""Give raw columns their declared types."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from models_py.sources.landing.readers import Damage

ARROW_TYPES = {
    "bigint": pa.int64(),
    "double": pa.float64(),
    "timestamp": pa.timestamp("us"),
    "varchar": pa.string(),
}
_NOUNS = {"bigint": "whole number", "double": "number", "timestamp": "time like 2020-01-31 14:05"}

# For columns that Arrow's strict and fast cast refuses: padded cells, ids saved as 12.0.
_LENIENT = {
    "bigint": "case when try_cast(cell as double) % 1 = 0 then try_cast(cell as bigint) end",
    "double": "try_cast(cell as double)",
    # DuckDB would read 01/02/20 as a date in the year 1.
    "timestamp": r"case when regexp_matches(cell, '^\d{4}') then try_cast(cell as timestamptz) end",
}


def schema_of(columns: dict[str, str]) -> pa.Schema:
    return pa.schema({name: ARROW_TYPES[kind] for name, kind in columns.items()})


def cast_batch(batch: pa.RecordBatch, columns: dict[str, str], damage: Damage) -> pa.RecordBatch:
    """Rows with a cell that is not of its column's type are left out and counted as damage."""
    typed = []
    unreadable = None
    for name, kind in columns.items():
        if name not in batch.column_names:
            typed.append(pa.nulls(len(batch), ARROW_TYPES[kind]))
            continue
        try:
            values = batch[name].cast(ARROW_TYPES[kind])
            typed.append(pc.ascii_trim_whitespace(values) if kind == "varchar" else values)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            values, failed = _cast_leniently(batch[name], kind)
            typed.append(values)
            if failed.true_count:
                example = batch[name].filter(failed)[0].as_py()
                damage.add(0, f"column {name} holds {example!r}, which is not a {_NOUNS[kind]}")
                unreadable = failed if unreadable is None else pc.or_(unreadable, failed)
    result = pa.record_batch(typed, schema=schema_of(columns))
    if unreadable is None:
        return result
    damage.rows += unreadable.true_count
    return result.filter(pc.invert(unreadable))


def _cast_leniently(cells: pa.Array, kind: str) -> tuple[pa.Array, pa.BooleanArray]:
    with duckdb.connect() as connection:
        connection.execute("set TimeZone = 'UTC'")
        result = (
            connection.from_arrow(pa.table({"raw": cells}))
            .select("nullif(trim(raw::varchar), '') as cell")
            .select(f"{_LENIENT[kind]} as typed, typed is null and cell is not null as failed")
            .to_arrow_table()
        )
    typed, failed = (result[name].combine_chunks() for name in ("typed", "failed"))
    return typed.cast(ARROW_TYPES[kind]), failed
