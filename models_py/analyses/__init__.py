"""What a result means, and the report."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from models_py.analyses.options import AnalysisOptions
    from models_py.analyses.report.blocks import Section
    from models_py.comparison.workers import Jobs


def analyse(
    settings: "AnalysisOptions", home: str | Path | None = None, jobs: "Jobs" = 1
) -> dict[str, "Section"]:
    """Evaluate in memory, and return each of `settings.analyses` with its exact tables."""
    # Imported here, as listing the analyses for --help imports this file.
    from models_py.analyses import running
    from models_py.analyses.bench import Bench
    from models_py.base.errors import WardhouseError
    from models_py.comparison.loading import load_task
    from models_py.comparison.result import compute
    from models_py.comparison.workers import with_access
    from models_py.warehouse.store import Store

    if not settings.analyses:
        raise WardhouseError('Name the analyses, as in AnalysisOptions(task, analyses=["shift"]).')
    store = Store(home)
    task = load_task(store, settings)
    running.check_analyses(store, task, settings)
    with with_access(jobs, store.workspace.cache, task, settings):
        bench = Bench(compute(task, settings, jobs), store, jobs)
        return running.analyse(bench, survives_errors=False)
