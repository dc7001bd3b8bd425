"""GroupDRO (Sagawa et al. 2020) for models that are fitted whole: refit, and reweight the sites."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator

from models_py.learning.offset_logistic import log_losses, log_odds
from models_py.learning.recipe import prior_shift
from models_py.learning.risk_model import VALIDATION_PARTS, validation_parts
from models_py.learning.rows import Rows, rarer_outcome_patients

# A refit stands for this many of a network's batches, so that one step size suits both.
STEPS_A_ROUND = 200


def reweighted(estimator: BaseEstimator, rows: Rows, step: float, seed: int) -> Rows:
    """The rows, weighted towards the sites that the model predicts worst.

    Losses come from a different held-out fifth in each round: trees fit their own rows too well to
    show which site is hard. The rounds' weights are averaged, since the last alone can swing.
    """
    site = pd.factorize(rows.facts["site"])[0]
    share = np.bincount(site) / len(site)
    part = validation_parts(rows.label, rows.facts["patient"].to_numpy(), seed)

    def weighted(mixture: np.ndarray) -> Rows:
        return replace(rows, facts=rows.facts.assign(site_weight=(mixture / share)[site]))

    mixtures, excess = [share], np.zeros(len(share))
    for held_part in range(VALIDATION_PARTS):
        learning, is_held = weighted(mixtures[-1])[part != held_part], part == held_part
        if not is_held.any() or rarer_outcome_patients(learning.facts) < 2:
            continue
        losses, weight = _losses(estimator, learning, rows[is_held]), rows.weight[is_held]
        excess += excess_losses(losses, weight, site[is_held], len(share))
        mixtures.append(softmax(np.log(share) + step * STEPS_A_ROUND * excess))
    return weighted(np.mean(mixtures, axis=0))


def excess_losses(
    losses: np.ndarray, weight: np.ndarray, site: np.ndarray, sites: int
) -> np.ndarray:
    """Each site's mean loss less that of all rows; 0 for a site with no row here."""
    totals = np.bincount(site, weight * (losses - np.average(losses, weights=weight)), sites)
    sizes = np.bincount(site, weight, sites)
    return np.divide(totals, sizes, out=np.zeros(sites), where=sizes > 0)


def _losses(estimator: BaseEstimator, learning: Rows, held: Rows) -> np.ndarray:
    model = learning.fit(estimator)
    odds = log_odds(model.predict_proba(held.features)[:, 1]) + prior_shift(learning, model)
    return log_losses(held.label, odds)
