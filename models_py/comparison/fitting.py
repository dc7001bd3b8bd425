"""Run each fit once however many results use it, and gather the predictions."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from joblib import delayed

from models_py.base.terminal import Progress
from models_py.comparison.checkpoints import Checkpoints
from models_py.comparison.fits import Application, Fit, needs
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.job import Predicted, run_job
from models_py.comparison.models import Model
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.plan import Comparison
from models_py.comparison.predictions import Key, Predictions, RepeatRisks
from models_py.comparison.sites import joined
from models_py.comparison.strategies import STRATEGIES
from models_py.comparison.task import Task
from models_py.comparison.workers import Jobs, workers_for
from models_py.learning.recipe import CAUTION, Fitted, Recipe

Pair = tuple[Fit, Application]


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
    references: Predictions
    failures: list[Failure]
    choices: list[dict]  # the features selected and the settings tuned, fit by fit
    fitted: dict[Fit, Fitted]  # kept only for analyses and the outcome
    cautions: list[str]


def cross_fit(
    task: Task,
    settings: ComparisonOptions,
    models: Mapping[str, Model],
    wanted: Sequence[tuple[str, Comparison]],
    references: Mapping[Key, Comparison],
    jobs: Jobs,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> Fitting:
    """Predict each tested row with a model that never saw its patient.

    A result that needs a failed fit is dropped whole: scored on its other folds alone, it would
    not share its test rows with the rest.
    """
    repeats = range(len(task.splits))
    results = {comparison.key(model): comparison for model, comparison in wanted}
    needed = {
        key: [list(needs(task, key.model, comparison, repeat)) for repeat in repeats]
        for key, comparison in {**results, **references}.items()
    }
    of_results = {fit for key in results for fit, _ in chain(*needed[key])}
    # The inner ones are sets that keep their order.
    applications: dict[Fit, dict[Application, None]] = defaultdict(dict)
    for by_repeat in needed.values():
        for fit, application in chain(*by_repeat):
            applications[fit][application] = None
    outcomes, fitted = _run(
        task, settings, models, applications, of_results, jobs, progress, checkpoints
    )

    predicted = {
        pair: outcome for pair, outcome in outcomes.items() if not isinstance(outcome, str)
    }
    risks = {
        key: [_risks(task, predicted, pairs) for pairs in by_repeat]
        for key, by_repeat in needed.items()
        if all(pair in predicted for pair in chain(*by_repeat))
    }
    reference_risks = {key: risks.pop(key) for key in references if key in risks}
    scores = {name: str(models[name].score) for name in settings.with_points()}
    own_thresholds = {
        key: given.threshold
        for key in risks
        if key.strategy == AS_GIVEN and (given := settings.given[key.model]).threshold is not None
    }

    failures, choices = {}, {}  # by name, so that a fit that is applied several times counts once
    cautioned: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (fit, applied), outcome in outcomes.items():
        name, step = str(fit), joined(fit.train_sites)
        if applied.strategy:
            then = f", then {applied.strategy} at {applied.test_site}"
            name, step = f"{name}{then} (fold {applied.fold}, repeat {applied.repeat})", step + then
        if isinstance(outcome, str):
            failures[name] = Failure(model=fit.model, step=step, detail=f"{name}: {outcome}")
        elif outcome.choices and fit in of_results:
            choices[name] = {"fit": name, **outcome.choices}
            if CAUTION in outcome.choices:
                cautioned[fit.model, outcome.choices[CAUTION]].add(step)
    cautions = [
        f"In one or more fits of {model} on {'; '.join(sorted(steps))}: {caution}"
        for (model, caution), steps in cautioned.items()
    ]
    is_tested_in_turn = settings.cross_fits or settings.repeats > 1
    by_fold = {key for key, comparison in results.items() if comparison.by_fold}
    return Fitting(
        predictions=Predictions(
            task=task,
            by_repeat=risks,
            scores=scores,
            cross_fitted=by_fold if is_tested_in_turn else (),
            rules=settings.threshold_rules,
            own_thresholds=own_thresholds,
        ),
        references=Predictions(task, reference_risks, scores={}),
        failures=list(failures.values()),
        choices=list(choices.values()),
        fitted=fitted,
        cautions=cautions,
    )


def _run(
    task: Task,
    settings: ComparisonOptions,
    models: Mapping[str, Model],
    applications: Mapping[Fit, Iterable[Application]],
    of_results: Container[Fit],
    jobs: Jobs,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> tuple[dict[Pair, Predicted | str], dict[Fit, Fitted]]:
    done = {fit: checkpoints.load(fit) if checkpoints else None for fit in applications}
    waiting = [fit for fit, by_application in done.items() if by_application is None]

    def recipe(fit: Fit) -> Recipe:
        """A reference only ranks, so it needs no threshold, which would take further fits."""
        whole = models[fit.model].recipe
        return whole if fit in of_results else whole.changed(threshold=None)

    calls = (
        delayed(_tagged)(
            fit,
            recipe(fit),
            _strategy_learning(fit, checkpoints),
            models[fit.model].rows(task),
            fit.rows(task),
            [application.request(task) for application in applications[fit]],
            fit in of_results and settings.needs_fitted(is_first_fold=not (fit.repeat or fit.fold)),
        )
        for fit in waiting
    )
    finished = workers_for(task, jobs).run(calls, in_order=False)
    activity = "Fitting" if len(waiting) == len(applications) else "Resuming"
    fitted = {}
    for fit, by_application, model in progress(finished, len(waiting), activity):
        done[fit] = by_application
        if model:
            fitted[fit] = model
        if checkpoints:
            checkpoints.save(fit, by_application)
    outcomes = {
        (fit, application): outcome
        for fit, by_application in done.items()
        for application, outcome in zip(applications[fit], by_application or (), strict=True)
    }
    return outcomes, fitted


def _strategy_learning(fit: Fit, checkpoints: Checkpoints | None) -> Callable[..., Any] | None:
    strategy = STRATEGIES[fit.learner] if fit.learner else None
    if strategy is None or strategy.learn is None:
        return None
    if strategy.federation:
        folder = checkpoints and checkpoints.federation(fit)
        return partial(strategy.learn, model=fit.model, folder=folder)
    return strategy.learn


def _tagged(fit: Fit, *arguments: Any) -> tuple[Fit, list[Predicted | str], Fitted | None]:
    """Jobs finish in any order, so each says which it was."""
    return fit, *run_job(*arguments)


def _risks(task: Task, predicted: Mapping[Pair, Predicted], pairs: list[Pair]) -> RepeatRisks:
    positions = np.concatenate([application.rows(task) for _, application in pairs])
    return RepeatRisks.of(positions, [predicted[pair] for pair in pairs])
