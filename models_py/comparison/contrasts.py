"""Results set against each other on their shared test rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from models_py.comparison.bootstrap import estimate
from models_py.comparison.plan import Plan
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.scoring import COMPARED, RANKING, Scored
from models_py.comparison.statistics import delong
from models_py.comparison.strategies import STRATEGIES
from models_py.learning.robust.method import PLAIN_POOLING

MODEL_LOSS = "generalisability_loss"
COMPARATIVE_LOSS = "comparative_loss"
SOURCE_LOSS = "loss_from_source"
# Beyond this, a difference in plain AUROC owes too much to the split to be given a p-value.
MOST_FOLD_EFFECT = 0.01
DIFFERENCE_COLUMNS = [
    *RESULT_KEY,
    *("versus_model", "versus_strategy", "versus_train_sites"),
    *("metric", "difference", "ci_low", "ci_high", "p_delong"),
]


def local_of(key: Key) -> Key:
    return key._replace(strategy="local", train_sites=key.test_site)


def plain_pooling_of(key: Key) -> Key | None:
    """What a site-robust result is set against."""
    is_robust = STRATEGIES[key.strategy].site_robust is not None
    return key._replace(strategy=PLAIN_POOLING) if is_robust else None


def rivals(scored: Mapping[Key, Scored]) -> dict[tuple[str, str, str], list[Key]]:
    """The models of each strategy, training set and test site."""
    groups = defaultdict(list)
    for key in scored:
        groups[key.without_model].append(key)
    return groups


def with_losses(scored: Mapping[Key, Scored]) -> dict[Key, Scored]:
    """Adds the AUROC lost against a local model, against itself at home, and to the best rival."""
    groups, extended = rivals(scored), dict(scored)
    for key, figures in scored.items():
        if key.strategy == "local":
            continue
        references = {}
        if local_of(key) in scored:
            references[MODEL_LOSS] = [scored[local_of(key)]]
        at_source = local_of(key._replace(test_site=key.train_sites))
        if key.strategy == "external" and at_source in scored:
            references[SOURCE_LOSS] = [scored[at_source]]
        if len(group := groups[key.without_model]) > 1:
            references[COMPARATIVE_LOSS] = [scored[rival] for rival in group]
        resampled, by_split = {}, {}
        for loss, others in references.items():
            best = np.max([other.resampled[RANKING] for other in others], axis=0)
            resampled[loss] = best - figures.resampled[RANKING]
            # Within one split, plain AUROC is that within folds.
            best = np.max([other.by_split["auroc"] for other in others], axis=0)
            by_split[loss] = best - figures.by_split["auroc"]
        estimates = {loss: estimate(values) for loss, values in resampled.items()}
        extended[key] = replace(
            figures,
            estimates=figures.estimates | estimates,
            resampled=figures.resampled | resampled,
            by_split=figures.by_split | by_split,
        )
    return extended


def differences(scored: Mapping[Key, Scored], plan: Plan) -> pd.DataFrame:
    records = []
    for key, versus in _pairs(scored):
        first, second = scored[key], scored[versus]
        error = delong.standard_error(first.placements - second.placements, *first.outcome_patients)
        by_metric = {
            metric: (*estimate(first.resampled[metric] - second.resampled[metric]), np.nan)
            for metric in (*COMPARED, RANKING)
        }
        plain, low, high, _ = by_metric["auroc"]
        has_fold_models = plan.comparison_of(key).by_fold or plan.comparison_of(versus).by_fold
        if has_fold_models and abs(plain - by_metric[RANKING][0]) > MOST_FOLD_EFFECT:
            by_metric["auroc"] = (plain, np.nan, np.nan, np.nan)
        else:
            by_metric["auroc"] = (plain, low, high, delong.p_value(plain, error))
        names = (*key, versus.model, versus.strategy, versus.train_sites)
        records += [(*names, metric, *values) for metric, values in by_metric.items()]
    return pd.DataFrame(records, columns=DIFFERENCE_COLUMNS)


def _pairs(scored: Mapping[Key, Scored]) -> Iterator[tuple[Key, Key]]:
    """Each result against the local one and the unchanged external one; and model against model."""
    for key in scored:
        # `augmented` lists the test site among its training sites.
        source = key.train_sites.removeprefix(f"{key.test_site}+").removesuffix(f"+{key.test_site}")
        for versus in (local_of(key), key._replace(strategy="external", train_sites=source)):
            if versus != key and versus in scored:
                yield key, versus
        if (plain := plain_pooling_of(key)) and plain in scored:
            yield key, plain
    for group in rivals(scored).values():
        yield from combinations(group, 2)
