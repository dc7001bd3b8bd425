"""`api.rerun`, which `wardhouse rerun` calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import writing_to
from models_py.base.run_folder import holds_a_run
from models_py.base.terminal import show_activity
from models_py.comparison.workers import Jobs
from models_py.evaluation.computing import computed_run
from models_py.evaluation.outputs import write_outputs
from models_py.evaluation.run import folder_for
from models_py.repeating.preparing import Supplied, prepared
from models_py.repeating.stored import StoredRun, runs_in
from models_py.repeating.verdict import Rerun, judged
from models_py.studies.tasks import build_tasks
from models_py.validation.sources import sources_of
from models_py.warehouse.store import Store


def rerun(
    run: str | Path,
    frame: pd.DataFrame | None = None,
    *,
    estimators: Mapping[str, Any] | None = None,
    risks: Any = None,
    column: Any = None,
    equation: Any = None,
    model: Any = None,
    reading: Mapping[str, Any] | None = None,
    exact: bool = False,
    home: str | Path | None = None,
    out: str | Path | None = None,
    jobs: Jobs = None,
) -> Rerun:
    """Repeat a run on the data as they are now, and say what differs if the numbers do.

    Parameters
    ----------
    run
        The folder of a run or of a study. It is only read.
    frame, estimators
        The data frame, and your own classifiers by name, if the run had them.
    risks, column, equation, model
        As in `validate`, for a given model that was an object, or whose file has moved.
    reading
        Options of `validate` such as `score_hours`, if the folder does not have them.
    exact
        Also write a private copy of the report, with nothing withheld.
    home, jobs
        As in `evaluate`.
    out
        Where to write the new run. By default a new folder in `results/`.

    Returns
    -------
    The verdict, which prints as the command's. It has `is_same`, the figures that differ as the
    data frame `differences`, the `changes` that may be the cause, and the new run's `folder`.

    Examples
    --------
    >>> _ = api.evaluate(patients, ["logistic"], ["external"], answer=False).save("results/then")
    >>> api.rerun("results/then", patients).is_same
    True
    """
    folder, store = Path(run).expanduser().resolve(), Store(home)
    folder = folder.parent if folder.is_file() else folder
    runs = runs_in(folder)
    if frame is not None and not isinstance(frame, pd.DataFrame):
        raise WardhouseError(f"`frame` is a pandas data frame, not a {type(frame).__name__}.")
    sources = sources_of(risks=risks, column=column, equation=equation, model=model)
    supplied = Supplied(frame, estimators or {}, sources, reading or {}, exact)
    is_study = runs[0].folder != folder
    if out is not None:
        _require_free(Path(out).expanduser().resolve(), folder, runs if is_study else [])
    build_tasks(store.workspace, [it.record["task"] for it in runs])
    with folder_for(store, f"{folder.name}_again", out, overwrite=False) as target:
        if not is_study:
            return _repeated(runs[0], supplied, store, target, jobs)
        verdicts = [_repeated(it, supplied, store, target / it.folder.name, jobs) for it in runs]
        return Rerun.of_study(target, verdicts)


def _require_free(out: Path, earlier: Path, of_study: list[StoredRun]) -> None:
    if out.is_relative_to(earlier):
        raise WardhouseError(f"{earlier} stays as it is. Choose an {argument('out')} outside it.")
    for folder in (out, *(out / run.folder.name for run in of_study)):
        if holds_a_run(folder):
            raise WardhouseError(f"{folder} holds a run. Choose another {argument('out')}.")


def _repeated(
    earlier: StoredRun, supplied: Supplied, store: Store, folder: Path, jobs: Jobs
) -> Rerun:
    it = prepared(earlier, supplied, store)
    with (
        computed_run(it.task, it.settings, it.store, jobs, it.complete) as run,
        writing_to(folder),
        show_activity("Writing"),
    ):
        if holds_a_run(folder):
            raise WardhouseError(f"Another run has been written to {folder} meanwhile.")
        write_outputs(run, folder)
    return judged(earlier, StoredRun(folder))
