"""A run in a few lines, for a terminal or a notebook."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

from jinja2 import Template
from rich.console import Console
from rich.table import Column, Table

from models_py.analyses.answer.section import HEADING
from models_py.analyses.report.losses import leading_rows
from models_py.analyses.report.site_summary import summarise_sites
from models_py.analyses.report.tables import ResultRow, result_rows
from models_py.comparison.contrasts import SITE_LOSS
from models_py.comparison.given import AS_GIVEN
from models_py.evaluation.computing import Run

LONGEST_TABLE = 30
MOST_MODELS_A_TABLE = 3
CELL_LETTERS = 18
TITLE = "AUROC (95% interval)"


# Jinja escapes the names, which are the user's text.
NOTEBOOK_VIEW = Template(
    """<table><caption>AUROC (95% interval){{ caption }}</caption>
    <tr><th>At</th><th>Trained</th>{% for model in models %}<th>{{ model }}</th>{% endfor %}</tr>
    {% for row in rows %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>{% endfor %}
    </table>
    {% for heading, lines in lists.items() if lines %}<b>{{ heading }}</b>
    <ul>{% for line in lines %}<li>{{ line }}</li>{% endfor %}</ul>{% endfor %}""",
    autoescape=True,
)


def notes(run: Run) -> list[str]:
    """What a reader must know before trusting the results, and what has none."""
    sites = summarise_sites(run.result).values()
    flagged = {
        "Synthetic data": [summary.site.name for summary in sites if summary.site.is_synthetic],
        "Imprecise (few events)": [summary.site.name for summary in sites if summary.is_imprecise],
    }
    flags = [f"{flag}: {', '.join(names)}." for flag, names in flagged.items() if names]
    not_run = [f"{name}. {reason}" for name, reason in run.not_run.items()]
    return run.result.cautions + flags + run.result.left_out + not_run


def show_summary(run: Run, file: IO[str] | None = None) -> None:
    # Without markup, brackets in a name stay text.
    console = Console(file=file, markup=False, highlight=False, emoji=False, force_jupyter=False)
    if not run.result.metrics.empty:
        rows, models = result_rows(run.result), list(run.result.models)
        names = (text for row in rows for text in (f"At {row.test_site}", f"  {_training(row)}"))
        spare = console.width - max(len(TITLE), *map(len, names))
        side_by_side = min(max(spare // CELL_LETTERS, 1), MOST_MODELS_A_TABLE)
        for start in range(0, len(models), side_by_side):
            console.print(_auroc_table(rows, models[start : start + side_by_side]))
    for note in notes(run):
        console.print(note, soft_wrap=True)
    for heading, lines in _findings(run).items():
        if lines:
            console.print(heading, style="bold")
        for line in lines:
            console.print(f"  {line}", soft_wrap=True)
    for line in run.hospital_lines:
        console.print(line, soft_wrap=True)


def summary_html(run: Run) -> str:
    rows, models = result_rows(run.result), list(run.result.models)
    return NOTEBOOK_VIEW.render(
        caption="".join(f". {line.rstrip('.')}" for line in _captions(rows)),
        models=models,
        rows=_lines(rows, models),
        lists={**_findings(run), "Before you trust these": notes(run)},
    )


def _findings(run: Run) -> dict[str, list[str]]:
    findings = {HEADING: run.answer_lines}
    if (causes := run.sections.get("causes")) and "hospitals" in causes.data:
        by_site = causes.data["hospitals"][["test_site", "cause"]].to_numpy()
        findings[causes.heading] = [f"{site}: {cause}" for site, cause in by_site]
    return findings


def _auroc_table(rows: list[ResultRow], models: list[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in (TITLE, *models)]
    table = Table(*columns, box=None, pad_edge=False, caption_justify="left")
    for test_site, site_lines in groupby(_lines(rows, models), key=lambda line: line[0]):
        table.add_row(f"At {test_site}", style="bold")
        for _, training, *cells in site_lines:
            table.add_row(f"  {training}", *cells)
    table.caption = "\n".join(_captions(rows))
    return table


def _listed_rows(rows: list[ResultRow]) -> list[ResultRow]:
    """Of many, single sources go first, and then whole sites."""
    if len(rows) > LONGEST_TABLE and any("leave_one_out" in row.strategies for row in rows):
        rows = [row for row in rows if row.strategies != ["external"]]
    sites = {row.test_site for row in rows[:LONGEST_TABLE]}
    return [row for row in rows if row.test_site in sites]


def _lines(rows: list[ResultRow], models: list[str]) -> Iterator[list[str]]:
    """The test site, the training and a cell for each model."""
    leading = leading_rows(rows)
    for row in _listed_rows(rows):
        yield [row.test_site, _training(row), *(_cell(row, model, "auroc") for model in models)]
        if row.strategies == [AS_GIVEN] and row.models_with(["observed_expected"]):
            ratios = (_cell(row, model, "observed_expected") for model in models)
            yield [row.test_site, "  observed/expected", *ratios]
        if row in leading:
            # On two lines, as with its signs it is wider than a column.
            losses = (_cell(row, model, SITE_LOSS).replace(" (", "\n(") for model in models)
            yield [row.test_site, "  lost to the site", *losses]


def _captions(rows: list[ResultRow]) -> list[str]:
    captions = []
    if leading_rows(rows):
        captions.append("Lost to the site: against a local model of as many patients.")
    if repeats := sorted({name for row in rows for name in row.strategies[1:]}):
        captions.append(f"Not listed where it equals another row: {', '.join(repeats)}.")
    if unlisted := len(rows) - len(_listed_rows(rows)):
        captions.append(f"{unlisted} more rows are in the report.")
    return captions


def _training(row: ResultRow) -> str:
    strategy = row.strategies[0]
    if strategy == AS_GIVEN:
        return "as given"
    others = [name for name in row.train_sites if name != row.test_site]
    if strategy == "external":
        return f"from {others[0]}"
    takes_all = strategy in ("pooled", "federated", "federated_bagging", "federated_fedprox")
    return f"{strategy} ({others[0]})" if len(others) == 1 and not takes_all else strategy


def _cell(row: ResultRow, model: str, metric: str) -> str:
    if estimate := row.estimate(model, metric):
        return estimate.text(2)
    return "no result" if model in row.models and metric != "observed_expected" else ""
