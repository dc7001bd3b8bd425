"""Patients' data must not linger in the cache."""

import shutil

from models_py.base.build_settings import spill_folder
from models_py.base.scratch import remove_abandoned
from models_py.base.workspace import Workspace


def remove_leftovers(workspace: Workspace) -> None:
    """Of killed programs. For a build, whose lock on the warehouse shows that none still runs."""
    spilled = spill_folder(workspace).glob("*")
    for path in [*workspace.landing.glob("*.part"), *spilled, workspace.shards]:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    for parent in {lock.parents[1] for lock in workspace.cache.glob("*/*/lock")}:
        remove_abandoned(parent)


def forget_interrupted_runs(workspace: Workspace) -> None:
    """When a site is removed: their saved predictions and models may be of its patients."""
    for folder in (workspace.fits, workspace.federations):
        shutil.rmtree(folder, ignore_errors=True)
