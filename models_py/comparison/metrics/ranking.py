"""How well risks rank the rows."""

from dataclasses import replace

import numpy as np

from models_py.comparison.metrics import MetricSpec
from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def auroc(rows: ScoredRows) -> dict[str, Measure]:
    """The chance that an event is given a higher risk than a non-event."""
    return {"auroc": lambda weights: np.divide(*rows.ranking.pairs(weights))}


def auroc_within_fold(rows: ScoredRows) -> dict[str, Measure]:
    """AUROC over the pairs that one fitted model scored.

    A fold rich in events leaves few to train on, so its model gives everyone a lower risk. On a
    small site that drags plain AUROC down. Pairs from one fold are free of it, but fewer.
    """
    folds = rows.table["fold"].to_numpy()
    rankings = [rows.where(folds == fold).ranking for fold in np.unique(folds)]

    def measure(weights: np.ndarray) -> np.ndarray:
        return np.divide(*np.sum([ranking.pairs(weights) for ranking in rankings], axis=0))

    return {"auroc_within_fold": measure}


def auprc(rows: ScoredRows) -> dict[str, Measure]:
    """Average precision: the area under the precision-recall curve, without interpolation."""
    ranking = rows.ranking
    everyone = ranking.events + ranking.non_events

    def measure(weights: np.ndarray) -> np.ndarray:
        events = ranking.events @ weights
        flagged = np.cumsum(everyone @ weights, axis=0)
        # A threshold that flags nobody has no events either, and adds nothing.
        precision = np.cumsum(events, axis=0) / np.maximum(flagged, np.finfo(float).tiny)
        return (events * precision).sum(axis=0) / events.sum(axis=0)

    return {"auprc": measure}


def points(rows: ScoredRows) -> dict[str, Measure]:
    """A clinical score's own AUROC, over the rows where it is known.

    Recalibration differs from fold to fold, which breaks the score's many ties at random or worse.
    """
    if "points" not in rows.table or rows.table["points"].isna().all():
        return {}
    with_points = rows.table.dropna(subset="points")
    ranked = replace(rows, table=with_points.assign(prediction=with_points["points"]))
    return {"points_auroc": auroc(ranked)["auroc"]}


AUROC = MetricSpec(auroc)
AUROC_WITHIN_FOLD = MetricSpec(auroc_within_fold)
AUPRC = MetricSpec(auprc)
POINTS = MetricSpec(points)
