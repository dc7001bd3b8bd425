"""Each option's risks on patients of the training folds whom its model has not seen."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from models_py.analyses.answer.evidence import log_loss
from models_py.analyses.answer.options import OPTIONS, TEST_FOLD, Candidate
from models_py.analyses.bench import Bench, fit_on
from models_py.comparison.fits import Fit
from models_py.comparison.splits import hashed_folds
from models_py.comparison.task import Task
from models_py.learning.recalibration import fit_curve
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import ENOUGH_TO_VALIDATE, Rows

PARTS = 3


@dataclass
class ValidationRisks:
    """One hospital's. It is given no test row."""

    rows: np.ndarray
    part: np.ndarray  # each row's, of PARTS
    parts_used: int
    # Aligned with `rows`. A candidate that fails or is screened out is removed.
    risks: dict[Candidate, np.ndarray]
    # Also aligned with `rows`: the risks of the models that never saw the hospital's patients.
    unchanged: dict[Fit, np.ndarray] = field(default_factory=dict)
    failed: list[Candidate] = field(default_factory=list)

    @property
    def is_used(self) -> np.ndarray:
        return self.part < self.parts_used

    def best(self, task: Task, option: str, is_judged: np.ndarray) -> Candidate | None:
        facts = task.rows.iloc[self.rows[is_judged]]
        losses = {
            candidate: log_loss(facts, risk[is_judged])
            for candidate, risk in self.risks.items()
            if candidate.option == option
        }
        return min(losses, key=losses.__getitem__, default=None)


def validate(bench: Bench, wanted: Mapping[str, Sequence[Candidate]]) -> dict[str, ValidationRisks]:
    """Cross-validates within the training folds.

    The run's out-of-fold predictions would be free, but their models learnt from the test fold.
    """
    task = bench.result.task
    # A hash, not stratified parts: those would move with the test patients' labels.
    part = hashed_folds(task.rows, f"{bench.result.settings.seed}|answer", PARTS)
    validations = {site: _start(task, site, part, wanted[site]) for site in wanted}
    bench.fitted(_fits(validations.values(), is_refitted=False))  # all at once, if the run resumed
    for validation in validations.values():
        validation.unchanged = _unchanged_risks(bench, validation)
    for turn in range(PARTS):
        active = [site for site in validations if turn < validations[site].parts_used]
        fits = _fits((validations[site] for site in active), is_refitted=True)
        refitted = _refit(bench, fits, may_train=part != turn)
        for site in active:
            validation = validations[site]
            is_judged = validation.part == turn
            risks = validation.unchanged | _refitted_risks(bench, refitted, validation, is_judged)
            _record_part(bench, validation, risks, is_judged)
            if turn == 0:
                _screen(task, validation)
    return validations


def risks_of(bench: Bench, candidate: Candidate, positions: np.ndarray) -> np.ndarray:
    """Those of the run's model: looked up if it was tested on these rows, and else computed."""
    task, fit, key = bench.result.task, candidate.fit, candidate.result
    if key and np.isin(positions, task.tested_positions(key.test_site, fold=fit.fold)).all():
        first_repeat = bench.result.by_result.by_repeat[key][0]
        return first_repeat.risk[np.searchsorted(task.tested_positions(key.test_site), positions)]
    model = bench.fitted([fit])[fit].at(_site_of(task, positions))
    return bench.rows(fit.model).apply(model.risk, positions)


def _site_of(task: Task, positions: np.ndarray) -> str:
    """A pooled model is judged at the hospital's own level of risk."""
    return task.rows["site"].iloc[positions[0]]


def recalibrated(
    bench: Bench, local: np.ndarray, local_risk: np.ndarray, risk: np.ndarray
) -> np.ndarray:
    facts = bench.result.task.rows.iloc[local]
    return fit_curve(local_risk, facts, bench.result.settings.recalibration)(risk)


