"""Fill gaps as scikit-learn's KNNImputer does, in a fraction of its time and memory.

That one counts shared features without BLAS, and searches again for every column.
"""

from dataclasses import dataclass

import numpy as np

NEIGHBOURS = 5
PAIRS_AT_ONCE = 2_000_000
# A rank holds a distance above a donor's number, so that of equally near donors the first wins.
DONOR_BITS = 32
UNRELATED = int(np.float32(np.inf).view(np.int32)) << DONOR_BITS


@dataclass(frozen=True, eq=False)
class NeighbourImputer:
    """The mean of the nearest training rows that have the feature.

    Distance is the mean squared difference over the features that both rows have. A row that
    shares none with any donor gets the feature's mean.
    """

    donors: np.ndarray  # the training rows

    def filled(self, matrix: np.ndarray) -> np.ndarray:
        filled = matrix.copy()
        is_known, values = _split(self.donors)
        terms, means = np.hstack([values**2, values, is_known]), values.sum(0) / is_known.sum(0)
        groups = [
            (columns, np.flatnonzero(is_known[:, columns[0]]), values[:, columns])
            for columns in _measured_together(is_known)
        ]
        incomplete = np.flatnonzero(np.isnan(filled).any(axis=1))
        step = max(PAIRS_AT_ONCE // len(values), 1)
        for start in range(0, len(incomplete), step):
            rows = filled[chosen := incomplete[start : start + step]]
            ranks, is_gap = _ranks(rows, terms, is_known), np.isnan(rows)
            estimates = np.empty(rows.shape)
            for columns, donors, offered in groups:
                if len(lacking := np.flatnonzero(is_gap[:, columns].any(axis=1))):
                    to_donors = ranks[lacking].take(donors, axis=1)
                    nearest = _nearest_mean(to_donors, offered, means[columns])
                    estimates[lacking[:, None], columns] = nearest
            rows[is_gap] = estimates[is_gap]
            filled[chosen] = rows
        return filled


def _split(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """1 where a value is known, and the values with 0 for a gap."""
    return (~np.isnan(matrix)).astype(np.float32), np.nan_to_num(matrix.astype(float))


def _measured_together(is_known: np.ndarray) -> list[list[int]]:
    """Columns with the same donors, such as a concept's minimum and maximum, share a search."""
    groups: dict[bytes, list[int]] = {}
    for column, is_donor in enumerate(is_known.T):
        groups.setdefault(is_donor.tobytes(), []).append(column)
    return list(groups.values())


def _ranks(rows: np.ndarray, donor_terms: np.ndarray, donor_is_known: np.ndarray) -> np.ndarray:
    """By row and donor: whole numbers in the order of the distances."""
    is_known, values = _split(rows)
    shared = is_known @ donor_is_known.T
    # The sum of (x - y)^2 = x^2 - 2xy + y^2 over the shared features, as one matrix product.
    distance = np.hstack([is_known, -2 * values, values**2]) @ donor_terms.T
    distance /= np.maximum(shared, 1)
    # In float32 and away from 0, equal distances stay equal whatever the products' rounding.
    rounded = np.add(distance, 1, out=distance).astype(np.float32)
    rounded[shared == 0] = np.inf
    ranks = rounded.view(np.int32).astype(np.int64)  # positive floats sort as their bits do
    ranks <<= DONOR_BITS
    ranks |= np.arange(len(donor_terms))
    return ranks


def _nearest_mean(ranks: np.ndarray, values: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    ranks.partition(min(NEIGHBOURS, ranks.shape[1]) - 1)
    nearest = np.sort(ranks[:, :NEIGHBOURS])
    counts = (nearest < UNRELATED)[:, :, None]
    total = (values[nearest % 2**DONOR_BITS] * counts).sum(axis=1)
    return np.where(counts[:, 0], total / counts.sum(axis=1).clip(1), otherwise)
