"""A hospital's answer in plain words. They leave the hospital, so they hold no count."""

from collections.abc import Iterable

import numpy as np

from models_py.analyses.answer.choice import LARGE_GAIN, MEANINGFUL_GAIN
from models_py.analyses.answer.deciding import FEWEST_TO_CHOOSE, Answer
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS, TEST_FOLD, Candidate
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


def site_name(answer: Answer) -> str:
    return answer.site.name + (" (synthetic)" if answer.site.is_synthetic else "")


def why(answer: Answer) -> str:
    reason, between = REASONS[answer.choice.reason], answer.choice.between
    if between and len(between) < len(answer.best):
        return f"The choice lies between {listed(DOING[option] for option in between)}. {reason}"
    return reason


def what(result: Result, candidate: Candidate) -> str:
    sites = candidate.fit.train_sites
    trained_at = listed(sites) if len(sites) <= 4 else f"{len(sites)} sites together"
    if any(site.is_synthetic and site.name in sites for site in result.task.sites):
        trained_at += " (it learnt from synthetic patients)"
    text = f"{result.models[candidate.fit.model].label}, trained at {trained_at}"
    if candidate.option == "recalibrate":
        return f"{text}, with its risks corrected on local patients."
    return f"{text}."


def gain(answer: Answer, others: Iterable[str]) -> str:
    """Paired differences on the test rows."""
    if not answer.test:
        return "too few test patients to check it"
    skill = answer.test["skill"]
    chosen = skill[answer.choice.option]
    return "a difference in skill of " + listed(
        f"{_interval(chosen - skill[other], '+.1f')} against {DOING[other]}" for other in others
    )


def check(answer: Answer) -> str:
    if not answer.test:
        return "Too few test patients had the outcome, or did not have it, to check this choice."
    chosen = {metric: by_option[answer.choice.option] for metric, by_option in answer.test.items()}
    others = [other for other in answer.best if other != answer.choice.option]
    return (
        f"{agreement(answer)} On them, it had {gain(answer, others)}. Its own skill was "
        f"{_interval(chosen['skill'], '.1f')} and its AUROC {_interval(chosen['auroc'], '.2f')}, "
        f"with {_interval(100 * chosen['observed_expected'], '.0f')} outcomes for every 100 it "
        "predicted."
    )


def agreement(answer: Answer) -> str:
    skill, option = answer.test["skill"], answer.choice.option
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
    low = min(gains[rival][1] for rival in answer.rivals)
    if low > (0 if answer.choice.reason == "gain" else -MEANINGFUL_GAIN):
        return "The test patients bear this out."
    return "The test patients neither confirm nor contradict this."


def not_compared(result: Result, answer: Answer) -> list[str]:
    absent = [option for option in OPTIONS if option not in answer.ran]
    notes = []
    if absent:
        strategies = listed(dict.fromkeys(STRATEGY_FOR[option] for option in absent), "or")
        options = listed(DOING[option] for option in absent)
        notes.append(f"Not compared, as there is no {strategies} result: {options}.")
    if failed := dict.fromkeys(
        f"{DOING[candidate.option]} ({result.models[candidate.fit.model].label})"
        for candidate in answer.failed
    ):
        notes.append(f"Not compared, as a validation fit failed: {listed(failed)}.")
    return notes


def _interval(values: np.ndarray, form: str) -> str:
    value, low, high = estimate(values)
    return f"{value:{form}} ({low:{form}} to {high:{form}})"
