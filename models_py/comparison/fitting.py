"""Run each fit once however many results use it, and gather the predictions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import delayed

from models_py.base.terminal import Progress
from models_py.comparison.checkpoints import Checkpoints
from models_py.comparison.fits import Fit, Use, needs
from models_py.comparison.job import Answer, run_job
from models_py.comparison.models import Model
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.plan import Comparison
from models_py.comparison.predictions import Key, Predictions, Risks
from models_py.comparison.sites import joined
from models_py.comparison.strategies import STRATEGIES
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
    settings: ComparisonOptions,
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
    answers, fitted = _run(task, settings, models, uses, jobs, progress, checkpoints)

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
    settings: ComparisonOptions,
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
            _own_learning(fit, checkpoints),
            models[fit.model].rows(task),
            fit.rows(task),
            [use.request(task, fit) for use in uses[fit]],
            settings.needs_fitted(is_first_fold=not (fit.repeat or fit.fold)),
        )
        for fit in waiting
    )
    finished = workers_for(task, jobs).run(calls, in_order=False)
    activity = "Fitting" if len(waiting) == len(uses) else "Resuming"
    fitted = {}
    for fit, found, model in progress(finished, len(waiting), activity):
        done[fit] = found
        if model:
            fitted[fit] = model
        if checkpoints:
            checkpoints.save(fit, found)
    answers = {
        (fit, use): answer
        for fit, found in done.items()
        for use, answer in zip(uses[fit], found or (), strict=True)
    }
    return answers, fitted


def _own_learning(fit: Fit, checkpoints: Checkpoints | None) -> Callable[..., Any] | None:
    strategy = STRATEGIES[fit.learner] if fit.learner else None
    if strategy is None or strategy.learn is None:
        return None
    if strategy.federation:
        folder = checkpoints and checkpoints.federation(fit)
        return partial(strategy.learn, model=fit.model, folder=folder)
    return strategy.learn


def _tagged(fit: Fit, *arguments: Any) -> tuple[Fit, list[Answer | str], Fitted | None]:
    return fit, *run_job(*arguments)


def _risks(task: Task, answers: Answers, pairs: list[tuple[Fit, Use]]) -> Risks:
    found = [answer for pair in pairs if isinstance(answer := answers[pair], Answer)]
    return Risks.of(np.concatenate([use.rows(task) for _, use in pairs]), found)
