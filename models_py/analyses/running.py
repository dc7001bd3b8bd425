"""Run the analyses that the settings name."""

from traceback import format_exc

from threadpoolctl import threadpool_limits

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.options import AnalysisOptions
from models_py.analyses.registry import ANALYSES
from models_py.analyses.report.blocks import Section
from models_py.base.errors import ClusterError
from models_py.comparison.fitting import Failure
from models_py.comparison.task import Task
from models_py.warehouse.store import Store

NOT_RUN = "Not run:"


def check_analyses(store: Store | None, task: Task, settings: AnalysisOptions) -> None:
    """Refuse a mistaken option before any model is fitted."""
    for name in settings.analyses:
        if check := ANALYSES[name].check:
            check(store, task, settings)


# Sums depend on the number of threads, which on products this small mostly wait for each other.
@threadpool_limits.wrap(limits=1, user_api="blas")
def analyse(bench: Bench, survives_errors: bool = True) -> dict[str, Section]:
    """Each analysis's section of the report, in the report's order."""
    sections = {}
    chosen = bench.result.settings.analyses
    in_order = dict.fromkeys([*ANALYSES.built_in_names(), *chosen])
    for name in (name for name in in_order if name in chosen):
        analysis = ANALYSES[name]
        try:
            sections[name] = analysis.run(bench)
            if not isinstance(sections[name], Section):
                raise TypeError("an analysis must return an api.Section")
        except NotApplicable as reason:
            sections[name] = Section(analysis.label, [f"{NOT_RUN} {reason}"])
        except ClusterError:  # the same command resumes, once the cluster is back
            raise
        except Exception:  # hours of fitting must not be lost to one analysis
            if not survives_errors:
                raise
            # The error may quote a patient's value, so it stays out of the report.
            note = f"The analysis {name} failed. failures.txt gives the cause."
            detail = f"Analysis {name}: {format_exc()}"
            bench.result.failures.append(Failure(model="", step=name, detail=detail))
            bench.result.left_out.append(note)
            sections[name] = Section(analysis.label, [note])
    return sections
