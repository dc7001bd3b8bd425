"""What ignoring a concept would gain, and what refitting without the worst ones does gain."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models_py.analyses.effects.explained import Explained
from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.intervals import CROSS_FITTED_DIFFERENCE, widened
from models_py.comparison.metrics.calibration import brier
from models_py.comparison.metrics.ranking import auroc_within_fold
from models_py.learning.offset_logistic import log_losses
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows

MOST_DROPPED = 5


def gains(here: Explained, concepts: pd.Series) -> pd.DataFrame:
    auroc, log_loss = (_gain(here, concepts, measure) for measure in (auroc_of, _log_likelihood))
    return pd.DataFrame({"auroc_gain": auroc, "log_loss_gain": log_loss})


def worst(ranking: pd.DataFrame, here: Explained) -> list[str]:
    """The flagged concepts that do more harm than good. A model needs one concept left."""
    flagged = ranking.loc[ranking["is_flagged"], "concept"]
    harmful = flagged[_gain(here, flagged, _log_likelihood) > 0]
    return list(harmful[: min(MOST_DROPPED, len(ranking) - 1)])


def _gain(here: Explained, concepts: pd.Series, measure: Callable) -> pd.Series:
    """What the rows gain when a concept's contribution is held at the source's average."""
    odds = here.log_odds
    without = [measure(here.rows, odds - here.parts[name].to_numpy()) for name in concepts]
    return pd.Series(without, concepts.index, float) - measure(here.rows, odds)


def auroc_of(rows: Rows, odds: np.ndarray) -> float:
    return roc_auc_score(rows.label, odds, sample_weight=rows.weight)


def _log_likelihood(rows: Rows, odds: np.ndarray) -> float:
    return -np.average(log_losses(rows.label, odds), weights=rows.weight)


def refitted_risk(
    recipe: Recipe, rows: Rows, train: np.ndarray, dropped: list[str], test: np.ndarray
) -> np.ndarray:
    kept = list(rows.features.columns.drop(dropped))
    return rows.apply(recipe.fit(recipe.training_rows(rows, train).with_only(kept)).risk, test)


def paired_change(
    tested: pd.DataFrame, before: np.ndarray, after: np.ndarray, seed: int
) -> list[dict]:
    """Each metric before and after, and the difference's interval over the same resamples."""
    bootstrap = Bootstrap.of_patients(tested, seed)
    old, new = (
        bootstrap.resample(auroc_within_fold(rows) | brier(rows))
        for rows in (bootstrap.rows(tested.assign(prediction=risk)) for risk in (before, after))
    )
    records = []
    for metric in old:
        difference, low, high = estimate(
            widened(new[metric] - old[metric], CROSS_FITTED_DIFFERENCE)
        )
        levels = {"metric": metric, "before": old[metric][0], "after": new[metric][0]}
        records.append(levels | {"difference": difference, "ci_low": low, "ci_high": high})
    return records
