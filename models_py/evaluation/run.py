"""A whole evaluation, as the commands run it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from models_py.analyses.answer.section import answer_section
from models_py.analyses.answer.terminal import show_answers
from models_py.analyses.answer.verdicts import decide
from models_py.analyses.bench import Bench
from models_py.analyses.running import analyse, check_analyses
from models_py.analyses.site_robust import robust_section
from models_py.base.errors import WardhouseError
from models_py.base.files import writing_to
from models_py.base.run_folder import claim_folder, holds_a_run, new_folder
from models_py.base.terminal import show_activity, show_progress
from models_py.comparison.checkpoints import Checkpoints
from models_py.comparison.models import build_models
from models_py.comparison.provenance import data_fingerprint, run_key
from models_py.comparison.result import Result, compute
from models_py.comparison.task import Task, load_task
from models_py.comparison.workers import Jobs, with_access
from models_py.evaluation.outputs import write_outputs
from models_py.evaluation.settings import Settings
from models_py.evaluation.terminal import show_summary
from models_py.warehouse.store import Store


def evaluate(
    settings: Settings,
    home: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    jobs: Jobs = None,
    also_write: Callable[[Result, Path], object] | None = None,
    task: Task | None = None,
) -> Path:
    """Fit, score, write the run's folder and print a summary. Returns the report's path.

    `also_write` gets the result and a folder, for files that are to arrive with the run's own.
    `task` is for a caller that has already loaded it with these settings.
    """
    build_models(settings)  # a missing extra is reported before a long read
    store = Store(home)
    with show_activity("Reading"):
        task = task or load_task(store, settings)
        fingerprint = data_fingerprint(task)
    check_analyses(store, task, settings)
    with writing_to(Path(out or store.workspace.results)):
        if out is None:
            folder = new_folder(store.workspace.results, settings.task)
        else:
            folder = claim_folder(Path(out).expanduser().resolve(), overwrite)
    checkpoints = Checkpoints(store.workspace.fits / run_key(task, settings, fingerprint))
    try:
        with with_access(jobs, store.workspace.cache, task, settings):
            result = compute(task, settings, jobs, show_progress, checkpoints)
            bench = Bench(result, store, jobs, show_progress)
            verdicts = decide(bench) if settings.answer and result.scored else []
            sections = robust_section(result) | analyse(bench)
        if verdicts:
            sections = {"answer": answer_section(result, verdicts, sections), **sections}
    except BaseException:
        if out is None:
            with suppress(OSError):
                folder.rmdir()
        raise
    with writing_to(folder), show_activity("Writing"):
        # Another run may have finished there meanwhile. And no results never replace some.
        if holds_a_run(folder) and (not overwrite or result.metrics.empty):
            folder = new_folder(folder, settings.task)
        logs = checkpoints.logs()
        report = write_outputs(result, sections, folder, fingerprint, store, logs, also_write)
    checkpoints.clear()
    show_summary(result)
    if verdicts:
        show_answers(verdicts)
    if result.metrics.empty:
        raise WardhouseError(f"Nothing could be scored. The reasons are in {report}")
    return report
