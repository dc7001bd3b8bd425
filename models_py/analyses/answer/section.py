"""The answers as the section that opens the report, and as tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from models_py.analyses.answer import follow_up, wording
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS_OF_STRATEGY
from models_py.analyses.answer.verdicts import Verdict
from models_py.analyses.report.blocks import Section
from models_py.comparison.bootstrap import estimate
from models_py.comparison.result import Result
from models_py.comparison.sites import joined

HEADING = "What each hospital should do"
MOST_NAMED = 12  # hospitals in one heading or line
MODEL_COLUMNS = ["model", "train_sites"]
GAIN_COLUMNS = ["skill_gain", "ci_low", "ci_high"]


def answer_section(
    result: Result, verdicts: Sequence[Verdict], sections: Mapping[str, Section]
) -> Section:
    """`sections` are the analyses that ran."""
    parts = [
        Section(
            f"{wording.site_name(each)}: {wording.ADVICE[each.choice.option]}",
            _advice(result, each, sections),
        )
        for each in verdicts
        if each.choice.option != CANNOT_TELL
    ]
    for names, group in undecided(verdicts):
        first = group[0]
        absent = wording.not_compared(result, first) if first.choice.reason != "few_events" else []
        features = [
            f"{each.site.name}: {text}"
            for each in group
            if (text := follow_up.features_to_check(each, sections))
        ]
        heading = f"{names}: {wording.ADVICE[CANNOT_TELL]}"
        parts.append(Section(heading, [" ".join([wording.why(first), *absent]), *features]))

    if differing := follow_up.features_that_differ(sections):
        parts.append(Section("Features to check at every hospital", [differing]))

    notes = [wording.METHOD] + [wording.FIRST_FOLD] * result.settings.cross_fits
    if others := [name for name in result.settings.strategies if name not in OPTIONS_OF_STRATEGY]:
        notes.append(f"Not among the options: {wording.listed(others)}.")
    if result.task.labels_differ:
        notes.append("The outcome is defined differently between sites, which favours local data.")
    method = Section("How the answers were reached", [" ".join(notes)])
    data = {"hospitals": _hospitals(result, verdicts, sections), "options": _options(verdicts)}
    return Section(HEADING, [wording.INTRODUCTION, *parts, method], data)


def undecided(verdicts: Sequence[Verdict]) -> list[tuple[str, list[Verdict]]]:
    """Hospitals that have no answer for the same reason, under one name."""
    groups: dict[tuple, list[Verdict]] = {}
    for each in verdicts:
        if each.choice.option == CANNOT_TELL:
            ran = () if each.choice.reason == "few_events" else (each.ran, each.failed)
            groups.setdefault((wording.why(each), ran), []).append(each)
    named = []
    for group in groups.values():
        more = [f"{len(group) - MOST_NAMED} more"] * (len(group) > MOST_NAMED)
        named.append((wording.listed([*map(wording.site_name, group[:MOST_NAMED]), *more]), group))
    return named


def _advice(result: Result, verdict: Verdict, sections: Mapping[str, Section]) -> list[str]:
    paragraphs = [
        [
            wording.what(result, verdict.best[verdict.choice.option]),
            wording.why(verdict),
            follow_up.patients_needed(result, verdict, sections),
        ],
        [wording.check(verdict)],
        [follow_up.features_to_check(verdict, sections)],
        wording.not_compared(result, verdict),
    ]
    return [text for each in paragraphs if (text := " ".join(each))]


def _hospitals(
    result: Result, verdicts: Sequence[Verdict], sections: Mapping[str, Section]
) -> pd.DataFrame:
    records = []
    for each in verdicts:
        option, versus = each.choice.option, each.versus
        record: dict = {"test_site": each.site.name, "answer": option, "versus": versus}
        if versus:
            fit = each.best[option].fit
            record |= {"model": fit.model, "train_sites": joined(fit.train_sites)}
            if skill := each.test.get("skill"):
                record |= zip(GAIN_COLUMNS, estimate(skill[option] - skill[versus]), strict=True)
                record["check"] = wording.agreement(each)
        record |= {
            "reason": wording.why(each),
            "patients_needed": follow_up.patients_needed(result, each, sections),
            "features": follow_up.features_to_check(each, sections),
            "not_compared": " ".join(wording.not_compared(result, each)),
        }
        records.append(record)
    words = ["reason", "check", "patients_needed", "features", "not_compared"]
    columns = ["test_site", "answer", *MODEL_COLUMNS, "versus", *GAIN_COLUMNS, *words]
    return pd.DataFrame(records, columns=columns)


def _options(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    records = []
    for each in verdicts:
        for rows, evidence in (("validation", each.validation), ("test", each.test)):
            for metric, values in evidence.items():
                chosen = values.get(each.choice.option)
                for option, own in values.items():
                    fit = each.best[option].fit
                    key = (each.site.name, rows, option, fit.model, joined(fit.train_sites), metric)
                    paired = (None,) * 3 if chosen is None else estimate(own - chosen)
                    records.append((*key, *estimate(own), *paired))
    numbers = ["value", "ci_low", "ci_high", "difference", "difference_low", "difference_high"]
    columns = ["test_site", "rows", "option", *MODEL_COLUMNS, "metric", *numbers]
    return pd.DataFrame(records, columns=columns)
