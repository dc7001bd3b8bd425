"""What ignoring a concept would gain, and what refitting without the worst ones does gain."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models_py.analyses.effects.explained import Explained
from models_py.analyses.options import AnalysisOptions
from models_py.base.terminal import no_progress
from models_py.comparison.bootstrap import estimate
from models_py.comparison.predictions import ROW_COLUMNS, Key
from models_py.comparison.scoring import RANKING, score
from models_py.learning.offset_logistic import log_losses
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows

MOST_DROPPED = 5


def gains(here: Explained, concepts: pd.Series) -> pd.DataFrame:
    measures = {"auroc_gain": _auroc, "log_loss_gain": _log_likelihood}
    return pd.DataFrame({name: _gain(here, concepts, each) for name, each in measures.items()})


def worst(ranking: pd.DataFrame, here: Explained) -> list[str]:
    """The flagged concepts that do more harm than good. A model needs one concept left."""
    flagged = ranking.loc[ranking["is_flagged"], "concept"]
    harmful = flagged[_gain(here, flagged, _log_likelihood) > 0]
    return list(harmful[: min(MOST_DROPPED, len(ranking) - 1)])


def _gain(here: Explained, concepts: pd.Series, measure: Callable) -> pd.Series:
    """What the rows gain when a concept's contribution is held at the source's average."""
    odds = here.log_odds
    without = [measure(here.rows, odds - here.parts[each].to_numpy()) for each in concepts]
    return pd.Series(without, concepts.index, float) - measure(here.rows, odds)


def _auroc(rows: Rows, odds: np.ndarray) -> float:
    return roc_auc_score(rows.label, odds, sample_weight=rows.weight)


def _log_likelihood(rows: Rows, odds: np.ndarray) -> float:
    return -np.average(log_losses(rows.label, odds), weights=rows.weight)


def refitted_risk(
    recipe: Recipe, rows: Rows, train: np.ndarray, dropped: list[str], test: np.ndarray
) -> np.ndarray:
    kept = list(rows.features.columns.drop(dropped))
    return rows.apply(recipe.fit(recipe.training_rows(rows, train).with_only(kept)).risk, test)


def paired_change(
    tested: pd.DataFrame, before: np.ndarray, after: np.ndarray, settings: AnalysisOptions
) -> list[dict]:
    """Each metric before and after, and the difference's interval over the same resamples."""
    rows = tested.filter([*ROW_COLUMNS, "sampling_weight"]).assign(repeat=0)
    keys = [Key(name, "", "", "") for name in ("before", "after")]
    predictions = {
        key: rows.assign(prediction=risk) for key, risk in zip(keys, (before, after), strict=True)
    }
    scored = score(predictions, AnalysisOptions(settings.task, seed=settings.seed), no_progress)
    found = []
    for metric in (RANKING, "brier"):
        old, new = (scored[key].resampled[metric] for key in keys)
        change = dict(zip(("difference", "ci_low", "ci_high"), estimate(new - old), strict=True))
        found.append({"metric": metric, "before": old[0], "after": new[0], **change})
    return found
