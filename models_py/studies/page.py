"""The study's one page: its runs, the paper's figures beside ours, and the departures."""

from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.page import template
from models_py.base.run_folder import REPORT
from models_py.learning.models import MODELS
from models_py.studies.comparison import PaperComparison, SiteStanding, shown
from models_py.studies.findings import Findings
from models_py.studies.protocol import Study

PAGE = "study.html"
LONGEST_TABLE = 60


def render_page(
    study: Study,
    runs: Mapping[str, Findings],
    sites: Sequence[SiteStanding],
    quick: bool,
    other_task: str | None,
) -> str:
    comparison = PaperComparison(study.databases, sites, list(runs.values()))
    scored = {name: run for name, run in runs.items() if run.results}
    return template("studies", "study").render(
        study=study,
        runs=runs,
        report=REPORT,
        today=date.today(),
        quick=quick,
        other_task=other_task,
        synthetic=sorted({site for run in runs.values() for site in run.synthetic}),
        published=_published(study, comparison, "ours (quick)" if quick else "ours"),
        ours=Section("Our results", [_ours(study, name, run) for name, run in scored.items()]),
    )


def _published(study: Study, comparison: PaperComparison, ours: str) -> Section:
    blocks: list[str | Table] = []
    if study.published:
        blocks += [
            "A figure of ours stands beside a published one only if the sites that it was trained "
            "and tested at are the paper's databases, in full. Our brackets hold 95% intervals "
            "from resampling patients. Read the departures before comparing.",
            comparison.site_table(),
        ]
    for figures in study.published:
        tasks = {row.task for row in figures.full_rows()}
        blocks.append(comparison.table(figures, ours))
        blocks += [
            caution.text for caution in study.cautions if tasks.intersection(caution.tasks or ())
        ]
    for quoted in study.quoted:
        cells = pd.DataFrame(quoted.rows[1:], columns=quoted.rows[0])
        blocks.append(Table(f"{quoted.source}: {quoted.caption}", cells))
        blocks += [caution.text for caution in study.cautions if quoted.source in caution.quoted]
    return Section("The published figures", blocks)


def _ours(study: Study, name: str, run: Findings) -> Section:
    lines: dict[tuple, dict[str, str]] = {}
    for figure in run.results:
        if figure.model is None:
            continue
        spec = MODELS[figure.model]
        if figure.metric == ("points_auroc" if spec.score else "auroc"):
            marks = {"synthetic": run.synthetic, "imprecise": run.imprecise}
            tags = [tag for tag, sites in marks.items() if figure.test_site in sites]
            described = {
                "Tested at": figure.test_site + (f" ({', '.join(tags)})" if tags else ""),
                "Strategy": ", ".join(figure.strategies),
                "Trained at": " + ".join(figure.train_sites),
            }
            lines.setdefault(tuple(described.values()), described)[spec.label] = shown(figure)
    cells = pd.DataFrame(lines.values()).fillna("no result")
    caption = f"AUROC for {run.task}, with its 95% interval"
    blocks: list[str | Table] = [Table(caption, cells.head(LONGEST_TABLE))]
    if len(cells) > LONGEST_TABLE:
        blocks.append("The run's report has the other rows.")
    return Section(name, [*blocks, *study.cautions_for(run.task)])
