"""The outcome rate as a smooth function of the predicted risk, with a pointwise band."""

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.special import expit

from models_py.analyses.report.steps import FEWEST_STEPS
from models_py.base.privacy import SMALLEST_SHOWN
from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.intervals import widened, widening
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.learning.offset_logistic import fit_logistic, log_odds

POINTS = 41
# Of the log-odds. A million rows then have a thousand values, and none is a patient's own.
DECIMALS = 2
# By the bands of risk that they need, so that each coefficient rests on a band's patients or more.
KNOT_QUANTILES = {
    1: (0.1, 0.9),  # a straight line
    FEWEST_STEPS: (0.1, 0.5, 0.9),
    8: (0.05, 0.35, 0.65, 0.95),
    16: (0.05, 0.275, 0.5, 0.725, 0.95),
}
END_QUANTILES = (0.025, 0.975)


def smooth_calibration(rows: ScoredRows, bootstrap: Bootstrap, bands: int) -> pd.DataFrame:
    """Logistic regression on a natural cubic spline of the log-odds, at POINTS risks.

    A resample takes one Newton step from the full fit, as refitting each would be slow.
    """
    odds, level = np.unique(log_odds(rows.risk).round(DECIMALS), return_inverse=True)
    events, everyone = np.bincount(level, rows.weight * rows.label), np.bincount(level, rows.weight)
    # Both outcomes count alike, or a rare one would lie beyond the last knot.
    balanced = events / events.sum() + (everyone - events) / (everyone - events).sum()

    def quantiles(shares: tuple[float, ...]) -> np.ndarray:
        return np.quantile(odds, shares, weights=balanced, method="inverted_cdf")

    knots = np.unique(quantiles(KNOT_QUANTILES[max(n for n in KNOT_QUANTILES if n <= bands)]))
    design = _design(odds, knots)
    coefficients = fit_logistic(design[:, 1:], events / everyone, everyone)
    fitted = expit(design @ coefficients)
    information = design.T @ (design * (everyone * fitted * (1 - fitted))[:, None])
    residual = rows.label - fitted[level]
    scores = np.column_stack([rows.totals(residual * term[level]) for term in design.T])
    moves = bootstrap.totals(scores) @ np.linalg.pinv(information)

    first, last = sorted(_well_attended(odds[level], rows.patient))
    ends = quantiles(END_QUANTILES).clip(first, last)
    shown = np.unique(np.linspace(ends[0], ends[1], POINTS))
    resampled = _design(shown, knots) @ (coefficients + moves - moves[0]).T
    factor = widening("calibration_curve", rows.table)
    rates = expit([estimate(widened(at_risk, factor)) for at_risk in resampled])
    table = pd.DataFrame(rates, columns=["outcome_rate", "ci_low", "ci_high"])
    # In a tail with few of one outcome, the curve is the spline's guess, and its band too narrow.
    if bands >= FEWEST_STEPS:
        lowest = _well_attended(odds[level][rows.label], rows.patient[rows.label])[0]
        highest = _well_attended(odds[level][~rows.label], rows.patient[~rows.label])[1]
        table.loc[(shown < lowest) | (shown > highest), ["ci_low", "ci_high"]] = np.nan
    table.insert(0, "risk", expit(shown))
    return table


def _design(odds: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """An intercept, and a term for each further knot. Beyond the knots, the terms run straight."""
    if len(knots) == 1:  # nearly everyone has one risk
        return np.column_stack([np.ones(len(odds)), odds - knots[0]])
    spline = CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")
    within = odds.clip(knots[0], knots[-1])
    terms = spline(within) + spline(within, nu=1) * (odds - within)[:, None]
    return np.column_stack([np.ones(len(odds)), terms])


def _well_attended(odds: np.ndarray, patient: np.ndarray) -> tuple[float, float]:
    """The lowest and highest values that have enough patients at or beyond them."""
    by_patient = pd.Series(odds).groupby(patient)
    return (
        by_patient.min().nsmallest(SMALLEST_SHOWN).max(),
        by_patient.max().nlargest(SMALLEST_SHOWN).min(),
    )
