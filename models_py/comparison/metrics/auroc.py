"""The chance that an event is given a higher risk than a non-event."""

import numpy as np

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    return {"auroc": lambda weights: np.divide(*rows.ranking.pairs(weights))}
