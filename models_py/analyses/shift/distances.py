"""How far apart two sites' features lie."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, QhullError
from scipy.stats import entropy
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches

from models_py.base.privacy import count_patients, may_count, may_describe, may_split
from models_py.comparison.statistics.ties import with_ties_restored
from models_py.learning.rows import Rows

BINS = 10
EMPTY_BIN_ROWS = 0.5  # added to every bin, or one empty bin would make the divergence infinite
MOST_LEVELS = 20
ON_THE_EDGE = 1e-9
ROWS_AT_ONCE = 5000
PAIR_COLUMNS = ["feature", "site", "reference", "smd", "kl", "is_small"]


class Distribution(NamedTuple):
    """One feature at one site."""

    mean: float
    variance: float
    bins: np.ndarray
    is_small: bool


def as_numbers(features: pd.DataFrame) -> pd.DataFrame:
    """Each category's commonest levels become 0 or 1 columns, such as `sex = female`."""
    levels = {
        f"{name} = {level}": (values == level).astype("float32").where(values.notna())
        for name, values in features.select_dtypes("category").items()
        for level in values.value_counts().index[:MOST_LEVELS]
    }
    return pd.concat([features.select_dtypes("number"), pd.DataFrame(levels)], axis="columns")


def splits_off_few(rows: Rows, chosen: np.ndarray) -> bool:
    return not may_split(rows.facts["patient"].to_numpy(), chosen)


def missingness(sites: Mapping[str, Rows]) -> pd.DataFrame:
    records = [
        (name, site, np.average(gaps, weights=rows.weight), splits_off_few(rows, gaps.to_numpy()))
        for site, rows in sites.items()
        for name, gaps in rows.features.isna().items()
    ]
    return pd.DataFrame(records, columns=["feature", "site", "missing", "is_small"])


def differences(sites: Mapping[str, Rows]) -> pd.DataFrame:
    """For each feature and ordered pair of sites that measure it: the SMD, and KL in nats."""
    records = []
    for name in next(iter(sites.values())).features.columns:
        measured = {
            site: rows.with_only([name])[is_measured]
            for site, rows in sites.items()
            if (is_measured := rows.features[name].notna().to_numpy()).any()
        }
        if len(measured) < 2:
            continue
        tied = with_ties_restored([rows.features[name].to_numpy() for rows in measured.values()])
        edges = _edges(np.concatenate(tied))
        distributions = {
            site: _describe(rows, np.searchsorted(edges, values), len(edges) + 1)
            for (site, rows), values in zip(measured.items(), tied, strict=True)
        }
        for (site, here), (reference, there) in permutations(distributions.items(), 2):
            smd, kl = _standardised_difference(here, there), entropy(here.bins, there.bins)
            records.append((name, site, reference, smd, kl, here.is_small or there.is_small))
    return pd.DataFrame(records, columns=PAIR_COLUMNS).astype({"is_small": bool})


def _standardised_difference(here: Distribution, there: Distribution) -> float:
    if np.isclose(here.mean, there.mean, atol=0, rtol=1e-9):  # two constants would give 0/0
        return 0.0
    with np.errstate(divide="ignore"):
        return (here.mean - there.mean) / np.sqrt((here.variance + there.variance) / 2)


def _edges(values: np.ndarray) -> np.ndarray:
    """Each bin's top, but the last's: tenths of all sites' values, or each of a few values."""
    distinct = np.unique(values)
    if len(distinct) <= BINS:
        return distinct[:-1]
    tops = np.unique(np.quantile(values, np.arange(1, BINS) / BINS, method="inverted_cdf"))
    # A ceiling that most patients reach, such as GCS 15, gets a bin of its own.
    return np.unique(np.minimum(tops, distinct[-2]))


def _describe(rows: Rows, bin_of_row: np.ndarray, bin_count: int) -> Distribution:
    values, weight = rows.features.iloc[:, 0].to_numpy(float), rows.weight / rows.weight.mean()
    mean = np.average(values, weights=weight)
    variance = (weight * (values - mean) ** 2).sum() / max(len(values) - 1, 1)
    bins = np.bincount(bin_of_row, weight, bin_count) + EMPTY_BIN_ROWS
    # The mean of a flag, or of a drug that few get, would count them.
    patient = rows.facts["patient"].to_numpy()
    unusual = count_patients(patient[values != np.quantile(values, 0.5, method="lower")])
    may_show = may_describe(count_patients(patient)) and may_count(unusual)
    return Distribution(mean=mean, variance=variance, bins=bins, is_small=not may_show)


def coverage(sites: Mapping[str, Rows], chosen: Sequence[str]) -> pd.DataFrame:
    """The share of each site inside each other's convex hull: of `chosen`, or of two components."""
    if chosen:  # an imputed median would always lie inside
        sites = {
            site: rows[rows.features[list(chosen)].notna().all(axis="columns").to_numpy()]
            for site, rows in sites.items()
        }
    sites = {site: rows for site, rows in sites.items() if len(rows.features) > BINS}
    records = []
    for reference, reference_rows in sites.items():
        features = reference_rows.features
        columns = list(chosen or features.columns[features.max() > features.min()])
        if len(columns) < 2:
            continue
        steps = [] if chosen else [PCA(2, svd_solver="covariance_eigh")]
        project = make_pipeline(StandardScaler(copy=False), *steps)
        medians = pd.Series({name: features[name].astype(float).median() for name in columns})
        try:
            faces = ConvexHull(project.fit_transform(_filled(features, medians))).equations
        except QhullError:  # the points lie on a line
            continue
        for site, rows in sites.items():
            if site != reference:
                inside = np.empty(len(rows.features), dtype=bool)
                for batch in gen_batches(len(inside), ROWS_AT_ONCE):
                    points = project.transform(_filled(rows.features.iloc[batch], medians))
                    # A face is a normal and an offset, which give the distance outside it.
                    beyond = points @ faces[:, :-1].T + faces[:, -1]
                    inside[batch] = (beyond <= ON_THE_EDGE).all(axis=1)
                share = np.average(inside, weights=rows.weight)
                records.append((site, reference, share, splits_off_few(rows, inside)))
    return pd.DataFrame(records, columns=["site", "reference", "inside", "is_small"])


def _filled(features: pd.DataFrame, medians: pd.Series) -> np.ndarray:
    """SimpleImputer would sort a masked copy of all values, and copy them again to fill them."""
    values = features[medians.index].to_numpy(float, copy=True)
    np.copyto(values, medians.to_numpy(), where=np.isnan(values))
    return values
