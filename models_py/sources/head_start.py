"""Land raw files while dbt starts, which takes it several seconds on one core.

This only fills the cache. dbt waits for it, lands whatever is still missing, and so reports any
fault itself.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from filelock import FileLock

from models_py.base.build_settings import thread_count
from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace

# The lock is held already, or the file system has none.
_CANNOT_LOCK = (OSError, NotImplementedError)


@contextmanager
def landing_meanwhile(workspace: Workspace, log: Callable[[str], None]) -> Iterator[None]:
    """Start dbt within this. If dbt ends first, the landing is given up."""
    dbt_may_start, dbt_has_ended = Event(), Event()

    def land() -> None:
        try:
            with suppress(WardhouseError, *_CANNOT_LOCK), FileLock(_lock_file(workspace), 0):
                dbt_may_start.set()
                _land(workspace, log, stop=dbt_has_ended)
        finally:
            dbt_may_start.set()

    landing = Thread(target=land)
    landing.start()
    try:
        dbt_may_start.wait()
        yield
    finally:
        dbt_has_ended.set()
        landing.join()


def wait_for_head_start(workspace: Workspace) -> None:
    if _lock_file(workspace).exists():
        with suppress(*_CANNOT_LOCK), FileLock(_lock_file(workspace)):
            pass


def _lock_file(workspace: Workspace) -> Path:
    return workspace.cache / "landing.lock"


def _land(workspace: Workspace, log: Callable[[str], None], stop: Event) -> None:
    # Here, so that dbt does not have to wait for these imports before it can start.
    from models_py.sources.manifest import plan_sites, write_missing

    sites = plan_sites(workspace).sites
    tables = [(name, table) for name, site in sites.items() for table in site.reader.tables]
    workspace.landing.mkdir(exist_ok=True)
    write_missing(tables, thread_count(), log, stop)
