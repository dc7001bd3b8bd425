"""Riley's criteria for a binary outcome (Stat Med 2019 and 2021).

Where they need the spread of the log-odds, it is taken from the AUROC: normal, with one variance
in those with the outcome and those without. The papers simulate that, and this integrates it.
"""

from math import ceil, exp, log, sqrt

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, expit, logit
from scipy.stats import norm

from models_py.base.errors import WardhouseError, argument

Z = 1.96
SHRINKAGE = 0.9
OPTIMISM = 0.05  # of Nagelkerke's R²
RATE_MARGIN = 0.05


def to_validate(
    rate: float,
    auroc: float,
    observed_expected_width: float,
    slope_width: float,
    auroc_width: float,
) -> dict[str, int]:
    """For 95% intervals of those widths, if the model is well calibrated."""
    ratio_error = np.arcsinh(observed_expected_width / 2) / Z  # of its logarithm

    def auroc_error(patients: float) -> float:
        """Newcombe's."""
        others = patients / 2 - 1
        spread = 1 + others * (1 - auroc) / (2 - auroc) + others * auroc / (1 + auroc)
        return sqrt(auroc * (1 - auroc) * spread / (patients**2 * rate * (1 - rate)))

    return {
        "observed_expected": ceil((1 - rate) / (rate * ratio_error**2)),
        "calibration_slope": for_slope(*_log_odds(rate, auroc), slope_width),
        "auroc": ceil(brentq(lambda n: auroc_error(n) - auroc_width / (2 * Z), 1e-3, 1e15)),
    }


def for_slope(odds: np.ndarray, share: np.ndarray, width: float) -> int:
    """`share` of the patients have each of the log-odds."""
    information = share * expit(odds) * expit(-odds)
    centred = odds - information @ odds / information.sum()
    return ceil(1 / ((width / (2 * Z)) ** 2 * (information @ centred**2)))


def to_develop(rate: float, parameters: int, r_squared: float) -> dict[str, int]:
    most = 1 - exp(-2 * _entropy(rate))
    if not 0 < r_squared < min(most, SHRINKAGE):
        raise WardhouseError(
            f"At an outcome rate of {rate:.3g}, {argument('r_squared')} is above 0 and "
            f"below {most:.3g}."
        )

    def for_shrinkage(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - r_squared / shrinkage)))

    return {
        "shrinkage": for_shrinkage(SHRINKAGE),
        "optimism": for_shrinkage(r_squared / (r_squared + OPTIMISM * most)),
        "outcome_rate": ceil((Z / RATE_MARGIN) ** 2 * rate * (1 - rate)),
    }


def cox_snell(rate: float, auroc: float) -> float:
    odds, share = _log_odds(rate, auroc)
    return 1 - exp(-2 * (_entropy(rate) - share @ _entropy(expit(odds))))


def _entropy(risk: float | np.ndarray) -> float:
    return entr(risk) + entr(1 - risk)


def _log_odds(rate: float, auroc: float) -> tuple[np.ndarray, np.ndarray]:
    """Those of a well calibrated model, with the share of patients at each."""
    deviation = sqrt(2) * norm.ppf(auroc)
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    means = logit(rate) + np.array([-1, 1]) * deviation**2 / 2
    share = np.outer([1 - rate, rate], weights / weights.sum())
    return np.add.outer(means, deviation * nodes).ravel(), share.ravel()
