"""A whole evaluation, as the commands run it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from models_py.base.errors import WardhouseError
from models_py.base.files import writing_to
from models_py.base.run_folder import claim_folder, holds_a_run, new_folder
from models_py.base.terminal import show_activity
from models_py.comparison.task import Task
from models_py.comparison.workers import Jobs
from models_py.evaluation.computing import Complete, computed_run, load_for_run
from models_py.evaluation.outputs import AlsoWrite, write_outputs
from models_py.evaluation.settings import Settings
from models_py.evaluation.summary import show_summary
from models_py.warehouse.store import Store


def evaluate(
    settings: Settings,
    home: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    jobs: Jobs = None,
    also_write: AlsoWrite | None = None,
    task: Task | None = None,
    complete: Complete = None,
) -> Path:
    """Fit, score, write the run's folder and print a summary. Returns the report's path.

    `also_write` gets the result and a folder, for files that are to arrive with the run's own.
    `task` is for a caller that has already loaded it with these settings.
    """
    store = Store(home)
    task = task or load_for_run(store, settings)
    with (
        folder_for(store, settings.task, out, overwrite) as folder,
        computed_run(task, settings, store, jobs, complete) as run,
        writing_to(folder),
        show_activity("Writing"),
    ):
        # Another run may have finished there meanwhile. And no results never replace some.
        is_taken = holds_a_run(folder) and not (overwrite and run.has_results)
        target = new_folder(folder, settings.task) if is_taken else folder
        report = write_outputs(run, target, also_write)
    show_summary(run)
    if not run.has_results:
        raise WardhouseError(f"Nothing could be scored. The reasons are in {report}")
    return report


@contextmanager
def folder_for(store: Store, task: str, out: str | Path | None, overwrite: bool) -> Iterator[Path]:
    """Claimed before the fits. One that we named is removed again if it stays empty."""
    with writing_to(Path(out or store.workspace.results)):
        if out is None:
            folder = new_folder(store.workspace.results, task)
        else:
            folder = claim_folder(Path(out).expanduser().resolve(), overwrite)
    try:
        yield folder
    except BaseException:
        if out is None:
            with suppress(OSError):
                folder.rmdir()
        raise
