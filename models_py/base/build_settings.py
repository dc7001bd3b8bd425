"""The memory, threads and disk that DuckDB may use on a warehouse."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace

DEFAULT_MEMORY_LIMIT = "2.5GB"  # the sweep of windows takes up to 1 GB beside it
MAX_DEFAULT_THREADS = 8  # each thread needs its own share of the memory limit
MAX_THREADS = 1024


def thread_count() -> int:
    given = _given("WARDHOUSE_THREADS")
    if not given:
        return min(_usable_cores(), MAX_DEFAULT_THREADS)
    if not (given.isdecimal() and 1 <= int(given) <= MAX_THREADS):
        raise WardhouseError(
            f"WARDHOUSE_THREADS is '{given}'. Set it to a whole number from 1 to {MAX_THREADS}."
        )
    return int(given)


def memory_limit(default: str = DEFAULT_MEMORY_LIMIT) -> str:
    given = _given("WARDHOUSE_MEMORY_LIMIT") or default
    size = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?[MGT](?:i?B)?", given, re.IGNORECASE)
    if not (size and float(size[1])):
        raise WardhouseError(
            f"WARDHOUSE_MEMORY_LIMIT is '{given}'. Set it to a size such as 8GB or 500MB."
        )
    return given


def spill_folder(workspace: Workspace) -> Path:
    """The workspace's alone, so that a build may empty it."""
    given = _given("WARDHOUSE_SPILL_DIR")
    if not given:
        folder = workspace.cache / "spill"
        with suppress(OSError):  # a read-only workspace can still be queried
            folder.mkdir(parents=True, exist_ok=True)
        return folder
    name = f"wardhouse-{hashlib.sha256(bytes(workspace.home)).hexdigest()[:12]}"
    folder = workspace.resolve(given) / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold patients' rows
    except OSError as error:
        raise WardhouseError(
            f"WARDHOUSE_SPILL_DIR is '{given}'. Set it to a folder that you can write to "
            f"({error.strerror})."
        ) from None
    return folder


def resource_limits(
    workspace: Workspace, default_memory: str = DEFAULT_MEMORY_LIMIT
) -> dict[str, Any]:
    return {
        "memory_limit": memory_limit(default_memory),
        "threads": thread_count(),
        "temp_directory": str(spill_folder(workspace)),
    }


def duckdb_settings(workspace: Workspace) -> dict[str, Any]:
    """For a connection that writes tables."""
    return {
        "autoinstall_known_extensions": False,
        "preserve_insertion_order": False,
        "write_buffer_row_group_count": 1,
        # Each batch ends in part-filled row groups, and to merge them writes the table again. Row
        # groups whose rows are all deleted are still dropped.
        "max_vacuum_tasks": 0,
        **resource_limits(workspace),
    }


def _given(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _usable_cores() -> int:
    """A scheduler or `taskset` may grant fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
