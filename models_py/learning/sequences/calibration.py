"""Isotonic recalibration that keeps the order of risks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

# A step with fewer rows of either outcome joins the next: its rate would be mostly chance.
FEWEST_IN_A_STEP = 10


@dataclass(frozen=True)
class Calibration:
    """Centred isotonic regression: lines through the middles of the steps, in log-odds.

    The steps themselves would tie thousands of risks, which lowers the AUROC and AUPRC.
    """

    given: np.ndarray
    observed: np.ndarray

    @classmethod
    def fit(cls, logits: np.ndarray, label: np.ndarray) -> Self:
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
            return cls(np.zeros(1), np.zeros(1))
        return cls(logit(risks / (events + others)), np.log(events / others))

    def risk(self, logits: np.ndarray) -> np.ndarray:
        # Beyond the outer steps, their correction is kept.
        return expit(logits + np.interp(logits, self.given, self.observed - self.given))
