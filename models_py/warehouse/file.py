"""Open warehouse.duckdb, or say what stands in the way."""

import re
from pathlib import Path
from typing import Any

import duckdb

from models_py.base.errors import WardhouseError
from models_py.base.shortages import one_line

# Raise it when the schema meta changes, or when Python would misread an older build's tables.
FORMAT_VERSION = 1

# As DuckDB words it on Linux and macOS, and on Windows.
_LOCKED = re.compile("Could not set lock|File is already open|being used by another process")
_HOLDER = re.compile(r"(?:is held in|already open in)\s+(.*?PID \d+\)?)")


class InUseError(WardhouseError):
    """It passes once the other connection is closed."""


def open_warehouse(
    path: Path, config: dict[str, Any], read_only: bool = False
) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path, read_only, config)
    except duckdb.ConnectionException:
        raise InUseError(f"{path} is in use by a connection of this program. Close it.") from None
    except duckdb.Error as error:
        if not _LOCKED.search(str(error)):
            raise WardhouseError(f"Cannot open {path}: {one_line(error)}") from None
        holder = named[1] if (named := _HOLDER.search(str(error))) else "another program"
        raise InUseError(f"{path} is in use by {holder}. Let it finish, or close it.") from None


def require_writable(path: Path, config: dict[str, Any]) -> None:
    if path.exists():
        open_warehouse(path, config).close()


def format_of(connection: duckdb.DuckDBPyConnection) -> int:
    """A file that no build has written to is in no other format than this one."""
    try:
        ((version,),) = connection.execute("select version from meta.format").fetchall()
    except duckdb.CatalogException:
        return FORMAT_VERSION
    return version
