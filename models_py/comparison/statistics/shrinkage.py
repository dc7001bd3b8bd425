"""Observed over expected outcomes at many hospitals: funnel tests, and shrunken ratios.

A row's log-odds are those of its risk plus its hospital's effect. Effects are normal, with a mean
and a spread that are estimated from all hospitals, and whose uncertainty is carried along.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, gammainc, gammaincc, ndtr
from scipy.stats import chi2

from models_py.learning.offset_logistic import log_odds

EFFECT_STEP = 0.01
EFFECTS = np.arange(-5, 5, EFFECT_STEP)  # the values that a hospital's effect may take
ODDS_STEP = 0.02  # rows are tallied by their log-odds, so that their number costs nothing
WIDEST_SPREAD = 3.0
MEANS, SPREADS, ZOOMS = 17, 33, 3  # the size of the grid, and how often it is drawn
NEGLIGIBLE = 10  # a log-likelihood this far under the highest
LOW_MIDDLE_HIGH = (0.025, 0.5, 0.975)


@dataclass(frozen=True)
class Shrunken:
    ratios: np.ndarray  # a row for each hospital: LOW_MIDDLE_HIGH
    further: np.ndarray  # the same for a further hospital with all these patients' risks
    spread: tuple[float, float, float]  # the effects' standard deviation, and its interval


def count_inflation(rows: pd.DataFrame) -> float:
    """How much a patient's several rows, and weights, add to the variance of a count.

    `rows` have `hospital` (0, 1, 2, ...), `patient`, `label`, `risk` and `weight`.
    """
    weight, risk = rows["weight"], rows["risk"]
    residual = rows["label"] - risk
    by_patient = (weight * residual).groupby([rows["hospital"], rows["patient"]]).sum()
    # 1 without weights. Far less where all cases were kept, each with a small weight.
    if_independent = (weight * residual) @ (weight * residual) / (weight @ residual**2)
    return float(max(by_patient @ by_patient / (weight @ (risk * (1 - risk))), if_independent))


def funnel_p_value(ratio: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Two-sided, of observed/expected where the true ratio is 1.

    `precision` is one over the ratio's variance. The tails are those of a Poisson count with that
    mean, since normal limits flag far too many small hospitals for one or two events.
    """
    count = ratio * precision
    at_least, at_most = gammainc(count, precision), gammaincc(count + 1, precision)
    return np.minimum(2 * np.minimum(at_least, at_most), 1)


def shrink(rows: pd.DataFrame) -> Shrunken:
    """`rows` are as for `count_inflation`."""
    steps = (log_odds(rows["risk"].to_numpy()) / ODDS_STEP).round()
    tally = rows["weight"].groupby([rows["hospital"], steps]).sum().unstack(fill_value=0)
    row_odds = ODDS_STEP * tally.columns.to_numpy()
    weights, odds = tally.to_numpy(), row_odds[:, None] + EFFECTS
    observed = (rows["weight"] * rows["label"]).groupby(rows["hospital"]).sum().to_numpy()

    # From here on, a row is a hospital and a column is one of EFFECTS.
    log_likelihood = np.outer(observed, EFFECTS) - weights @ np.logaddexp(0, odds)
    log_likelihood /= count_inflation(rows)
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    grid = _fitted_grid(likelihood)
    posterior = likelihood * ((grid.belief / grid.evidence) @ grid.priors)

    outcomes, expected = weights @ expit(odds), weights @ expit(row_odds)
    ratios = map(_quantiles, outcomes / expected[:, None], posterior)
    further = _quantiles(outcomes.sum(axis=0) / expected.sum(), grid.belief @ grid.priors)
    return Shrunken(ratios=np.array(list(ratios)), further=further, spread=grid.spread())


class _Grid:
    """Pairs of the effects' mean and spread, and how well each explains the hospitals."""

    def __init__(self, likelihood: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> None:
        self.means, self.spreads = means, spreads
        edges = np.r_[-np.inf, EFFECTS[1:] - EFFECT_STEP / 2, np.inf]
        scale = np.maximum(spreads, EFFECT_STEP / 2)[:, None]
        below = ndtr((edges - means[:, None, None]) / scale)
        self.priors = np.diff(below).reshape(-1, len(EFFECTS))  # a row for each pair
        # By hospital and pair. The floor keeps a pair that some hospital rules out finite.
        self.evidence = np.maximum(likelihood @ self.priors.T, 1e-200)
        fit = np.log(self.evidence).sum(axis=0).reshape(len(means), len(spreads))
        self.fit = fit - fit.max()
        self.belief = np.exp(self.fit).ravel() / np.exp(self.fit).sum()  # under a flat prior

    def spread(self) -> tuple[float, float, float]:
        """The likeliest, with a likelihood interval, which unlike a posterior's can reach 0."""
        fine = np.linspace(self.spreads[0], self.spreads[-1], 1000)
        by_spread = np.log(np.exp(self.fit).sum(axis=0) + 1e-200)
        curve = np.interp(fine, self.spreads, by_spread)
        plausible = fine[2 * (curve.max() - curve) <= chi2.ppf(0.95, 1)]
        return self.spreads[by_spread.argmax()], plausible[0], plausible[-1]


def _fitted_grid(likelihood: np.ndarray) -> _Grid:
    """Large hospitals leave a narrow peak, so each grid covers what the one before left open."""
    grid = _Grid(likelihood, np.linspace(-3, 3, MEANS), np.linspace(0, WIDEST_SPREAD, SPREADS))
    for _ in range(ZOOMS - 1):
        matters = grid.fit > -NEGLIGIBLE
        means = _around(grid.means, matters.any(axis=1))
        grid = _Grid(likelihood, means, _around(grid.spreads, matters.any(axis=0)))
    return grid


def _around(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """As many values again, from a step before the chosen ones to a step after."""
    first, last = np.flatnonzero(chosen)[[0, -1]]
    return np.linspace(
        values[max(first - 1, 0)], values[min(last + 1, len(values) - 1)], len(values)
    )


def _quantiles(rising: np.ndarray, probability: np.ndarray) -> np.ndarray:
    return np.interp(LOW_MIDDLE_HIGH, np.cumsum(probability) - probability / 2, rising)
