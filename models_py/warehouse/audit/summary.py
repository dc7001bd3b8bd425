"""The look-ahead audit in words."""

import textwrap

import pyarrow as pa
import typer

from models_py.base.errors import WardhouseError
from models_py.base.terminal import print_table
from models_py.warehouse.audit.declarations import HINDSIGHT, KNOWN
from models_py.warehouse.audit.findings import ROWS, Finding, Verdict
from models_py.warehouse.audit.look_ahead import Audited
from models_py.warehouse.audit.steps import NO_ONSET, WHEN


def report_look_ahead(cohort: Audited, features: Audited) -> None:
    """Raises unless everything is proved or declared."""
    _print_findings(cohort, "step")
    _print_findings(features, "column")
    if problems := [*_problems(cohort), *_problems(features)]:
        raise WardhouseError("\n".join([*problems, *_advice(cohort, features)]))
    declared = len(_with(cohort, Verdict.DECLARED) + _with(features, Verdict.DECLARED))
    apart = f", apart from the {declared} declared above, which are not proved" if declared else ""
    typer.echo(f"\nNo look-ahead found in {features.relation} or its cohort{apart}.")


def _with(audited: Audited, verdict: Verdict) -> list[Finding]:
    return [each for each in audited.findings if each.verdict == verdict]


def _print_findings(audited: Audited, kind: str) -> None:
    typer.secho(
        f"\n{audited.relation}: {audited.predictions:,} predictions rebuilt without the future",
        bold=True,
    )
    proved = [each for each in _with(audited, Verdict.PROVED) if each.name not in (ROWS, WHEN)]
    for title, chosen in {
        "Proved the same on each": [each for each in proved if len(each.values) > 1],
        "The same, but with one value throughout, which proves little": [
            each for each in proved if len(each.values) <= 1
        ],
    }.items():
        if chosen:
            count = f"{len(chosen):,} {kind}{'s' * (len(chosen) > 1)}"
            names = _listed([each.name for each in chosen])
            typer.echo(textwrap.fill(f"{title} ({count}): {names}.", 100))
    for verdict, title, detail in (
        (Verdict.DECLARED, "Declared, not proved", "reason"),
        (Verdict.NOT_CHECKED, "Not checked", "why"),
        (Verdict.LOOKS_AHEAD, "Changed without the future and the other patients", "reads"),
    ):
        alike: dict[tuple[str, int], list[str]] = {}
        for each in _with(audited, verdict):
            alike.setdefault((each.why, each.changed), []).append(each.name)
        rows = [
            {kind: name, detail: why or None, "predictions changed": changed or None}
            for (why, changed), names in alike.items()
            for name in (names if changed else [_listed(names)])
        ]
        if rows:
            table = pa.Table.from_pylist(rows)
            empty = [name for name in table.column_names if table[name].null_count == len(table)]
            print_table(title, table.drop_columns(empty))


def _problems(audited: Audited) -> list[str]:
    phrases = {Verdict.LOOKS_AHEAD: "looks ahead in", Verdict.NOT_CHECKED: "is not checked in"}
    return [
        f"{audited.relation} {phrase}: {_listed(sorted(each.name for each in found))}."
        for verdict, phrase in phrases.items()
        if (found := _with(audited, verdict))
    ]


def _listed(names: list[str]) -> str:
    return ", ".join(name if name.isidentifier() else f"'{name}'" for name in names)


def _advice(cohort: Audited, features: Audited) -> list[str]:
    steps = [each.name for each in _with(cohort, Verdict.LOOKS_AHEAD)]
    advice = {
        f"'{ROWS}' means which rows the table has: see its filters and joins.": any(
            each.name == ROWS and each.verdict > Verdict.DECLARED
            for each in cohort.findings + features.findings
        ),
        "If an onset becomes known only after it began, give cohort() `onset_known`.": (
            NO_ONSET in steps
        ),
        "A step that is part of the outcome's definition belongs in `outcome_steps`, or in the "
        f'model\'s config: meta={{"{HINDSIGHT}": {{"the step": "the reason"}}}}.': steps,
        "If what is not checked was known at the prediction time, say so in the model's config "
        f'and run `dbt build`: meta={{"{KNOWN}": {{"its name": "the reason"}}}}.': (
            _with(cohort, Verdict.NOT_CHECKED) + _with(features, Verdict.NOT_CHECKED)
        ),
    }
    return [text for text, applies in advice.items() if applies]
