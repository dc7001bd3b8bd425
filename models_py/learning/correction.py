"""A last correction of a model's risks, which keeps their order.

A bundle holds it as it is, so it is part of its format: see models_py/bundles.
"""

from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

from models_py.learning.offset_logistic import log_odds
from models_py.learning.plain import Plain, require

# A step with fewer rows of either outcome joins the next: its rate would be mostly chance.
FEWEST_IN_A_STEP = 10


class Correction(Plain):
    """Of the log-odds: a line, plus `added`, which is interpolated between the points `at`.

    Beyond the outer points, what they add is kept.
    """

    intercept: float = 0.0
    slope: float = Field(default=1.0, gt=0)
    at: list[float] = []
    added: list[float] = []

    @model_validator(mode="after")
    def _points_pair_up(self) -> Self:
        is_sound = len(self.at) == len(self.added) and self.at == sorted(self.at)
        require(is_sound, "a correction needs rising points, each with what it adds")
        return self

    def of_log_odds(self, odds: np.ndarray) -> np.ndarray:
        added = np.interp(odds, self.at, self.added) if self.at else 0
        return expit(self.intercept + self.slope * odds + added)

    def of(self, risk: np.ndarray) -> np.ndarray:
        return self.of_log_odds(log_odds(risk))


NO_CORRECTION = Correction(at=[0], added=[0])


def centred_isotonic(logits: np.ndarray, label: np.ndarray) -> Correction:
    """Lines through the middles of isotonic regression's steps, in log-odds.

    The steps themselves would tie thousands of risks, which lowers the AUROC and AUPRC.
    """
    rate = IsotonicRegression().fit_transform(logits, label)
    step = np.unique(rate.round(12), return_inverse=True)[1]
    totals = np.column_stack(
        [np.bincount(step, values) for values in (label, 1 - label, expit(logits))]
    )
    joined = [np.zeros(3)]
    for step_totals in totals:
        if joined[-1][:2].min() >= FEWEST_IN_A_STEP:
            joined.append(np.zeros(3))
        joined[-1] += step_totals
    if len(joined) > 1 and joined[-1][:2].min() < FEWEST_IN_A_STEP:
        joined[-2:] = [joined[-2] + joined[-1]]
    events, others, risks = np.transpose(joined)
    if not (events.all() and others.all()):  # one outcome says nothing of the risks
        return NO_CORRECTION
    given, observed = logit(risks / (events + others)), np.log(events / others)
    return Correction(at=given.tolist(), added=(observed - given).tolist())
