"""What a run shows in the terminal."""

from itertools import groupby

from rich.console import Console
from rich.table import Column, Table

from models_py.analyses.report.site_summary import summarise_sites
from models_py.analyses.report.tables import ResultRow, result_rows
from models_py.comparison.result import Result

LONGEST_TABLE = 30
MODELS_A_TABLE = 3  # as many as fit in 80 columns


def show_summary(result: Result) -> None:
    # Without markup, brackets in a name stay text.
    console = Console(markup=False, highlight=False, emoji=False)
    if not result.metrics.empty:
        rows, models = result_rows(result), list(result.models)
        for start in range(0, len(models), MODELS_A_TABLE):
            console.print(_auroc_table(rows, models[start : start + MODELS_A_TABLE]))
    sites = summarise_sites(result).values()
    flagged = {
        "Synthetic data": [each.site.name for each in sites if each.site.is_synthetic],
        "Imprecise (few events)": [each.site.name for each in sites if each.is_imprecise],
    }
    notes = [f"{flag}: {', '.join(names)}." for flag, names in flagged.items() if names]
    for note in result.cautions + notes + result.left_out:
        console.print(note, soft_wrap=True)


def _auroc_table(rows: list[ResultRow], models: list[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in ("AUROC (95% interval)", *models)]
    table = Table(*columns, box=None, pad_edge=False, caption_justify="left")
    for test_site, site_rows in groupby(rows[:LONGEST_TABLE], key=lambda row: row.test_site):
        table.add_row(f"At {test_site}", style="bold")
        for row in site_rows:
            table.add_row(f"  {_training(row)}", *(_cell(row, model) for model in models))
    captions = []
    if any(row.has_fold_effect(model) for row in rows for model in models):
        captions.append("† AUROC within folds: the split distorts the plain one.")
    if repeats := sorted({name for row in rows for name in row.strategies[1:]}):
        captions.append(f"Not listed where it equals another row: {', '.join(repeats)}.")
    if len(rows) > LONGEST_TABLE:
        captions.append(f"{len(rows) - LONGEST_TABLE} more rows are in the report.")
    table.caption = "\n".join(captions)
    return table


def _training(row: ResultRow) -> str:
    strategy = row.strategies[0]
    others = [name for name in row.train_sites if name != row.test_site]
    if strategy == "external":
        return f"from {others[0]}"
    takes_all = strategy in ("pooled", "federated", "federated_bagging", "federated_fedprox")
    return f"{strategy} ({others[0]})" if len(others) == 1 and not takes_all else strategy


def _cell(row: ResultRow, model: str) -> str:
    auroc = row.headline(model)
    if auroc is None:
        return "no result"
    return auroc.text(2) + ("†" if row.has_fold_effect(model) else "")
