"""A site's gradient histograms, with enough patients in every bin."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from models_py.base.privacy import may_describe
from models_py.federation.boosting.forest import GAP, BinnedTrees
from models_py.federation.merging import distinct, merged_bins, one_row_each
from models_py.learning.heads import LEAF

CELLS_AT_ONCE = 200_000  # of the matrix of bins, so that the work stays in the processor's cache


class Histograms:
    """For one tree, as it grows."""

    def __init__(
        self,
        bins: np.ndarray,
        patient: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray,
        log_odds: np.ndarray,
        features: np.ndarray,
    ) -> None:
        risk = expit(log_odds)
        gradient, hessian = weight * (risk - label), weight * risk * (1 - risk)
        # As float32, whose sums in float64 are all but exact, whatever their order.
        summed = np.column_stack([gradient, hessian, np.ones(len(risk))]).astype(np.float32)
        self._summed = summed.astype(float)
        self._bins, self._patient, self._features = bins, patient, features
        self._drawn_bins = np.ascontiguousarray(bins[:, features])  # a row's lie together
        rows = np.flatnonzero(weight)
        self._nodes = {0: (rows, self._sums(rows))}

    def of_level(self, tree: BinnedTrees, level: int) -> np.ndarray:
        """Gradient, Hessian and a lower bound on patients; by node, feature and bin."""
        first = 2**level - 1
        for node in range(first):
            is_split = node in self._nodes and tree.feature[0, node] != LEAF
            if is_split and 2 * node + 1 not in self._nodes:
                self._split(tree, node)
        histogram = np.zeros((3, 2**level, len(self._features), GAP + 1))
        for node, (rows, sums) in self._nodes.items():
            if first <= node <= 2 * first and len(rows):
                histogram[:, node - first] = sums
                if len(counted := one_row_each(self._patient, rows)) < len(rows):
                    histogram[2, node - first] = self._sums(counted)[2]
        return merged(histogram.reshape(3, -1, GAP + 1)).reshape(histogram.shape)

    def _split(self, tree: BinnedTrees, node: int) -> None:
        rows, sums = self._nodes[node]
        sides = tree.children(node, self._bins, rows)
        patients = [distinct(self._patient[side]) for side in sides]
        small = int(patients[1] < patients[0])
        # Too few follow the others. Were they just withheld, subtraction would give their sum.
        if not may_describe(patients[small]):
            sides[small], sides[1 - small] = rows[:0], rows
        small_sums = self._sums(sides[small])
        self._nodes[2 * node + 1 + small] = sides[small], small_sums
        self._nodes[2 * node + 2 - small] = sides[1 - small], sums - small_sums

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        """A sparse matrix with a 1 for each row's bin of each feature, times the rows' values."""
        width = len(self._features)
        first_bins = np.arange(width, dtype=np.int32) * (GAP + 1)
        sums, step = np.zeros((width * (GAP + 1), 3)), max(CELLS_AT_ONCE // width, 1)
        ones = np.ones(min(step, len(rows)) * width)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            places = (self._drawn_bins.take(part, axis=0) + first_bins).ravel()
            row_starts = np.arange(0, len(places) + 1, width, dtype=np.int32)
            is_in_bin = sparse.csc_array(
                (ones[: len(places)], places, row_starts), shape=(len(sums), len(part))
            )
            sums += is_in_bin @ self._summed.take(part, axis=0)
        return sums.T.reshape(3, width, GAP + 1)


def merged(histogram: np.ndarray) -> np.ndarray:
    """Each line keeps its totals, unless it has too few patients in all and is withheld."""
    values, gaps = histogram[..., :GAP].copy(), histogram[..., GAP].copy()
    has_few_values = ~may_describe(values[2].sum(axis=-1))
    gaps += values.sum(axis=-1) * has_few_values
    values[:, has_few_values] = 0
    values[[2, 0, 1]] = merged_bins(values[2].astype(int), values[0], values[1])
    # Too few patients with a gap join the fullest bin.
    lines = np.flatnonzero(~may_describe(gaps[2]))
    values[:, lines, values[2, lines].argmax(axis=-1)] += gaps[:, lines]
    gaps[:, lines] = 0
    result = np.concatenate([values, gaps[..., None]], axis=-1)
    return np.where(may_describe(result[2]), result, 0)
