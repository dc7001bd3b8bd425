"""AUROC over the pairs that one fitted model scored.

A fold rich in events leaves few to train on, so its model gives everyone a lower risk. On a
small site that drags plain AUROC down. Pairs from one fold are free of it, but fewer.
"""

import numpy as np

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    fold = rows.table["fold"].to_numpy()
    rankings = [rows.where(fold == each).ranking for each in np.unique(fold)]

    def measure(weights: np.ndarray) -> np.ndarray:
        return np.divide(*np.sum([each.pairs(weights) for each in rankings], axis=0))

    return {"auroc_within_fold": measure}
