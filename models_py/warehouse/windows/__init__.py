"""The one implementation of point-in-time windows, which macros/features/windows.sql calls."""

from contextlib import suppress
from functools import cache
from typing import Any

import duckdb
from duckdb.func import FunctionNullHandling, PythonUDFType

RECORDS = (
    "struct(concept smallint, minute integer, known_minute integer, end_minute integer, "
    "value double)[]"
)
# Features are stored in single precision. Scores and the hourly grid need double.
PRECISIONS = {"float": "float32", "double": "float64"}


def add_window_functions(connection: duckdb.DuckDBPyConnection) -> None:
    parameters: list[Any] = [duckdb.sqltype(kind) for kind in ("varchar", "integer[]", RECORDS)]
    for kind, dtype in PRECISIONS.items():
        # A program's connections to one file share their functions.
        with suppress(duckdb.CatalogException):
            connection.create_function(
                f"wardhouse_windows_{kind}",
                _function(dtype),
                parameters,
                duckdb.sqltype(f"{kind}[][]"),
                type=PythonUDFType.ARROW,
                null_handling=FunctionNullHandling.SPECIAL,
                side_effects=True,  # or DuckDB may call it once for each column
            )


@cache  # which keeps it alive for those others when the first connection closes
def _function(dtype: str) -> Any:
    def windows(wanted: Any, minutes: Any, charted: Any) -> Any:
        # Numba is slow to import, and most queries have no window.
        from models_py.warehouse.windows.function import windows_of_stays

        return windows_of_stays(wanted, minutes, charted, dtype)

    return windows
