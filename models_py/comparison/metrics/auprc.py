"""Average precision: the area under the precision-recall curve, without interpolation."""

import numpy as np

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    ranking = rows.ranking
    everyone = ranking.events + ranking.non_events

    def measure(weights: np.ndarray) -> np.ndarray:
        events = ranking.events @ weights
        flagged = np.cumsum(everyone @ weights, axis=0)
        # A threshold that flags nobody has no events either, and adds nothing.
        precision = np.cumsum(events, axis=0) / np.maximum(flagged, np.finfo(float).tiny)
        return (events * precision).sum(axis=0) / events.sum(axis=0)

    return {"auprc": measure}
