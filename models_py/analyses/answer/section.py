"""The answers as the section that opens the report, and as tables."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd

from models_py.analyses.answer import follow_up, wording
from models_py.analyses.answer.choice import Outlook
from models_py.analyses.answer.deciding import Answer
from models_py.analyses.answer.options import CANNOT_TELL, is_an_option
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
            f"{wording.site_name(answer)}: {wording.advice(answer)}",
            _advice(result, answer, sections),
        )
        for answer in answers
        if answer.option != CANNOT_TELL
    ]
    for names, group in undecided(answers):
        first = group[0]
        absent = wording.not_compared(result, first) if first.reason != "few_events" else []
        features = [
            f"{answer.site.name}: {text}"
            for answer in group
            if (text := follow_up.features_to_check(answer, sections))
        ]
        heading = f"{names}: {wording.ADVICE[CANNOT_TELL]}"
        parts.append(
            Section(heading, [" ".join([wording.REASONS[first.reason], *absent]), *features])
        )

    if not result.settings.given and (differing := follow_up.features_that_differ(sections)):
        parts.append(Section("Features to check at every hospital", [differing]))

    notes = [wording.METHOD, wording.FIRST_FOLD] if result.settings.cross_fits else [wording.METHOD]
    if others := [name for name in result.settings.strategies if not is_an_option(name)]:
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
        if answer.option == CANNOT_TELL:
            ran = () if answer.reason == "few_events" else (answer.ran, answer.failed)
            groups.setdefault((wording.REASONS[answer.reason], ran), []).append(answer)
    named = []
    for group in groups.values():
        more = [f"{len(group) - MOST_NAMED} more"] if len(group) > MOST_NAMED else []
        named.append((wording.listed([*map(wording.site_name, group[:MOST_NAMED]), *more]), group))
    return named


def _advice(result: Result, answer: Answer, sections: Mapping[str, Section]) -> list[str]:
    paragraphs = [
        [] if answer.shows_skill else [wording.NO_SKILL],
        [
            wording.what(result, answer.best[answer.option]),
            wording.REASONS[answer.reason],
            follow_up.patients_needed(result, answer, sections),
        ],
        [wording.prospects(answer.outlook, answer.outcome_rate)] if answer.outlook else [],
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
        option, versus = answer.option, answer.versus
        record: dict = {"test_site": answer.site.name, "answer": option, "versus": versus}
        if versus:
            fit = answer.best[option].fit
            record |= {"model": fit.model, "train_sites": joined(fit.train_sites)}
            if (skill := answer.test.get("skill")) and not answer.is_vetoed:
                record |= zip(GAIN_COLUMNS, estimate(skill[option] - skill[versus]), strict=True)
            if skill or answer.is_vetoed:
                record["check"] = wording.agreement(answer)
        if answer.outlook:
            record |= answer.outlook._asdict()
            record |= {"shows_skill": answer.shows_skill, "first_choice": answer.first_choice}
        record |= {
            "reason": wording.REASONS[answer.reason],
            "patients_needed": follow_up.patients_needed(result, answer, sections),
            "features": follow_up.features_to_check(answer, sections),
            "not_compared": " ".join(wording.not_compared(result, answer)),
        }
        records.append(record)
    words = ["reason", "check", "patients_needed", "features", "not_compared"]
    columns = ["test_site", "answer", *MODEL_COLUMNS, "versus", *GAIN_COLUMNS, *words]
    columns += [*Outlook._fields, "shows_skill", "first_choice"]
    return pd.DataFrame(records, columns=columns)


def _options(answers: Sequence[Answer]) -> pd.DataFrame:
    records = []
    for answer in answers:
        for rows, evidence in (("validation", answer.validation), ("test", answer.test)):
            for (metric, by_option), option in product(evidence.items(), answer.best):
                values, chosen = by_option[option], by_option[answer.first_choice]
                fit = answer.best[option].fit
                key = (answer.site.name, rows, option, fit.model, joined(fit.train_sites), metric)
                records.append((*key, *estimate(values), *estimate(values - chosen)))
    numbers = ["value", "ci_low", "ci_high", "difference", "difference_low", "difference_high"]
    columns = ["test_site", "rows", "option", *MODEL_COLUMNS, "metric", *numbers]
    return pd.DataFrame(records, columns=columns)
