"""ROC and decision curves that are smooth, and so show no single patient.

Each passes through the totals of the bands of risk. Between and beyond those it is binormal: the
risks of either outcome are taken to be normal on some scale.
"""

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

from models_py.analyses.report.steps import RiskBands
from models_py.comparison.metrics.alerts import worth_of_false_alert
from models_py.comparison.metrics.scored_rows import ScoredRows

POINTS = 81
FEWEST_FOR_A_SHAPE = 3  # points of an ROC curve; fewer would tilt it by chance
EXTREME = 1e-4  # a tree's risks of 0 and 1 would otherwise decide the spread
NARROWEST_SPREAD = 0.01  # of log-odds
# Thresholds are drawn up to e² times the outcome's odds: for a rate of 10%, up to 45%.
LOG_ODDS_BEYOND_THE_RATE = 2
HIGHEST_THRESHOLD = 0.95


def smooth_roc(bands: RiskBands, auroc: float) -> tuple[np.ndarray, np.ndarray]:
    """The rates of false and true alerts. It is moved just enough to enclose this area."""
    known_false, known_true = (ndtri(rates[1:-1]) for rates in bands.roc())
    deviates = np.linspace(-4, 4, POINTS)
    if len(known_false) >= FEWEST_FOR_A_SHAPE:
        slope = np.polyfit(known_false, known_true, 1)[0]
        shape = _through(known_false, known_true, slope, deviates)
    else:
        shape = deviates
    false = np.r_[0, ndtr(deviates), 1]

    def true(shift: float) -> np.ndarray:
        return np.r_[0, ndtr(shape + shift), 1]

    area = np.clip(auroc, EXTREME, 1 - EXTREME)
    return false, true(brentq(lambda shift: np.trapezoid(true(shift), false) - area, -50, 50))


def smooth_net_benefit(rows: ScoredRows, known: pd.DataFrame, reach: float) -> pd.DataFrame:
    """`known` are the rows of `net_benefits` that may be shown. It goes at least to `reach`."""
    rate = np.average(rows.label, weights=rows.weight)
    highest = max(expit(logit(rate) + LOG_ODDS_BEYOND_THE_RATE), reach)
    thresholds = np.linspace(0, min(highest, HIGHEST_THRESHOLD), POINTS)[1:]
    thresholds = np.union1d(thresholds, known["threshold"][known["threshold"] < thresholds[-1]])
    true, false = (
        share * _alerted(rows, chosen, known["threshold"], known[column] / share, thresholds)
        for chosen, column, share in (
            (rows.label, "true_alerts", rate),
            (~rows.label, "false_alerts", 1 - rate),
        )
    )
    worth = worth_of_false_alert(thresholds)
    curve = pd.DataFrame({"threshold": thresholds, "net_benefit": true + worth * false})
    curve["treat_all"] = rate + (1 - rate) * worth
    known = known.dropna()
    for end in ("ci_low", "ci_high"):
        gaps = (known["threshold"], known[end] - known["net_benefit"], np.nan, np.nan)
        curve[end] = curve["net_benefit"] + (np.interp(thresholds, *gaps) if len(known) else np.nan)
    return curve


def _alerted(
    rows: ScoredRows, chosen: np.ndarray, at: pd.Series, shares: pd.Series, thresholds: np.ndarray
) -> np.ndarray:
    """The share of the chosen rows that reach each threshold, given `shares` at some."""
    odds, weight = logit(rows.risk[chosen].clip(EXTREME, 1 - EXTREME)), rows.weight[chosen]
    mean = np.average(odds, weights=weight)
    spread = max(np.sqrt(np.average((odds - mean) ** 2, weights=weight)), NARROWEST_SPREAD)
    if at.empty:
        return ndtr((mean - logit(thresholds)) / spread)
    deviates = ndtri(shares.to_numpy().clip(EXTREME**2, 1 - EXTREME**2))
    return ndtr(_through(logit(at.to_numpy()), deviates, -1 / spread, logit(thresholds)))


def _through(x: np.ndarray, y: np.ndarray, slope: float, at: np.ndarray) -> np.ndarray:
    """A curve through the points that turns only where they do, and goes on at this slope."""
    within = at.clip(x[0], x[-1])
    return (PchipInterpolator(x, y)(within) if len(x) > 1 else y[0]) + slope * (at - within)
