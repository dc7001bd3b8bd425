"""DeLong's variance of AUROC, with Obuchowski's (1997) extension to several rows a patient."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import norm

Z_95 = norm.ppf(0.975)


@dataclass(frozen=True)
class Placements:
    pulls: np.ndarray
    # How many patients have such a row.
    with_event: int
    without_event: int
    means: int = 1  # that the pulls were centred on: each fold's costs a degree of freedom

    def __sub__(self, other: "Placements") -> "Placements":
        """Those of a difference in AUROC on the same rows."""
        return replace(self, pulls=self.pulls - other.pulls)

    def standard_error(self) -> float:
        events, non_events = self.pulls
        terms = (
            (self.with_event, events @ events),
            (self.without_event, non_events @ non_events),
            (len(events), 2 * events @ non_events),
        )
        variance = sum(count / max(count - self.means, 1) * term for count, term in terms)
        return float(np.sqrt(max(variance, 0)))


def pulls(
    label: np.ndarray, risk: np.ndarray, weight: np.ndarray, patient: np.ndarray, patients: int
) -> np.ndarray:
    """Each patient's (column) pull on AUROC, through their events and their non-events (rows).

    These are linear: the pulls on a mean or a difference of AUROCs are their mean or difference.
    """
    level = np.unique(risk, return_inverse=True)[1]
    by_side = []
    for side, sign in ((label, 1), (~label, -1)):
        others = np.bincount(level, weights=weight * ~side) / weight[~side].sum()
        outranked = (np.cumsum(others) - others / 2)[level[side]]
        share = weight[side] / weight[side].sum()
        pull = sign * share * (outranked - share @ outranked)
        by_side.append(np.bincount(patient[side], weights=pull, minlength=patients))
    return np.stack(by_side)


def interval(auroc: float, error: float) -> tuple[float, float]:
    return max(auroc - Z_95 * error, 0), min(auroc + Z_95 * error, 1)


def p_value(difference: float, error: float) -> float:
    """Two-sided. Undefined where the difference does not vary, as between a model and itself."""
    return float(2 * norm.sf(abs(difference) / error)) if error > 1e-12 else np.nan
