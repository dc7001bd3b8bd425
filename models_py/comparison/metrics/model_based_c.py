"""The AUROC that risks would have if they were true (van Klaveren et al. 2016).

It uses no outcome, so between sites it differs by case mix alone.
"""

import numpy as np

from models_py.comparison.metrics import MetricSpec
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.scored_rows import ScoredRows, undefined


def expected_pairs(
    risk: np.ndarray, weight: np.ndarray, of_one: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the event and non-event pairs that it is in: those in order, and all.

    A row is an event by its risk and a non-event by the rest, and never its own partner. `of_one`
    is the weight of a row that stands for no others.
    """
    level = np.unique(risk, return_inverse=True)[1]
    events, non_events = np.bincount(level, weight * risk), np.bincount(level, weight * (1 - risk))
    non_events_below = (np.cumsum(non_events) - non_events / 2)[level]  # a tie is half
    events_above = (events.sum() - np.cumsum(events) + events / 2)[level]
    with_itself = of_one * risk * (1 - risk)
    in_order = risk * non_events_below + (1 - risk) * events_above - with_itself
    pairs = risk * non_events.sum() + (1 - risk) * events.sum() - 2 * with_itself
    return in_order, pairs


def model_based_c(rows: ScoredRows) -> dict[str, Measure]:
    """Within folds where `auroc` is. A resample is linear in its weights, to need no new pass."""
    fold = rows.table["fold"].to_numpy() if rows.by_fold else np.zeros(len(rows.risk))
    in_order, pairs = np.empty((2, len(fold)))
    for number in np.unique(fold):
        chosen = fold == number
        in_order[chosen], pairs[chosen] = expected_pairs(
            rows.risk[chosen], rows.weight[chosen], rows.weight.min()
        )
    if (total := rows.weight @ pairs) <= 0:  # every risk is 0, or every risk is 1
        return {"model_based_c": undefined}
    value = rows.weight @ in_order / total
    pull = rows.totals(2 * (in_order - value * pairs) / total)  # each pair was counted twice
    return {"model_based_c": lambda weights: np.clip(value + pull @ weights, 0, 1)}


MODEL_BASED_C = MetricSpec(model_based_c)
