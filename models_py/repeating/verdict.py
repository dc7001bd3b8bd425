"""Whether a repeated run has the earlier one's numbers, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Self

import pandas as pd

from models_py.base.files import write_text
from models_py.base.spreadsheet import to_safe_csv
from models_py.comparison.gaps import first_names
from models_py.repeating.changes import EFFECT, Change, Predictions, changes_between
from models_py.repeating.figures import (
    ROW_NAMES,
    TOLERANCE,
    Figures,
    compare_figures,
    compare_predictions,
)
from models_py.repeating.stored import METRICS, StoredRun

VERDICT, DIFFERENCES = "rerun.txt", "rerun_differences.csv"
HEADLINE = ("auroc", "auprc", "brier", "observed_expected", "calibration_slope")
MOST_FIGURES, MOST_DIFF_LINES, MOST_CHANGES = 12, 20, 15


@dataclass(frozen=True)
class Rerun:
    folder: Path  # of the new run
    is_same: bool
    differences: pd.DataFrame  # each figure that differs
    changes: list[Change]
    text: str

    @classmethod
    def of_study(cls, folder: Path, runs: Sequence[Self]) -> Self:
        differing = [run.folder.name for run in runs if not run.is_same]
        last = (
            f"The numbers differ in {len(differing)} of {len(runs)} runs: {', '.join(differing)}."
            if differing
            else "The numbers are the same in every run."
        )
        tables = {run.folder.name: run.differences for run in runs}
        return cls(
            folder=folder,
            is_same=not differing,
            differences=pd.concat(tables, names=["run"]).reset_index("run"),
            changes=list(dict.fromkeys(change for run in runs for change in run.changes)),
            text="\n\n".join(
                [*(f"{it.folder.name}\n{indent(it.text, '  ')}" for it in runs), last]
            ),
        )

    def __repr__(self) -> str:
        return self.text


def judged(before: StoredRun, now: StoredRun) -> Rerun:
    """The verdict is also written, in full, into the new run's folder."""
    figures, predictions = compare_figures(before, now), compare_predictions(before, now)
    changes = changes_between(before, now, predictions or {})
    is_same = figures.differing.empty and not figures.answers and not _moved(predictions or {})
    differences = (
        figures.differing.dropna(axis="columns", how="all")
        if len(figures.differing)
        else figures.differing
    )

    def text(is_whole: bool) -> str:
        parts = [
            _same(figures, predictions) if is_same else _different(figures, predictions),
            _not_compared(figures),
            *_causes(before, changes, is_same, is_whole),
        ]
        return "\n\n".join(filter(None, ("\n".join(lines) for lines in parts)))

    write_text(now.folder / VERDICT, f"A repeat of {before.folder}\n\n{text(is_whole=True)}\n")
    if len(differences):
        write_text(now.folder / DIFFERENCES, to_safe_csv(differences))
    return Rerun(now.folder, is_same, differences, changes, text(is_whole=False))


def _moved(predictions: Predictions) -> Predictions:
    return {
        site: it
        for site, it in predictions.items()
        if it.added or it.gone or it.relabelled or it.largest_change > TOLERANCE
    }


def _same(figures: Figures, predictions: Predictions | None) -> Iterator[str]:
    risks = "" if predictions is None else ", and every prediction,"
    yield (
        f"The numbers are the same: all {sum(figures.counts.values()):,} figures{risks} agree to "
        f"within {TOLERANCE:f}."
    )


def _different(figures: Figures, predictions: Predictions | None) -> Iterator[str]:
    table, by_file = figures.differing, figures.differing["file"].value_counts()
    yield f"The numbers differ: {len(table):,} of {sum(figures.counts.values()):,} figures."
    if METRICS in by_file:
        yield f"  In {METRICS}, {by_file[METRICS]:,} of {figures.counts[METRICS]:,} differ."
    else:
        yield f"  Those of {METRICS} are the same."
    if others := [name for name in by_file.index if name != METRICS]:
        names = f"{len(others)} other tables" if METRICS in by_file else first_names(others)
        yield f"  Figures differ in {names}."
    for site, before, now in figures.answers:
        yield f"  The answer for {site} was {before}, and is {now}."
    if predictions is not None:
        moved = {site: it for site, it in predictions.items() if it.largest_change > TOLERANCE}
        for site, it in moved.items():
            yield f"  At {site}, a patient's risk moves by up to {it.largest_change:.2g}."
        if not moved:
            yield "  Every risk that both runs have is the same."
    if len(table):
        yield f"\nThe largest changes (all are in {DIFFERENCES}):"
        yield indent(_as_text(_largest(table)), "  ")


