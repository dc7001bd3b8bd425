"""The answers as the section that opens the report, and as tables."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd

from models_py.analyses.answer import follow_up, wording
from models_py.analyses.answer.deciding import Answer
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS_OF_STRATEGY
from models_py.analyses.report.blocks import Section
from models_py.comparison.bootstrap import estimate
from models_py.comparison.result import Result
from models_py.comparison.sites import joined

HEADING = "What each hospital should do"
MOST_NAMED = 12  # hospitals in one heading or line
MODEL_COLUMNS = ["model", "train_sites"]
GAIN_COLUMNS = ["skill_gain", "ci_low", "ci_high"]


def answer_section(
    result: Result, answers: Sequence[Answer], sections: Mapping[str, Section]
) -> Section:
    """`sections` are the analyses that ran."""
    parts = [
        Section(
            f"{wording.site_name(answer)}: {wording.ADVICE[answer.choice.option]}",
            _advice(result, answer, sections),
        )
        for answer in answers
        if answer.choice.option != CANNOT_TELL
    ]
    for names, group in undecided(answers):
        first = group[0]
        absent = wording.not_compared(result, first) if first.choice.reason != "few_events" else []
        features = [
            f"{answer.site.name}: {text}"
            for answer in group
            if (text := follow_up.features_to_check(answer, sections))
        ]
        heading = f"{names}: {wording.ADVICE[CANNOT_TELL]}"
        parts.append(Section(heading, [" ".join([wording.why(first), *absent]), *features]))

    if differing := follow_up.features_that_differ(sections):
        parts.append(Section("Features to check at every hospital", [differing]))

    notes = [wording.METHOD, wording.FIRST_FOLD] if result.settings.cross_fits else [wording.METHOD]
    if others := [name for name in result.settings.strategies if name not in OPTIONS_OF_STRATEGY]:
        notes.append(f"Not among the options: {wording.listed(others)}.")
    if result.task.labels_differ:
        notes.append("The outcome is defined differently between sites, which favours local data.")
    method = Section("How the answers were reached", [" ".join(notes)])
    data = {"hospitals": _hospitals(result, answers, sections), "options": _options(answers)}
    return Section(HEADING, [wording.INTRODUCTION, *parts, method], data)


def undecided(answers: Sequence[Answer]) -> list[tuple[str, list[Answer]]]:
    """Hospitals that have no answer for the same reason, under one name."""
    groups: dict[tuple, list[Answer]] = {}
    for answer in answers:
        if answer.choice.option == CANNOT_TELL:
            ran = () if answer.choice.reason == "few_events" else (answer.ran, answer.failed)
            groups.setdefault((wording.why(answer), ran), []).append(answer)
    named = []
    for group in groups.values():
        more = [f"{len(group) - MOST_NAMED} more"] if len(group) > MOST_NAMED else []
        named.append((wording.listed([*map(wording.site_name, group[:MOST_NAMED]), *more]), group))
    return named


def _advice(result: Result, answer: Answer, sections: Mapping[str, Section]) -> list[str]:
    paragraphs = [
        [
            wording.what(result, answer.best[answer.choice.option]),
            wording.why(answer),
            follow_up.patients_needed(result, answer, sections),
        ],
        [wording.check(answer)],
        [follow_up.features_to_check(answer, sections)],
        wording.not_compared(result, answer),
    ]
    return [text for sentences in paragraphs if (text := " ".join(sentences))]


def _hospitals(
    result: Result, answers: Sequence[Answer], sections: Mapping[str, Section]
) -> pd.DataFrame:
    records = []
    for answer in answers:
        option, versus = answer.choice.option, answer.versus
        record: dict = {"test_site": answer.site.name, "answer": option, "versus": versus}
        if versus:
            fit = answer.best[option].fit
            record |= {"model": fit.model, "train_sites": joined(fit.train_sites)}
            if skill := answer.test.get("skill"):
                record |= zip(GAIN_COLUMNS, estimate(skill[option] - skill[versus]), strict=True)
                record["check"] = wording.agreement(answer)
        record |= {
            "reason": wording.why(answer),
            "patients_needed": follow_up.patients_needed(result, answer, sections),
            "features": follow_up.features_to_check(answer, sections),
            "not_compared": " ".join(wording.not_compared(result, answer)),
        }
        records.append(record)
    words = ["reason", "check", "patients_needed", "features", "not_compared"]
    columns = ["test_site", "answer", *MODEL_COLUMNS, "versus", *GAIN_COLUMNS, *words]
    return pd.DataFrame(records, columns=columns)


def _options(answers: Sequence[Answer]) -> pd.DataFrame:
    records = []
    for answer in answers:
        for rows, evidence in (("validation", answer.validation), ("test", answer.test)):
            for (metric, by_option), option in product(evidence.items(), answer.best):
                values, chosen = by_option[option], by_option.get(answer.choice.option)
                fit = answer.best[option].fit
                key = (answer.site.name, rows, option, fit.model, joined(fit.train_sites), metric)
                paired = (None,) * 3 if chosen is None else estimate(values - chosen)
                records.append((*key, *estimate(values), *paired))
    numbers = ["value", "ci_low", "ci_high", "difference", "difference_low", "difference_high"]
    columns = ["test_site", "rows", "option", *MODEL_COLUMNS, "metric", *numbers]
    return pd.DataFrame(records, columns=columns)
