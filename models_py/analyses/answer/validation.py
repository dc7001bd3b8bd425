"""Each option's risks on patients of the training folds whom its model has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models_py.analyses.answer.evidence import log_loss
from models_py.analyses.answer.options import OPTIONS, TEST_FOLD, Candidate
from models_py.analyses.bench import Bench
from models_py.comparison.fits import Fit
from models_py.comparison.splits import hashed_folds
from models_py.comparison.task import Task
from models_py.learning.recalibration import fit_curve
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import ENOUGH_TO_VALIDATE, Rows, rarer_outcome_patients

PARTS = 3


@dataclass
class Validation:
    """One hospital's. It is given no test row."""

    rows: np.ndarray
    part: np.ndarray
    parts_used: int
    # Aligned with `rows`. A candidate that fails or is screened out is removed.
    risks: dict[Candidate, np.ndarray]
    failed: list[Candidate] = field(default_factory=list)

    @property
    def is_used(self) -> np.ndarray:
        return self.part < self.parts_used

    def best(self, task: Task, option: str, is_judged: np.ndarray) -> Candidate | None:
        facts = task.rows.iloc[self.rows[is_judged]]
        own = [each for each in self.risks if each.option == option]
        return min(own, key=lambda each: log_loss(facts, self.risks[each][is_judged]), default=None)


def training_rows(task: Task, site: str) -> np.ndarray:
    return Fit("", (site,), 0, TEST_FOLD).rows(task)


def validate(bench: Bench, wanted: Mapping[str, Sequence[Candidate]]) -> dict[str, Validation]:
    """Cross-validates within the training folds.

    The run's out-of-fold predictions would be free, but their models learnt from the test fold.
    """
    task = bench.result.task
    # A hash, not stratified parts: those would move with the test patients' labels.
    part = hashed_folds(task.rows, f"{bench.result.settings.seed}|answer", PARTS)
    found = {site: _start(task, site, part, wanted[site]) for site in wanted}
    unchanged = bench.fitted(c.fit for own in wanted.values() for c in own if not c.is_refitted)
    known: dict[tuple[str, Fit], np.ndarray] = {}
    for turn in range(PARTS):
        active = {site: each for site, each in found.items() if turn < each.parts_used}
        fits = dict.fromkeys(c.fit for v in active.values() for c in v.risks if c.is_refitted)
        jobs = [
            (bench.result.models[fit.model].recipe, bench.rows(fit.model), rows[part[rows] != turn])
            for fit, rows in ((fit, fit.rows(task)) for fit in fits)
        ]
        refitted = dict(zip(fits, bench.map(_fit, jobs, "Validating"), strict=True))
        known = {key: risk for key, risk in known.items() if key[1] not in refitted}
        for site, each in active.items():
            is_judged = each.part == turn
            for candidate in list(each.risks):
                fit = candidate.fit
                model = (refitted if candidate.is_refitted else unchanged)[fit]
                if model and (site, fit) not in known:
                    known[site, fit] = _risk(model, bench.rows(fit.model), each.rows)
                if not model or np.isnan(risk := known[site, fit]).any():
                    each.failed.append(candidate)
                    del each.risks[candidate]
                    continue
                if candidate.option == "recalibrate":
                    risk = recalibrated(bench, each.rows[~is_judged], risk[~is_judged], risk)
                each.risks[candidate][is_judged] = risk[is_judged]
            if turn == 0:
                _screen(task, each)
    return found


def recalibrated(
    bench: Bench, local: np.ndarray, local_risk: np.ndarray, risk: np.ndarray
) -> np.ndarray:
    facts = bench.result.task.rows.iloc[local]
    return fit_curve(local_risk, facts, bench.result.settings.recalibration)(risk)


def _start(task: Task, site: str, part: np.ndarray, wanted: Sequence[Candidate]) -> Validation:
    rows = training_rows(task, site)
    facts = task.rows[["label", "patient"]].iloc[rows]
    short = sum(
        rarer_outcome_patients(facts[part[rows] < used]) < ENOUGH_TO_VALIDATE
        for used in range(1, PARTS)
    )
    return Validation(rows, part[rows], 1 + short, {c: np.full(len(rows), np.nan) for c in wanted})


def _screen(task: Task, validation: Validation) -> None:
    """To save fits, only an option's best model on the first part is fitted for the others."""
    best = {validation.best(task, option, validation.part == 0) for option in OPTIONS}
    validation.risks = {
        each: risk
        for each, risk in validation.risks.items()
        if each in best or not each.is_refitted
    }


def _fit(recipe: Recipe, rows: Rows, train: np.ndarray) -> Fitted | None:
    try:
        return recipe.fit(recipe.training_rows(rows, train))
    except Exception:  # any estimator's error: the answer says what it could not compare
        return None


def _risk(model: Fitted, rows: Rows, chosen: np.ndarray) -> np.ndarray:
    try:
        return rows.apply(model.risk, chosen)
    except Exception:  # as above
        return np.array([np.nan])
