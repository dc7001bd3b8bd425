"""From a task to all that a run holds: results, answers and analyses. Nothing is saved."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property

from threadpoolctl import threadpool_limits

from models_py.analyses.answer.deciding import decide
from models_py.analyses.answer.lines import answer_lines
from models_py.analyses.answer.section import answer_section
from models_py.analyses.bench import Bench
from models_py.analyses.hospitals.comparing import compare_hospitals
from models_py.analyses.hospitals.section import hospital_sections, spread_sentence
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.curve_tables import CurveTables
from models_py.analyses.report.quality import quality_section
from models_py.analyses.report.standard import standard_sections
from models_py.analyses.running import analyse, check_analyses, usual_sections
from models_py.analyses.site_robust import robust_section
from models_py.base.terminal import show_activity, show_progress
from models_py.comparison.cautions import most_training_rows
from models_py.comparison.checkpoints import Checkpoints
from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.comparison.provenance import data_fingerprint, run_key, versions
from models_py.comparison.result import Result, compute
from models_py.comparison.rules import RESAMPLES
from models_py.comparison.task import Task
from models_py.comparison.workers import Jobs, with_access
from models_py.evaluation.settings import Settings
from models_py.warehouse.store import Store


@dataclass(frozen=True)
class Run:
    result: Result[Settings]
    sections: Mapping[str, Section]  # the answer and the analyses
    quality: Section | None  # read with the run, since a later build may change it
    answer_lines: Sequence[str]
    hospital_lines: Sequence[str]  # how much many small hospitals differ
    record: dict  # the content of run.json
    files: Mapping[str, str]  # further texts by path: federation logs, corrected models

    @property
    def has_results(self) -> bool:
        return bool(self.result.scored or self.hospital_lines)

    @cached_property
    def curves(self) -> CurveTables:
        with threadpool_limits(1):  # sums depend on the number of threads
            return CurveTables.of(self.result)

    @cached_property
    def standard_sections(self) -> dict[str, Section]:
        """Drawn when first wanted: that takes longer than a small run's fits."""
        sections = standard_sections(self.result, self.curves)
        return sections | ({"quality": self.quality} if self.quality else {})


# Adds to a finished run, before it is written or returned.
Complete = Callable[[Run], Run] | None


def load_for_run(store: Store, settings: Settings) -> Task:
    build_models(settings)  # a missing extra is reported before a long read
    with show_activity("Reading"):
        return load_task(store, settings)


@contextmanager
def computed_run(
    task: Task, settings: Settings, store: Store | None, jobs: Jobs, complete: Complete = None
) -> Iterator[Run]:
    """Until the block has ended well, the same run resumes from these fits."""
    check_analyses(store, task, settings)
    fingerprint = data_fingerprint(task)
    checkpoints = None
    if store:
        checkpoints = Checkpoints(store.workspace.fits / run_key(task, settings, fingerprint))
    with with_access(jobs, store.workspace.cache if store else None, task, settings):
        result = compute(task, settings, jobs, show_progress, checkpoints)
        bench = Bench(result, store, jobs, show_progress)
        answers = decide(bench) if settings.answer and result.scored else []
        hospitals = compare_hospitals(bench)
        sections = hospital_sections(hospitals) | robust_section(result)
        sections |= usual_sections(bench) | analyse(bench)
    if answers:
        sections = {"answer": answer_section(result, answers, sections), **sections}
    run = Run(
        result=result,
        sections=sections,
        quality=quality_section(result, store) if store else None,
        answer_lines=list(answer_lines(answers)),
        hospital_lines=[spread_sentence(compared) for compared in hospitals],
        record=run_record(result, fingerprint),
        files=checkpoints.logs() if checkpoints else {},
    )
    yield complete(run) if complete else run
    if checkpoints:
        checkpoints.clear()


def run_record(result: Result, fingerprint: str) -> dict:
    """What is needed to repeat the run. It holds no count, so it can travel with the report."""
    return {
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        **result.settings.record(),
        "chosen_features": result.settings.features,
        "training_rows": most_training_rows(result.task, result.settings),
        "resamples": RESAMPLES,
        "sites": [
            {key: value for key, value in asdict(site).items() if key != "cohort_rows"}
            for site in result.task.sites
        ],
        "features": list(result.task.is_recorded.columns),
        "fingerprints": json.loads(result.task.builds.to_json(orient="records")),
        "variables": result.task.variables,
        "definitions": result.task.definitions,
        "data_sha256": fingerprint,
        "label_definitions": result.task.label_definitions,
        "left_out": result.left_out,
        "cautions": result.cautions,
        "choices": result.choices,
        "versions": versions(),
    }
