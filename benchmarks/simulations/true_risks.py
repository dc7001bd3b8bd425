"""Is `calibration_error` 0 for true risks, and the true gap for risks that are too high?"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline

from simulations import Cell, evaluate
from simulations.worlds import BENT, HOURLY, World


class GivenRisk(ClassifierMixin, BaseEstimator):
    """Its one input is the risk."""

    def fit(self, features: pd.DataFrame, label: np.ndarray) -> "GivenRisk":
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, features: pd.DataFrame) -> np.ndarray:
        risk = np.asarray(features)[:, 0]
        return np.column_stack([1 - risk, risk])


def error(world: World, events: int, shift: float, generator: np.random.Generator) -> dict:
    rows = world.with_truth("here", world.patients_for(events), generator)
    rows["given"] = expit(logit(rows["true_risk"]) + shift)
    models = {"given": make_pipeline(GivenRisk())}  # a pipeline gets its input unscaled
    metrics = evaluate(rows, models=models, strategies=["local"], features=["given"]).metrics
    return {
        "calibration_error": metrics.set_index("metric")["value"]["calibration_error"],
        "true gap": (rows["given"] - rows["true_risk"]).mean(),
    }


CELLS = [
    Cell(
        f"{world.name}, {events} events, shift {shift}", partial(error, world, events, shift), runs
    )
    for world, events, shift, runs in [
        (BENT, 30, 0, 100),
        (HOURLY, 100, 0, 40),
        (BENT, 100, 0.7, 30),
    ]
]
