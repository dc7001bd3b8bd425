"""A model and strategy summed up over its test sites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from models_py.base.privacy import patients_by_outcome
from models_py.comparison.bootstrap import estimate
from models_py.comparison.metrics.alerts import net_benefit_name, worth_of_false_alert
from models_py.comparison.plan import Plan
from models_py.comparison.predictions import Key
from models_py.comparison.rules import FEWEST_TO_SCORE
from models_py.comparison.scoring import COMPARED, Scored
from models_py.comparison.sites import Site, independent, joined
from models_py.comparison.statistics.pooling import (
    FEWEST_TO_POOL,
    LOG,
    PLAIN,
    Pooled,
    Scale,
    log_odds_from,
    pool,
    pool_aurocs,
)
from models_py.comparison.task import Task

ANY_SOURCE = "any"
MACRO, POOLED = "macro", "random_effects"
FEWEST_EXPECTED = 20  # patients of each outcome, for calibration and net benefit to be pooled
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


def summarise(
    scored: Mapping[Key, Scored],
    sites: set[str],
    task: Task,
    plan: Plan,
    decision_risks: Sequence[float],
) -> pd.DataFrame:
    """Over all sources, with those of one test site averaged first; and source by source."""
    # By model, strategy and source, then by test site.
    groups: dict[tuple, dict[str, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key in scored:
        if key.test_site in sites:
            for source in {ANY_SOURCE, key.train_sites or ANY_SOURCE}:
                groups[key.model, key.strategy, source][key.test_site].append(key)

    large = _large_sites(task) if len(sites) >= FEWEST_TO_POOL else set()
    records = []
    for (model, strategy, source), by_site in sorted(groups.items()):
        # Where each site has one source, the lines by source would repeat the line for any.
        has_several = max(map(len, groups[model, strategy, ANY_SOURCE].values())) > 1
        if len(by_site) < 2 or not (source == ANY_SOURCE or has_several):
            continue
        lines = list(_discrimination(scored, by_site))
        # A mean over sources would hide that each source's model is off in its own way.
        if not (source == ANY_SOURCE and has_several):
            keys = [keys[0] for site, keys in by_site.items() if site in large]
            lines += _calibration(scored, keys, plan)
            lines += _net_benefits(scored, keys, decision_risks)
        name = {"model": model, "strategy": strategy, "train_sites": source}
        records += [name | line for line in lines]
    return pd.DataFrame(records, columns=SUMMARY_COLUMNS)


def _large_sites(task: Task) -> set[str]:
    """Those that would have enough patients of each outcome at the usual rate.

    Their own counts must not decide, or the sites with the lowest observed/expected and net benefit
    would drop out. For the same reason there are none if one of them is too low to be scored.
    """
    tested = task.rows.loc[task.rows["is_tested"], ["site", "patient", "label"]]
    counts = {str(site): patients_by_outcome(rows) for site, rows in tested.groupby("site")}
    usual_rate = np.median([min(patients) / sum(patients) for patients in counts.values()])
    large = {
        site for site, patients in counts.items() if usual_rate * sum(patients) >= FEWEST_EXPECTED
    }
    return large if all(min(counts[site]) >= FEWEST_TO_SCORE for site in large) else set()


def _discrimination(
    scored: Mapping[Key, Scored], by_site: Mapping[str, list[Key]]
) -> Iterator[dict]:
    means = {
        metric: np.array(
            [
                np.mean([scored[key].honest(metric) for key in keys], axis=0)
                for keys in by_site.values()
            ]
        )
        for metric in COMPARED
        # Points have no Brier score.
        if all(np.isfinite(scored[keys[0]].resampled[metric][0]) for keys in by_site.values())
    }
    for metric, values in means.items():
        value, low, high = estimate(macro_average(values))
        scope = {"test_sites": joined(by_site), "metric": metric, "average": MACRO}
        yield scope | {"value": value, "ci_low": low, "ci_high": high}
    if len(by_site) >= FEWEST_TO_POOL:
        aurocs = means["auroc"]
        events, others = np.array([scored[keys[0]].outcome_patients for keys in by_site.values()]).T
        pooled = pool_aurocs(aurocs[:, 0], events, others, np.nanvar(aurocs[:, 1:], axis=1))
        yield _pooled_line("auroc", by_site, pooled)


def _calibration(scored: Mapping[Key, Scored], keys: list[Key], plan: Plan) -> Iterator[dict]:
    """Not of a model that learnt from its test site, which is calibrated there by construction."""
    for planned in map(plan.comparison_of, keys):
        if planned.adapts or planned.test_site in planned.train_sites:
            return
    yield from _pooled(scored, keys, "observed_expected", LOG)
    yield from _pooled(scored, keys, "calibration_slope", PLAIN)


def _net_benefits(
    scored: Mapping[Key, Scored], keys: list[Key], decision_risks: Sequence[float]
) -> Iterator[dict]:
    for risk in dict.fromkeys(decision_risks):
        scale = log_odds_from(float(worth_of_false_alert(risk)))  # if every row is a false alert
        yield from _pooled(scored, keys, net_benefit_name(risk), scale)


def _pooled(
    scored: Mapping[Key, Scored], keys: list[Key], metric: str, scale: Scale
) -> Iterator[dict]:
    """One line; or none, if too few sites have the metric."""
    keys = [key for key in keys if np.isfinite(scored[key].resampled[metric][0])]
    if len(keys) < FEWEST_TO_POOL:
        return
    resampled = np.array([scored[key].honest(metric) for key in keys])
    # With no alert, every resample has the same net benefit. One row's worth of doubt is left.
    least_variances = [1 / scored[key].n ** 2 for key in keys]
    variances = np.maximum(np.nanvar(resampled[:, 1:], axis=1), least_variances)
    pooled = pool(resampled[:, 0], variances, scale)
    yield _pooled_line(metric, [key.test_site for key in keys], pooled)


def _pooled_line(metric: str, sites: Iterable[str], pooled: Pooled) -> dict:
    return {"test_sites": joined(sites), "metric": metric, "average": POOLED, **asdict(pooled)}
