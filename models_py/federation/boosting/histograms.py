"""A site's gradient histograms, with enough patients in every bin."""

import numpy as np
from scipy.special import expit

# Not public, but five times as fast as a sparse product. A test compares it with NumPy's sums.
from sklearn.ensemble._hist_gradient_boosting.histogram import HistogramBuilder

from models_py.base.privacy import FEWEST_PATIENTS
from models_py.federation.boosting.forest import GAP, LEAF, Forest
from models_py.federation.merging import distinct, merged_bins, one_row_each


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
        self._builder = HistogramBuilder(
            bins, GAP + 1, gradient.astype(np.float32), hessian.astype(np.float32), False, 1
        )
        self._bins, self._patient, self._features = bins, patient, features.astype(np.uint32)
        rows = np.flatnonzero(weight)
        self._nodes = {0: (rows, self._sums(rows))}

    def of_level(self, tree: Forest, level: int) -> np.ndarray:
        """Gradient, Hessian and a lower bound on patients; by node, feature and bin."""
        first = 2**level - 1
        for node in range(first):
            is_split = node in self._nodes and tree.feature[0, node] != LEAF
            if is_split and 2 * node + 1 not in self._nodes:
                self._split(tree, node)
        found = np.zeros((3, 2**level, len(self._features), GAP + 1))
        for node, (rows, sums) in self._nodes.items():
            if first <= node <= 2 * first and len(rows):
                found[:, node - first] = sums
                if len(counted := one_row_each(self._patient, rows)) < len(rows):
                    found[2, node - first] = self._sums(counted)[2]
        return merged(found.reshape(3, -1, GAP + 1)).reshape(found.shape)

    def _split(self, tree: Forest, node: int) -> None:
        rows, sums = self._nodes[node]
        sides = tree.children(0, node, self._bins, rows)
        patients = [distinct(self._patient[each]) for each in sides]
        small = int(patients[1] < patients[0])
        # Too few follow the others. Were they just withheld, subtraction would give their sum.
        if patients[small] < FEWEST_PATIENTS:
            sides[small], sides[1 - small] = rows[:0], rows
        own = self._sums(sides[small])
        self._nodes[2 * node + 1 + small] = sides[small], own
        self._nodes[2 * node + 2 - small] = sides[1 - small], sums - own

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        found = self._builder.compute_histograms_brute(rows.astype(np.uint32), self._features)
        found = np.asarray(found)[self._features]
        return np.stack([found["sum_gradients"], found["sum_hessians"], found["count"]])


def merged(histogram: np.ndarray) -> np.ndarray:
    """Each line keeps its totals, unless it has too few patients in all and is withheld."""
    values, gaps = histogram[..., :GAP].copy(), histogram[..., GAP].copy()
    has_few_values = values[2].sum(axis=-1) < FEWEST_PATIENTS
    gaps += values.sum(axis=-1) * has_few_values
    values[:, has_few_values] = 0
    values[[2, 0, 1]] = merged_bins(values[2].astype(int), values[0], values[1])
    lines = np.flatnonzero(gaps[2] < FEWEST_PATIENTS)
    values[:, lines, values[2, lines].argmax(axis=-1)] += gaps[:, lines]
    gaps[:, lines] = 0
    result = np.concatenate([values, gaps[..., None]], axis=-1)
    return np.where(result[2] >= FEWEST_PATIENTS, result, 0)
