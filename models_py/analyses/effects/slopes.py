"""Each feature's effect at each site, adjusted for the other features, with its uncertainty.

No model of the run is used: their penalties shrink a small site's effects more than a large one's,
which would pass for disagreement.
"""

import warnings
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats import chi2
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.effects.site_fits import SiteEffect, SiteFits
from models_py.analyses.effects.subjects import drawn_by_outcome
from models_py.learning.risk_model import LOG_ODDS_VARIANCE
from models_py.learning.rows import Rows
from models_py.warehouse.features import FeatureRecords

ROWS_IN_ALL = 60_000
FEWEST_ROWS_A_SITE = 2000
MOST_LEVELS = 8
CLIPPED_SHARE = 0.005
MOST_FREED, FREED_BELOW = 3, 0.01
SITE_SCALE = 10  # a site's own level is next to unpenalised


@dataclass(frozen=True)
class Term:
    feature: str
    concept: str
    level: str  # of a category, against the others
    at: dict[str, SiteEffect]  # the sites with enough patients to tell


@threadpool_limits.wrap(limits=1)  # sums depend on the number of threads
def site_effects(
    rows: Rows,
    sites: Mapping[str, np.ndarray],
    seed: int,
    only: Container[str] | None = None,
    rows_in_all: int = ROWS_IN_ALL,
) -> list[Term]:
    """`sites` gives each site's positions in `rows`. Concepts outside `only` just adjust."""
    most = max(rows_in_all // len(sites), FEWEST_ROWS_A_SITE)
    # Sampling by outcome moves no slope, so it needs no weights.
    parts = [rows[drawn_by_outcome(rows, positions, most, seed)[0]] for positions in sites.values()]
    site = np.repeat(np.arange(len(parts)), [len(part.label) for part in parts])
    terms, values = standardised(pd.concat([part.features for part in parts]), rows.records)
    if not terms:
        return []
    is_missing, values = np.isnan(values), np.nan_to_num(values, copy=False)
    label = np.concatenate([part.label for part in parts])
    arrays = (values, is_missing, _shared_model(values, is_missing, site, label))
    concepts = [term.concept for term in terms]
    starts = np.flatnonzero(np.diff(site)) + 1  # of each site's columns but the first's
    by_site = zip(parts, *(np.split(array, starts, axis=1) for array in arrays), strict=True)
    wanted = [index for index, concept in enumerate(concepts) if only is None or concept in only]
    fits = [
        SiteFits(RegressionSample(part), concepts, wanted, *columns) for part, *columns in by_site
    ]
    freed = _freed(fits, concepts)
    for name, at_site in zip(sites, fits, strict=True):
        for index in at_site.telling:
            terms[index].at[name] = at_site.effect(index, freed)
    return terms


def _freed(fits: list[SiteFits], concepts: list[str]) -> tuple[int, ...]:
    """The terms that join the adjustment, one at a time, with a slope for each site.

    A site's own effect of one feature would otherwise show in all that correlate with it.
    """
    freed: tuple[int, ...] = ()
    suspects = list(range(len(concepts)))
    while len(freed) < MOST_FREED:
        chance = {
            index: _chance([site.slope(index, freed) for site in fits if index in site.telling])
            for index in suspects
        }
        suspects = [index for index in suspects if chance[index] * len(concepts) < FREED_BELOW]
        if not suspects:
            break
        freed += (min(suspects, key=chance.__getitem__),)
        suspects = [index for index in suspects if concepts[index] != concepts[freed[-1]]]
    return freed


def _chance(slopes: list[tuple[float, float]]) -> float:
    """The p-value of the sites' having one slope. Each comes with its variance."""
    if len(slopes) < 2:
        return 1.0
    slope, variance = np.transpose(slopes)
    gaps = slope - np.average(slope, weights=1 / variance)
    return chi2.sf((gaps**2 / variance).sum(), len(slope) - 1)


def standardised(features: pd.DataFrame, records: FeatureRecords) -> tuple[list[Term], np.ndarray]:
    """The terms that vary, and a row of values for each."""
    terms, rows = [], []
    for name, values in features.items():
        for level, column in as_columns(values).items():
            known = column[~np.isnan(column)]
            if not len(known) or known.min() == known.max():
                continue
            low, high = np.quantile(known, [CLIPPED_SHARE, 1 - CLIPPED_SHARE])
            if low < high:
                column, known = column.clip(low, high), known.clip(low, high)
            terms.append(Term(str(name), records[str(name)].concept, level, {}))
            rows.append(((column - known.mean()) / known.std(ddof=1)).astype(np.float32))
    return terms, np.array(rows)


def as_columns(values: pd.Series) -> dict[str, np.ndarray]:
    """A number under no name, or a flag for each of a category's commonest levels."""
    if is_numeric_dtype(values):
        return {"": values.to_numpy(float)}
    levels = values.value_counts().loc[lambda counts: counts > 0].index[:MOST_LEVELS]
    levels = levels[:1] if len(levels) == 2 else levels  # the second mirrors the first
    return {level: np.where(values.notna(), values == level, np.nan) for level in levels}


def _shared_model(
    values: np.ndarray, is_missing: np.ndarray, site: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """Each term's (row) part of the log-odds, in one ridge regression of all sites."""
    levels = SITE_SCALE * (np.unique(site)[:, None] == site)
    design = np.vstack([values, is_missing, levels], dtype=np.float32).T
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a rough adjustment serves
        model = LogisticRegression(C=LOG_ODDS_VARIANCE / (2 * len(values)), max_iter=200)
        slopes = model.fit(design, label).coef_[0, : 2 * len(values)].reshape(2, -1, 1)
    return slopes[0] * values + slopes[1] * is_missing
