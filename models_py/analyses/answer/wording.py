"""A hospital's answer in plain words. They leave the hospital, so they hold no count."""

from collections.abc import Iterable

import numpy as np

from models_py.analyses.answer.choice import LARGE_GAIN, MEANINGFUL_GAIN
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS, TEST_FOLD, Candidate
from models_py.analyses.answer.verdicts import FEWEST_TO_CHOOSE, Verdict
from models_py.comparison.bootstrap import estimate
from models_py.comparison.result import Result

ADVICE = {
    "adopt": "adopt the external model",
    "recalibrate": "recalibrate the external model",
    "local": "train locally",
    "pool": "pool with other hospitals",
    CANNOT_TELL: "the data cannot tell",
}
DOING = {
    "adopt": "adopting the external model",
    "recalibrate": "recalibrating the external model",
    "local": "training locally",
    "pool": "pooling",
}
STRATEGY_FOR = {"adopt": "external", "recalibrate": "external", "local": "local", "pool": "pooled"}
REASONS = {
    "unbeaten": "It is the simplest option compared, and no other was clearly better.",
    "gain": "Each simpler option was clearly worse than the best.",
    "few_events": (
        f"Fewer than {FEWEST_TO_CHOOSE} training patients had the outcome, or did not have it."
    ),
    "one_option": "Fewer than two options could be compared.",
    "not_scored": "No model could be scored here.",
    "no_skill": "No option was shown to predict better than giving every patient the same risk.",
    "imprecise": "More patients with the outcome are needed to rule out a costly choice.",
}
INTRODUCTION = (
    "Each answer was chosen on patients kept for training, and then checked on test patients who "
    "had no part in the choice. Skill judges both the ranking of patients and the level of their "
    "risks: 100 is perfect, 0 is no better than one risk for everyone, and under 0 is worse. "
    "Brackets hold 95% intervals."
)
METHOD = (
    "From simplest to hardest, the options are to adopt a model from elsewhere, recalibrate it, "
    "train locally, and pool patients with other hospitals. The answer is the simplest that no "
    f"other clearly beats by {MEANINGFUL_GAIN:g} point of skill, provided that a loss of "
    f"{LARGE_GAIN:g} points is ruled out. Whether its model is good enough for care is a clinical "
    "judgement."
)
FIRST_FOLD = (
    f"The check uses test fold {TEST_FOLD} alone, so its figures differ from those further down."
)


def listed(names: Iterable[str], joint: str = "and") -> str:
    *first, last = names
    return f"{', '.join(first)} {joint} {last}" if first else last


def site_name(verdict: Verdict) -> str:
    return verdict.site.name + (" (synthetic)" if verdict.site.is_synthetic else "")


def why(verdict: Verdict) -> str:
    reason, between = REASONS[verdict.choice.reason], verdict.choice.between
    if between and len(between) < len(verdict.best):
        return f"The choice lies between {listed(DOING[each] for each in between)}. {reason}"
    return reason


def what(result: Result, candidate: Candidate) -> str:
    sites = candidate.fit.train_sites
    trained_at = listed(sites) if len(sites) <= 4 else f"{len(sites)} sites together"
    if any(site.is_synthetic and site.name in sites for site in result.task.sites):
        trained_at += " (it learnt from synthetic patients)"
    then = ", with its risks corrected on local patients" * (candidate.option == "recalibrate")
    return f"{result.models[candidate.fit.model].label}, trained at {trained_at}{then}."


def gain(verdict: Verdict, others: Iterable[str]) -> str:
    """Paired differences on the test rows."""
    if not verdict.test:
        return "too few test patients to check it"
    skill = verdict.test["skill"]
    own = skill[verdict.choice.option]
    return "a difference in skill of " + listed(
        f"{_interval(own - skill[each], '+.1f')} against {DOING[each]}" for each in others
    )


def check(verdict: Verdict) -> str:
    if not verdict.test:
        return "Too few test patients had the outcome, or did not have it, to check this choice."
    own = {metric: each[verdict.choice.option] for metric, each in verdict.test.items()}
    others = [each for each in verdict.best if each != verdict.choice.option]
    return (
        f"{agreement(verdict)} On them, it had {gain(verdict, others)}. Its own skill was "
        f"{_interval(own['skill'], '.1f')} and its AUROC {_interval(own['auroc'], '.2f')}, with "
        f"{_interval(100 * own['observed_expected'], '.0f')} outcomes for every 100 it predicted."
    )


def agreement(verdict: Verdict) -> str:
    skill, option = verdict.test["skill"], verdict.choice.option
    gains = {other: estimate(skill[option] - skill[other]) for other in skill if other != option}
    better = [
        DOING[other]
        for other, (value, _, high) in gains.items()
        if high < 0 and value <= -MEANINGFUL_GAIN
    ]
    if better:
        return f"The test patients disagree: {listed(better)} did better, so check first."
    if estimate(skill[option])[2] < 0:  # the best of the options, but of no use
        return "The test patients disagree: it did worse than one risk for everyone."
    low = min(gains[each][1] for each in verdict.rivals)
    if low > (0 if verdict.choice.reason == "gain" else -MEANINGFUL_GAIN):
        return "The test patients bear this out."
    return "The test patients neither confirm nor contradict this."


def not_compared(result: Result, verdict: Verdict) -> list[str]:
    absent = [option for option in OPTIONS if option not in verdict.ran]
    notes = []
    if absent:
        strategies = listed(dict.fromkeys(STRATEGY_FOR[option] for option in absent), "or")
        options = listed(DOING[option] for option in absent)
        notes.append(f"Not compared, as there is no {strategies} result: {options}.")
    if failed := dict.fromkeys(
        f"{DOING[each.option]} ({result.models[each.fit.model].label})" for each in verdict.failed
    ):
        notes.append(f"Not compared, as a validation fit failed: {listed(failed)}.")
    return notes


def _interval(values: np.ndarray, form: str) -> str:
    value, low, high = estimate(values)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"
