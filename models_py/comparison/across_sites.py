"""A model and strategy summed up over its test sites."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from models_py.comparison.bootstrap import estimate
from models_py.comparison.predictions import Key
from models_py.comparison.scoring import COMPARED, Scored
from models_py.comparison.sites import Site, independent, joined
from models_py.comparison.statistics.pooling import FEWEST_TO_POOL, pool_aurocs

ANY_SOURCE = "any"
SUMMARY_COLUMNS = [
    *("model", "strategy", "train_sites", "test_sites", "metric", "average"),
    *("value", "ci_low", "ci_high", "next_low", "next_high", "tau_squared"),
]


def independent_sites(scored: Mapping[Key, Scored], sites: Sequence[Site]) -> set[str]:
    names = {key.test_site for key in scored}
    return set(independent([site for site in sites if site.name in names]))


def macro_average(by_site: np.ndarray) -> np.ndarray:
    """The mean over sites (rows), in the whole sample and then in each resample (columns).

    Resamples of a small site are biased. Over many sites the noise cancels and the bias does not,
    so each site's resamples are first centred on its value.
    """
    value, resampled = by_site[:, 0].mean(), by_site[:, 1:]
    noise = resampled - np.nanmean(resampled, axis=1, keepdims=True)
    return np.r_[value, np.clip(value + np.nan_to_num(noise).mean(axis=0), 0, 1)]


def summarise(scored: Mapping[Key, Scored], sites: set[str]) -> pd.DataFrame:
    """Over all sources, with those of one test site averaged first; and source by source."""
    # By model, strategy and source, then by test site: each result's resampled metrics.
    groups: dict[tuple, dict[str, list[dict]]] = defaultdict(lambda: defaultdict(list))
    outcome_patients = {}
    for key, figures in scored.items():
        if key.test_site in sites:
            resampled = {metric: figures.honest(metric) for metric in COMPARED}
            outcome_patients[key.test_site] = figures.outcome_patients
            for source in {ANY_SOURCE, key.train_sites}:
                by_site = groups[key.model, key.strategy, source]
                by_site[key.test_site].append(resampled)

    records: list[tuple] = []
    for (model, strategy, source), by_site in sorted(groups.items()):
        # Where each site has one source, the lines by source would repeat the line for any.
        has_several = max(map(len, groups[model, strategy, ANY_SOURCE].values())) > 1
        if len(by_site) < 2 or not (source == ANY_SOURCE or has_several):
            continue
        name = (model, strategy, source, joined(by_site))
        means = {
            metric: np.array([_mean(results, metric) for results in by_site.values()])
            for metric in COMPARED
        }
        records += [
            (*name, metric, "macro", *estimate(macro_average(values)), np.nan, np.nan, np.nan)
            for metric, values in means.items()
        ]
        for metric in ("auroc",) if len(by_site) >= FEWEST_TO_POOL else ():
            aurocs = means[metric]
            events, others = np.array([outcome_patients[site] for site in by_site]).T
            pooled = pool_aurocs(aurocs[:, 0], events, others, np.nanvar(aurocs[:, 1:], axis=1))
            records.append((*name, metric, "random_effects", *astuple(pooled)))
    return pd.DataFrame(records, columns=SUMMARY_COLUMNS)


def _mean(results: list[dict], metric: str) -> np.ndarray:
    return np.mean([resampled[metric] for resampled in results], axis=0)
