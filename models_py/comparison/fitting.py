"""Run each fit once however many results use it, and gather the predictions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import delayed

from models_py.base.registry import STRATEGIES
from models_py.base.terminal import Progress
from models_py.comparison.checkpoints import Checkpoints
from models_py.comparison.fits import Fit, Use, needs
from models_py.comparison.job import Answer, run_job
from models_py.comparison.models import Model
from models_py.comparison.plan import Comparison
from models_py.comparison.predictions import Key, Predictions, Risks
from models_py.comparison.sites import joined
from models_py.comparison.task import Task
from models_py.comparison.workers import Jobs, workers_for
from models_py.learning.recipe import CAUTION, Fitted

Answers = dict[tuple[Fit, Use], Answer | str]


@dataclass(frozen=True)
class Failure:
    model: str
    # What failed, in words that are safe to share.
    step: str
    # A library's message may quote a patient's value, so it stays out of the report.
    detail: str


@dataclass(frozen=True)
class Fitting:
    predictions: Predictions
    failures: list[Failure]
    choices: list[dict]  # the features selected and the settings tuned, fit by fit
    fitted: dict[Fit, Fitted]  # kept only for analyses and the answer
    cautions: list[str]


def cross_fit(
    task: Task,
    models: Mapping[str, Model],
    wanted: Sequence[tuple[str, Comparison]],
    jobs: Jobs,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> Fitting:
    """Predict each tested row with a model that never saw its patient.

    A result that needs a failed fit is dropped whole: scored on its other folds alone, it would
    not share its test rows with the rest.
    """
    repeats = range(len(task.splits))
    needed = {each: [list(needs(task, *each, repeat)) for repeat in repeats] for each in wanted}
    uses: dict[Fit, dict[Use, None]] = defaultdict(dict)
    for by_repeat in needed.values():
        for pairs in by_repeat:
            for fit, use in pairs:
                uses[fit][use] = None
    answers, fitted = _run(task, models, uses, jobs, progress, checkpoints)

    risks = {}
    for (model, each), by_repeat in needed.items():
        if all(isinstance(answers[pair], Answer) for pairs in by_repeat for pair in pairs):
            key = Key(model, each.strategy, joined(each.train_sites), each.test_site)
            risks[key] = [_risks(task, answers, pairs) for pairs in by_repeat]
    scores = {name: score for name, *_ in risks if (score := models[name].score)}

    failures, choices = {}, {}
    cautioned: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (fit, use), answer in answers.items():
        then = f", then {use.strategy} at {use.test_site}" if use.strategy else ""
        name = f"{fit}{then}" + (f" (fold {use.fold}, repeat {use.repeat})" if then else "")
        if isinstance(answer, str):
            failures[name] = Failure(fit.model, joined(fit.train_sites) + then, f"{name}: {answer}")
        elif answer.choices:
            choices[name] = {"fit": name, **answer.choices}
            if CAUTION in answer.choices:
                cautioned[fit.model, answer.choices[CAUTION]].add(joined(fit.train_sites) + then)
    cautions = [
        f"In one or more fits of {model} on {'; '.join(sorted(sites))}: {caution}"
        for (model, caution), sites in cautioned.items()
    ]
    predictions = Predictions(task, risks, scores)
    return Fitting(predictions, list(failures.values()), list(choices.values()), fitted, cautions)


def _run(
    task: Task,
    models: Mapping[str, Model],
    uses: Mapping[Fit, Iterable[Use]],
    jobs: Jobs,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> tuple[Answers, dict[Fit, Fitted]]:
    done = {fit: checkpoints.load(fit) if checkpoints else None for fit in uses}
    waiting = [fit for fit, found in done.items() if found is None]
    calls = (
        delayed(_tagged)(
            fit,
            models[fit.model].recipe,
            fit.learner,
            models[fit.model].rows(task),
            fit.rows(task),
            [use.request(task, fit) for use in uses[fit]],
            **_context(fit, checkpoints),
        )
        for fit in waiting
    )
    finished = workers_for(task, jobs).run(calls, in_order=False)
    activity = "Fitting" if len(waiting) == len(uses) else "Resuming"
    fitted = {}
    for fit, found, model in progress(finished, len(waiting), activity):
        done[fit] = found
        # The answer needs only the first fold's models.
        if model and (models[fit.model].recipe.settings.analyses or not (fit.repeat or fit.fold)):
            fitted[fit] = model
        if checkpoints:
            checkpoints.save(fit, found)
    answers = {
        (fit, use): answer
        for fit, found in done.items()
        for use, answer in zip(uses[fit], found or (), strict=True)
    }
    return answers, fitted


def _context(fit: Fit, checkpoints: Checkpoints | None) -> dict:
    """What a federation needs besides its rows."""
    if not (fit.learner and hasattr(STRATEGIES[fit.learner], "FEDERATION")):
        return {}
    return {"model": fit.model, "folder": checkpoints and checkpoints.federation(fit)}


def _tagged(
    fit: Fit, *arguments: Any, **context: Any
) -> tuple[Fit, list[Answer | str], Fitted | None]:
    return fit, *run_job(*arguments, **context)


def _risks(task: Task, answers: Answers, pairs: list[tuple[Fit, Use]]) -> Risks:
    found = [answer for pair in pairs if isinstance(answer := answers[pair], Answer)]
    return Risks.of(np.concatenate([use.rows(task) for _, use in pairs]), found)
