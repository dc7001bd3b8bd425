"""Fit a model on each sample, and score it on its draw's test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.learning_curve.samples import Samples
from models_py.comparison.bootstrap import Bootstrap
from models_py.comparison.metrics.ranking import auroc
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows


@dataclass(frozen=True)
class Curves:
    sizes: list[int]
    # By training set: a row for each size; columns are the whole sample, then the resamples.
    auroc: dict[str, np.ndarray]


def measure(bench: Bench, model: str, samples: Samples, activity: str) -> Curves | None:
    """A size at which a fit fails is left out. None if fewer than two are left."""
    rows, recipe = bench.rows(model), bench.result.models[model].recipe
    has_external = len(samples.external) > 0
    added = {"local": samples.external[:0]} | ({"pooled": samples.external} if has_external else {})
    jobs = {
        (name, size, number): (np.union1d(draw.local[size], extra), [draw.test])
        for name, extra in added.items()
        for size in samples.sizes
        for number, draw in enumerate(samples.draws)
    }
    if has_external:  # with no local patient, so one fit serves every draw
        jobs["external", 0, 0] = (samples.external, [draw.test for draw in samples.draws])
    by_job = bench.map(_risks, [(recipe, rows, *job) for job in jobs.values()], activity)
    risks: dict[tuple[str, int], list[np.ndarray]] = {}
    for (name, size, _), by_draw in zip(jobs, by_job, strict=True):
        risks.setdefault((name, size), []).extend(by_draw)
    failed = {size for (_, size), by_draw in risks.items() if len(by_draw) < len(samples.draws)}
    sizes = [size for size in samples.sizes if size not in failed]
    if len(sizes) < 2 or 0 in failed:
        return None

    scorer = _Scorer(rows.facts, samples, bench.result.settings.seed)
    curves = {name: np.array([scorer.mean(risks[name, size]) for size in sizes]) for name in added}
    if has_external:
        curves["external"] = np.tile(scorer.mean(risks["external", 0]), (len(sizes), 1))
    return Curves(sizes, curves)


def _risks(
    recipe: Recipe, rows: Rows, train: np.ndarray, tests: list[np.ndarray]
) -> list[np.ndarray]:
    try:
        # The curve chooses its own sizes, so only the limit that memory sets applies.
        fitted = recipe.fit(recipe.changed(training_rows=None).training_rows(rows, train))
        return [rows.apply(fitted.risk, test) for test in tests]
    except Exception:  # any estimator's error, most often for want of rows: the report says so
        return []


class _Scorer:
    """Resamples both the test patients and the draws, in the same way for every curve."""

    def __init__(self, facts: pd.DataFrame, samples: Samples, seed: int) -> None:
        self.tables = [facts.iloc[draw.test] for draw in samples.draws]
        tested = pd.concat(self.tables).sort_values("patient")
        self.of_patients = Bootstrap.of_patients(tested, seed)
        self.of_draws = Bootstrap(pd.RangeIndex(len(self.tables)), seed + 1)

    def mean(self, risks: list[np.ndarray]) -> np.ndarray:
        """The resampled mean AUROC over the draws, given the risks of each."""
        measures = {
            draw: auroc(self.of_patients.rows(table.assign(prediction=risk)))["auroc"]
            for draw, (table, risk) in enumerate(zip(self.tables, risks, strict=True))
        }
        by_draw = list(self.of_patients.resample(measures).values())
        return np.average(by_draw, axis=0, weights=self.of_draws.draws.T)
