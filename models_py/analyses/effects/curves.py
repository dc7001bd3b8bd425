"""Effect curves that may leave the hospital: means over bins of 10 patients or more."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_numeric_dtype

from models_py.base.privacy import count_patients, may_describe

BINS = 14
MOST_LEVELS = 8
COLUMNS = ["value", "level", "effect", "share"]


def round_grid(values: pd.Series) -> np.ndarray:
    """Evenly spaced round numbers over the bulk of the values, so that none is an extreme."""
    low, high = values.astype(float).quantile([0.03, 0.97]).fillna(0)
    if low == high:  # a flag, or a seldom given drug
        rest = values[values != low].dropna()
        other = rest.median() if may_describe(len(rest)) else low + 1
        low, high = sorted([low, other if other != low else low + 1])
    return np.asarray(MaxNLocator(BINS, steps=[1, 2, 5, 10]).tick_values(low, high)).round(10)


def effect_curve(
    values: pd.Series,
    effect: np.ndarray,
    patient: np.ndarray,
    weight: np.ndarray,
    grid: np.ndarray | None = None,
) -> pd.DataFrame:
    """By `value` in the feature's unit, or by `level`: the mean `effect` and `share` of rows.

    A number goes to the nearest point of the grid. Thin bins join their neighbours, and `share`
    is then per grid point. A category's rare levels are left out.
    """
    rows = pd.DataFrame(
        {"value": values.array, "effect": effect, "patient": patient, "weight": weight}
    )
    rows = rows.dropna().assign(effect=lambda rows: rows["effect"] * rows["weight"])
    if not may_describe(rows["patient"].nunique()):
        return pd.DataFrame(columns=COLUMNS, dtype=float)
    if is_numeric_dtype(values):
        bins = _by_number(rows, round_grid(values) if grid is None else grid)
    else:
        bins = _by_level(rows)
    share = (bins["weight"] / bins["weight"].sum() / bins["width"]).round(2)
    bins = bins.assign(effect=bins["effect"] / bins["weight"], share=share)
    return bins.reindex(columns=COLUMNS).reset_index(drop=True)


def _by_number(rows: pd.DataFrame, grid: np.ndarray) -> pd.DataFrame:
    point = np.searchsorted((grid[1:] + grid[:-1]) / 2, rows["value"])
    rows = rows.assign(point=point, moment=point * rows["weight"])
    bins = rows.groupby(_joined(point, rows["patient"].to_numpy()))
    sums = bins[["effect", "weight", "moment"]].sum()
    return sums.assign(
        value=grid[(sums["moment"] / sums["weight"]).round().astype(int)],
        width=bins["point"].max() - bins["point"].min() + 1,
    )


def _by_level(rows: pd.DataFrame) -> pd.DataFrame:
    bins = rows.groupby("value", observed=True)
    is_common = may_describe(bins["patient"].nunique())
    sums = bins[["effect", "weight"]].sum()[is_common].nlargest(MOST_LEVELS, "weight").sort_index()
    return sums.assign(level=sums.index.astype(str), width=1)


def _joined(point: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """Each row's bin: runs of grid points that hold enough patients. A thin end joins the last."""
    ends, start = [], 0
    for end in np.unique(point):
        if may_describe(count_patients(patient[(point >= start) & (point <= end)])):
            ends.append(end)
            start = end + 1
    return np.searchsorted(ends[:-1], point)
