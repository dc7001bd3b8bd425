"""How far apart two sites' features lie."""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, QhullError
from scipy.stats import entropy
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches

from models_py.base.privacy import SMALLEST_SHOWN, is_small
from models_py.learning.rows import Rows

BINS = 10
EMPTY_BIN_ROWS = 0.5  # added to every bin, or one empty bin would make the divergence infinite
MOST_LEVELS = 20
ON_THE_EDGE = 1e-9
ROWS_AT_ONCE = 5000
PAIR_COLUMNS = ["feature", "site", "reference", "smd", "kl", "is_small"]


def as_numbers(features: pd.DataFrame) -> pd.DataFrame:
    """Each category's commonest levels become 0 or 1 columns, such as `sex = female`."""
    levels = {
        f"{name} = {level}": (values == level).astype("float32").where(values.notna())
        for name, values in features.select_dtypes("category").items()
        for level in values.value_counts().index[:MOST_LEVELS]
    }
    return pd.concat([features.select_dtypes("number"), pd.DataFrame(levels)], axis="columns")


def splits_off_few(rows: Rows, chosen: np.ndarray) -> bool:
    """Whether 1 to 9 patients have the chosen rows, or the others."""
    patient = rows.facts["patient"].to_numpy()
    return any(is_small(len(pd.unique(patient[side]))) for side in (chosen, ~chosen))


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
        edges = _edges(np.concatenate([rows.features[name] for rows in measured.values()]))
        found = {site: _describe(rows, edges) for site, rows in measured.items()}
        for site, reference in permutations(found, 2):
            (mean, variance, bins, few), other = found[site], found[reference]
            gap, spread = mean - other[0], np.sqrt((variance + other[1]) / 2)
            with np.errstate(divide="ignore"):
                smd = 0.0 if np.isclose(mean, other[0], atol=0, rtol=1e-9) else gap / spread
            records.append((name, site, reference, smd, entropy(bins, other[2]), few or other[3]))
    return pd.DataFrame(records, columns=PAIR_COLUMNS).astype({"is_small": bool})


def _edges(values: np.ndarray) -> np.ndarray:
    """Each bin's top, but the last's: tenths of all sites' values, or each of a few values."""
    distinct = np.unique(values)
    if len(distinct) <= BINS:
        return distinct[:-1]
    tops = np.unique(np.quantile(values, np.arange(1, BINS) / BINS, method="inverted_cdf"))
    # A ceiling that most patients reach, such as GCS 15, gets a bin of its own.
    return np.unique(np.minimum(tops, distinct[-2]))


def _describe(rows: Rows, edges: np.ndarray) -> tuple[float, float, np.ndarray, bool]:
    values, weight = rows.features.iloc[:, 0].to_numpy(float), rows.weight / rows.weight.mean()
    mean = np.average(values, weights=weight)
    variance = (weight * (values - mean) ** 2).sum() / max(len(values) - 1, 1)
    bins = np.bincount(np.searchsorted(edges, values), weight, len(edges) + 1) + EMPTY_BIN_ROWS
    # The mean of a flag, or of a drug that few get, would count them.
    patient = rows.facts["patient"].to_numpy()
    unusual = len(pd.unique(patient[values != np.quantile(values, 0.5, method="lower")]))
    return mean, variance, bins, len(pd.unique(patient)) < SMALLEST_SHOWN or is_small(unusual)


def coverage(sites: Mapping[str, Rows], chosen: Sequence[str]) -> pd.DataFrame:
    """The share of each site inside each other's convex hull: of `chosen`, or of two components."""
    if chosen:  # an imputed median would always lie inside
        sites = {
            site: rows[rows.features[list(chosen)].notna().all(axis="columns").to_numpy()]
            for site, rows in sites.items()
        }
    sites = {site: rows for site, rows in sites.items() if len(rows.features) > BINS}
    records = []
    for reference, own in sites.items():
        columns = list(chosen or own.features.columns[own.features.max() > own.features.min()])
        if len(columns) < 2:
            continue
        steps = [] if chosen else [PCA(2, svd_solver="covariance_eigh")]
        project = make_pipeline(StandardScaler(copy=False), *steps)
        medians = pd.Series({name: own.features[name].astype(float).median() for name in columns})
        try:
            faces = ConvexHull(project.fit_transform(_filled(own.features, medians))).equations
        except QhullError:  # the points lie on a line
            continue
        for site, rows in sites.items():
            if site != reference:
                inside = np.empty(len(rows.features), dtype=bool)
                for batch in gen_batches(len(inside), ROWS_AT_ONCE):
                    points = project.transform(_filled(rows.features.iloc[batch], medians))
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
