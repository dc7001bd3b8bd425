"""Random-effects pooling over hospitals, and what to expect at the next one."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy.special import expit, logit
from scipy.stats import t
from statsmodels.stats.meta_analysis import combine_effects

FEWEST_TO_POOL = 3  # the prediction interval has k - 2 degrees of freedom


@dataclass(frozen=True)
class Pooled:
    value: float
    ci_low: float
    ci_high: float
    next_low: float
    next_high: float
    tau_squared: float


def pool(effects: np.ndarray, variances: np.ndarray) -> Pooled:
    """Paule-Mandel heterogeneity, a t interval, and Higgins' (2009) prediction interval."""
    with np.errstate(invalid="ignore", divide="ignore"):  # equal effects leave I² undefined
        combined = combine_effects(effects, variances, method_re="iterated")
    mean, tau_squared, count = combined.mean_effect_re, combined.tau2, len(effects)
    margin = t.ppf(0.975, count - 1) * np.sqrt(combined.var_eff_w_re)
    reach = t.ppf(0.975, count - 2) * np.sqrt(combined.var_eff_w_re + tau_squared)
    return Pooled(mean, mean - margin, mean + margin, mean - reach, mean + reach, tau_squared)


def pool_aurocs(
    aurocs: np.ndarray, events: np.ndarray, non_events: np.ndarray, variances: np.ndarray
) -> Pooled:
    """Pooled as log-odds, where `tau_squared` stays."""
    half_a_pair = 0.5 / (events * non_events)
    area = np.clip(aurocs, half_a_pair, 1 - half_a_pair)
    # A perfect or constant ranking is the same in every resample, and would take all the weight.
    variances = np.where(variances > 1e-12, variances, _hanley_mcneil(area, events, non_events))
    odds = pool(logit(area), variances / (area * (1 - area)) ** 2)
    return replace(Pooled(*expit(astuple(odds))), tau_squared=odds.tau_squared)


def _hanley_mcneil(area: np.ndarray, events: np.ndarray, non_events: np.ndarray) -> np.ndarray:
    among_events = (events - 1) * (area / (2 - area) - area**2)
    among_non_events = (non_events - 1) * (2 * area**2 / (1 + area) - area**2)
    return (area * (1 - area) + among_events + among_non_events) / (events * non_events)
