"""Make a site's sparse values fit to send, by merging them into their neighbours."""

import numpy as np
import pandas as pd

from models_py.base.privacy import may_count, may_describe
from models_py.learning.encoding import RARE


def distinct(patient: np.ndarray) -> int:
    """Patients are numbered from 0."""
    return int(np.count_nonzero(np.bincount(patient)))


def one_row_each(patient: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each patient's last of these rows. Counting those cannot overstate distinct patients."""
    last = np.full(patient.max(initial=0) + 1, -1)
    last[patient[rows]] = rows  # of several assignments to one place, the last holds
    return last[last >= 0]


def histogram(cell: np.ndarray, patient: np.ndarray, cells: int) -> list[np.ndarray]:
    """Patients, each counted in one cell, and rows."""
    counted = one_row_each(patient, np.random.default_rng(0).permutation(len(cell)))
    return [np.bincount(counted_cells, minlength=cells) for counted_cells in (cell[counted], cell)]


def bin_groups(patients: np.ndarray) -> np.ndarray:
    """Numbers each line's bins, so that neighbours with one number hold enough patients.

    A line with too few patients in all is one group.
    """
    group = np.empty(patients.shape, dtype=int)
    current, held = np.zeros((2, len(patients)), dtype=int)
    for index, counts in enumerate(patients.T):
        group[:, index] = current
        held += counts
        is_full = may_describe(held)
        current += is_full
        held[is_full] = 0
    # The last bins, if they did not fill a group, join the group before them.
    return np.minimum(group, np.maximum(current - 1, 0)[:, None])


def merged_bins(patients: np.ndarray, *sums: np.ndarray) -> list[np.ndarray]:
    """Patients, then each sum, with every group moved into the bin of its middle patient.

    All are lines by bins. A patient must be counted in at most one bin of a line.
    """
    lines, bins = patients.shape
    # The lines are laid end to end, with group numbers that never repeat, to sum all at once.
    group = (bin_groups(patients) + bins * np.arange(lines)[:, None]).ravel()
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    running = np.cumsum(patients.ravel())
    size = np.add.reduceat(patients.ravel(), starts)
    middle = np.searchsorted(running, np.cumsum(size) - size // 2)
    place = np.where(size > 0, middle, starts)
    merged = []
    for by_bin in (patients, *sums):
        values = np.zeros(by_bin.size, dtype=by_bin.dtype)
        values[place] = np.add.reduceat(by_bin.ravel(), starts)
        merged.append(values.reshape(lines, bins))
    return merged


def without_rare_numbers(values: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """All gaps, if few patients have a value; constant, if few depart from the usual one.

    Otherwise the column's sum would be theirs alone. Returns `values` itself if neither holds.
    """
    measured = np.flatnonzero(~np.isnan(values))
    typical = np.sort(values[one_row_each(patient, measured)])
    if not may_describe(len(typical)):
        return np.full_like(values, np.nan) if len(typical) else values
    usual = typical[len(typical) // 2]
    is_usual = typical == usual
    if not may_describe(is_usual.sum()) or may_describe((~is_usual).sum()):
        return values
    if may_count(distinct(patient[measured[values[measured] != usual]])):
        return values
    return np.where(np.isnan(values), values, usual)


def without_rare_levels(values: pd.Series, patient: np.ndarray) -> pd.Series:
    """Rare levels become unknown; and if few are then unknown, they join the commonest level."""
    patients = pd.Series(patient, values.index).groupby(values).nunique()
    common = patients[may_describe(patients)].drop(RARE, errors="ignore")
    values = values.where(values.isin(common.index))
    is_rarely_unknown = not may_count(distinct(patient[values.isna()]))
    return values.fillna(str(common.idxmax())) if is_rarely_unknown and len(common) else values
