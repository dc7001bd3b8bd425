"""A site's quantiles, and all sites' together."""

from collections.abc import Iterable

import numpy as np

from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import bin_groups, histogram
from models_py.federation.messages import Message

MOST_CUTS = 255
CUT_DIGITS = 3


def sketch(columns: Iterable[tuple[np.ndarray, np.ndarray]]) -> Reply:
    """For each column's values and patients: round cuts with enough patients between them and
    beyond both ends, and the rows below each cut and in all, to the nearest ten."""
    lines = [_cuts(values, patient) for values, patient in columns]
    cuts, below, behind = np.reshape(lines, (-1, 3, MOST_CUTS + 1)).swapaxes(0, 1)
    return {
        "cuts": Aggregate(cuts[:, :-1].astype(np.float32), behind[:, :-1]),
        "below": Aggregate(below[:, :-1], behind[:, :-1]),
        "rows": withholding(below[:, -1], behind[:, -1]),
    }


def _cuts(values: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """Cuts, the rows below them and the patients beside them. The last place is for the totals."""
    line = np.zeros((3, MOST_CUTS + 1))
    if len(values):
        points = _round_points(values)
        cell = np.searchsorted(points, values, "right")
        patients, rows = histogram(cell, patient, len(points) + 1)
        group = bin_groups(patients[None])[0]
        kept, sizes = np.flatnonzero(np.diff(group)), np.bincount(group, patients)
        below = np.cumsum(rows)[kept].round(-1)
        line[:, : len(kept)] = points[kept], below, np.minimum(sizes[:-1], sizes[1:])
        line[1:, -1] = round(len(values), -1), patients.sum()
    return line


def _round_points(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    points = ordered[np.r_[True, np.diff(ordered) > 0]]
    if len(points) > MOST_CUTS:
        points = ordered[np.linspace(0, len(ordered) - 1, MOST_CUTS).astype(int)]
    return np.unique(np.array([f"{point:.{CUT_DIGITS}g}" for point in points], dtype=np.float32))


def pooled_sketches(replies: list[Message]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each column, all sites' cuts and about what share of the values lies below each."""
    pooled = []
    for line in range(len(replies[0]["rows"])):
        sketches = [
            (reply["cuts"][line, kept], reply["below"][line, kept], reply["rows"][line])
            for reply in replies
            if (kept := reply["below"][line] > 0).any()
        ]
        all_cuts = [site_cuts for site_cuts, _, _ in sketches]
        cuts = np.unique(np.concatenate([np.empty(0, np.float32), *all_cuts]))
        # What lies below a site's first cut may be most of its rows, all at a dose of 0.
        below = [
            np.interp(cuts, site_cuts, counts, right=size) for site_cuts, counts, size in sketches
        ]
        rows = sum(size for *_, size in sketches) or 1
        pooled.append((cuts, sum(below, np.zeros(len(cuts))) / rows))
    return pooled