def _start(task: Task, site: str, part: np.ndarray, wanted: Sequence[Candidate]) -> ValidationRisks:
    """As few parts are used as hold enough patients, since each costs a round of fits."""
    rows = task.training_positions(site, fold=TEST_FOLD)
    parts_used = 1 + sum(
        task.rarer_outcome_patients(rows[part[rows] < parts]) < ENOUGH_TO_VALIDATE
        for parts in range(1, PARTS)
    )
    risks = {candidate: np.full(len(rows), np.nan) for candidate in wanted}
    return ValidationRisks(rows=rows, part=part[rows], parts_used=parts_used, risks=risks)


def _fits(validations: Iterable[ValidationRisks], is_refitted: bool) -> list[Fit]:
    left = (candidate for validation in validations for candidate in validation.risks)
    fits = (candidate.fit for candidate in left if candidate.is_refitted == is_refitted)
    return list(dict.fromkeys(fits))


def _refit(bench: Bench, fits: list[Fit], may_train: np.ndarray) -> dict[Fit, Fitted | None]:
    jobs = []
    for fit in fits:
        train, recipe = fit.rows(bench.result.task), bench.result.models[fit.model].recipe
        jobs.append((recipe, bench.rows(fit.model), train[may_train[train]]))
    return dict(zip(fits, bench.map(_fit, jobs, "Validating"), strict=True))


def _fit(recipe: Recipe, rows: Rows, train: np.ndarray) -> Fitted | None:
    try:
        return fit_on(recipe, rows, train)
    except Exception:  # any estimator's error: the answer says what it could not compare
        return None


def _unchanged_risks(bench: Bench, validation: ValidationRisks) -> dict[Fit, np.ndarray]:
    """For all of the hospital's rows, which recalibrating needs. Failed fits are left out."""
    risks = {}
    for candidate in validation.risks:
        if not candidate.is_refitted and candidate.fit not in risks:
            with suppress(Exception):  # as in `_fit`
                risks[candidate.fit] = risks_of(bench, candidate, validation.rows)
    return {fit: risk for fit, risk in risks.items() if not np.isnan(risk).any()}


def _refitted_risks(
    bench: Bench,
    models: Mapping[Fit, Fitted | None],
    validation: ValidationRisks,
    is_judged: np.ndarray,
) -> dict[Fit, np.ndarray]:
    """NaN outside the judged part, unless recalibrating needs it. Failed fits are left out."""
    to_recalibrate = {
        candidate.fit for candidate in validation.risks if candidate.option == "recalibrate"
    }
    risks = {}
    for fit in _fits([validation], is_refitted=True):
        if model := models[fit]:
            is_wanted, risk = is_judged | (fit in to_recalibrate), np.full(len(is_judged), np.nan)
            with suppress(Exception):  # as in `_fit`
                if is_wanted.any():
                    wanted = validation.rows[is_wanted]
                    at_site = model.at(_site_of(bench.result.task, wanted))
                    risk[is_wanted] = bench.rows(fit.model).apply(at_site.risk, wanted)
            if not np.isnan(risk[is_wanted]).any():
                risks[fit] = risk
    return risks


def _record_part(
    bench: Bench,
    validation: ValidationRisks,
    risks: Mapping[Fit, np.ndarray],
    is_judged: np.ndarray,
) -> None:
    for candidate in list(validation.risks):
        if (risk := risks.get(candidate.fit)) is None:
            validation.failed.append(candidate)
            del validation.risks[candidate]
            continue
        if candidate.option == "recalibrate":
            risk = recalibrated(bench, validation.rows[~is_judged], risk[~is_judged], risk)
        validation.risks[candidate][is_judged] = risk[is_judged]


def _screen(task: Task, validation: ValidationRisks) -> None:
    """To save fits, only an option's best model on the first part is fitted for the others."""
    best = {validation.best(task, option, validation.part == 0) for option in OPTIONS}
    for candidate in list(validation.risks):
        if candidate.is_refitted and candidate not in best:
            del validation.risks[candidate]
