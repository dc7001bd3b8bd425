"""One file per analysis. Each has a `LABEL`, an `ORDER` in the report and `run(bench) -> Section`.

An analysis that a run cannot support raises `NotApplicable` with the reason, and the rest go on.
One with options may define `check(store, task, settings)`, which runs before any model is fitted.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from models_py.analyses.report.blocks import Section
    from models_py.comparison.workers import Jobs
    from models_py.evaluation.settings import Settings


def analyse(
    settings: "Settings", home: str | Path | None = None, jobs: "Jobs" = 1
) -> dict[str, "Section"]:
    """Evaluate in memory, and return each of `settings.analyses` with its exact tables."""
    # Imported here, as listing the analyses for --help imports this file.
    from models_py.analyses import running
    from models_py.analyses.bench import Bench
    from models_py.base.errors import WardhouseError
    from models_py.comparison.result import compute
    from models_py.comparison.task import load_task
    from models_py.comparison.workers import with_access
    from models_py.warehouse.store import Store

    if not settings.analyses:
        raise WardhouseError('Name the analyses, as in Settings(task, analyses=["shift"]).')
    store = Store(home)
    task = load_task(store, settings)
    running.check_analyses(store, task, settings)
    with with_access(jobs, store.workspace.cache, task, settings):
        bench = Bench(compute(task, settings, jobs), store, jobs)
        return running.analyse(bench, survives_errors=False)
