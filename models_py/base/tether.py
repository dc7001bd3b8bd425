"""Child processes that end with their parent, however it ends.

Each waits on a pipe that only the parent holds open. As a program, this is dbt, and that pipe is
its standard input.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from multiprocessing import Pipe
from pathlib import Path
from threading import Thread
from typing import Any

DBT = [sys.executable, "-m", __name__]


def for_workers() -> dict[str, Any]:
    """Arguments for joblib's Parallel."""
    return {"initializer": _tether_worker, "initargs": _pipe()[:1]}


@cache
def _pipe() -> tuple[Any, Any]:
    return Pipe(duplex=False)


def _tether_worker(reader: Any) -> None:
    _end_after(reader.recv_bytes)


def _end_after(read: Callable[[], object]) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            read()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    # On Windows, a waiting read of standard input itself blocks the loading of libraries.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    _end_after(partial(os.read, pipe, 1))
    from dbt.cli.main import cli

    cli(prog_name="dbt")