def _largest(table: pd.DataFrame) -> pd.DataFrame:
    """The estimates of the headline metrics, if any of those differ."""
    estimates = table[(table["file"] == METRICS) & (table["column"] == "value")]
    size = table["change"].abs().fillna(float("inf"))  # a figure that is new or gone comes first
    by_size = table.loc[size.sort_values(ascending=False, kind="stable").index]
    of_each = [
        by_size[by_size.index.isin(estimates.index) & (by_size["metric"] == metric)].head(most)
        for metric, most in zip(
            HEADLINE, (MOST_FIGURES - len(HEADLINE[1:]), 1, 1, 1, 1), strict=True
        )
    ]
    if len(headline := pd.concat(of_each)):
        return headline.drop(columns=["file", "column"])
    return by_size.drop_duplicates(["file", "metric", "column"]).head(MOST_FIGURES)


def _as_text(table: pd.DataFrame) -> str:
    names = table.filter(["file", *ROW_NAMES, "column"]).astype(object).fillna("")
    numbers = {
        name: [("none" if pd.isna(it) else f"{it:{style}}") for it in table[name]]
        for name, style in (("before", ".4g"), ("now", ".4g"), ("change", "+.2g"))
    }
    return names.loc[:, (names != "").any()].assign(**numbers).to_string(index=False)


def _not_compared(figures: Figures) -> Iterator[str]:
    if figures.not_compared:
        names = first_names(figures.not_compared)
        yield f"Not compared, as the runs do not have them in one form: {names}."


def _causes(
    before: StoredRun, changes: Sequence[Change], is_same: bool, is_whole: bool
) -> Iterator[list[str]]:
    if is_same:
        if certain := [it for it in changes if before.fingerprints or it.kind != EFFECT]:
            yield ["Changed since, with no effect on them:", *_listed(certain, is_whole, 0)]
        return
    effects = [it for it in changes if it.kind == EFFECT]
    idle = [it for it in changes if it.is_idle]
    causes = [it for it in changes if it not in (*effects, *idle)]
    if causes:
        yield ["What differs:", *_listed(causes, is_whole, MOST_DIFF_LINES)]
    if effects:
        yield ["In the task:", *(f"- {it.text[0].upper()}{it.text[1:]}" for it in effects)]
    else:
        yield ["The task's rows, outcomes and features are the same at every site."]
    if idle:
        heading = "Also changed, though the rows and features that it touches are the same:"
        yield [heading, *_listed(idle, is_whole, 0)]
    if not before.fingerprints and not before.is_of_a_frame:
        yield [
            "The earlier release kept no SQL or mappings with a run, so those were not compared."
        ]
    elif not_kept := before.fingerprints.get("not_kept"):
        yield [f"The earlier folder does not have {first_names(not_kept)}."]
    if "instability" in before.record.get("analyses", ()):
        yield ["The instability analysis stops refitting by the clock, so its figures can vary."]
    if not changes:
        yield [
            "Nothing that the folder keeps has changed. That leaves an edit to the folder itself, "
            "another kind of processor, or a model of your own that is not seeded."
        ]


def _listed(changes: Sequence[Change], is_whole: bool, diff_lines: int) -> Iterator[str]:
    shown = changes if is_whole else changes[:MOST_CHANGES]
    for change in shown:
        yield f"- {change}"
        lines = change.diff.splitlines()
        kept = lines if is_whole else lines[:diff_lines]
        yield from (f"    {line}" for line in kept)
        if kept and len(kept) < len(lines):
            yield f"    The rest of this is in {VERDICT}."
    if len(shown) < len(changes):
        yield f"- {len(changes) - len(shown)} more, in {VERDICT}."
