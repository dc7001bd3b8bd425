"""Files in the workspace's cache that last only as long as a run."""

import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock


class Scratch:
    """A file that is removed with this object or, after a kill, when the next one is made."""

    def __init__(self, parent: Path, name: str) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(parent)
        folder = Path(tempfile.mkdtemp(dir=parent))
        lock = FileLock(folder / "lock", thread_local=False)
        lock.acquire()
        self.path = folder / name
        weakref.finalize(self, _remove, folder, lock)


def remove_abandoned(parent: Path) -> None:
    # Only a folder with its file in it is certain to have been locked by its owner.
    for folder in {path.parent for path in parent.glob("*/*") if path.name != "lock"}:
        with suppress(OSError), FileLock(folder / "lock", timeout=0):
            shutil.rmtree(folder, ignore_errors=True)


def _remove(folder: Path, lock: BaseFileLock) -> None:
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
