"""Trees as plain arrays, and how to grow one from histograms."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from models_py.federation.messages import Message
from models_py.learning.heads import LEAF, Tree

VALUE_BINS = 64
GAP = VALUE_BINS  # the bin of missing values
# The edges under which a matrix of bins is its own values: bin b ends before b + 1.
BIN_EDGES = np.arange(1, VALUE_BINS + 1)
LEAST_HESSIAN = 1  # in a child, as in XGBoost


class BinnedTrees(NamedTuple):
    """Each array is trees by nodes. Node n's children are 2n + 1 and 2n + 2."""

    feature: np.ndarray  # LEAF, or the input that splits the node
    cut: np.ndarray  # bins up to this one go left
    gaps_left: np.ndarray
    value: np.ndarray  # log-odds

    @classmethod
    def blank(cls, trees: int, depth: int) -> Self:
        shape = trees, 2 ** (depth + 1) - 1
        return cls(
            np.full(shape, LEAF, np.int32),
            *(np.zeros(shape, kind) for kind in (np.uint8, bool, np.float32)),
        )

    @classmethod
    def read(cls, message: Message, name: str) -> Self:
        return cls(*(message[f"{name}.{part}"] for part in cls._fields))

    def named(self, name: str) -> Message:
        return {f"{name}.{part}": values for part, values in self._asdict().items()}

    @property
    def size(self) -> int:
        return len(self.feature)

    def only(self, trees: slice | np.ndarray) -> "BinnedTrees":
        return BinnedTrees(*(by_tree[trees] for by_tree in self))

    def then(self, other: "BinnedTrees") -> "BinnedTrees":
        return BinnedTrees(*map(np.concatenate, zip(self, other, strict=True)))

    def children(self, node: int, bins: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """The rows that go left at a node of the first tree, and those that go right."""
        row_bins = bins[:, self.feature[0, node]][rows]
        is_left = row_bins <= self.cut[0, node]
        if self.gaps_left[0, node]:
            is_left |= row_bins == GAP
        return [rows[is_left], rows[~is_left]]

    def cut_at(self, edges: np.ndarray) -> list[Tree]:
        """The trees for values, whose bins end at these `edges`: by input, then by bin."""
        trees = []
        for feature, cut, gaps_left, value in zip(*self, strict=True):
            splits = np.flatnonzero(feature != LEAF)
            nodes = np.sort(np.r_[0, 2 * splits + 1, 2 * splits + 2])  # those that exist
            is_leaf = feature[nodes] == LEAF
            left = np.searchsorted(nodes, 2 * nodes + 1)
            tree = Tree(
                input=feature[nodes].tolist(),
                value=np.where(feature == LEAF, value, edges[feature, cut])[nodes].tolist(),
                left=np.where(is_leaf, LEAF, left).tolist(),
                right=np.where(is_leaf, LEAF, left + 1).tolist(),
                missing_left=gaps_left[nodes].tolist(),
            )
            trees.append(tree)
        return trees

    def add_to(self, log_odds: np.ndarray, bins: np.ndarray) -> None:
        for tree in self.cut_at(np.broadcast_to(BIN_EDGES, (bins.shape[1], VALUE_BINS))):
            log_odds += tree.of(bins, gap=GAP)


class Splits(NamedTuple):
    """The best split of each line of a histogram."""

    gain: np.ndarray
    cut: np.ndarray
    gaps_left: np.ndarray
    sides: np.ndarray  # sums, by lines, by left and right


def best_splits(histogram: np.ndarray, ridge: float) -> Splits:
    """`histogram` is sums (gradient, Hessian, any others), by lines, by bins."""
    # The new axis is the way that gaps go: right, then left.
    below = np.cumsum(histogram[..., :GAP], axis=-1)
    left = np.stack([below, below + histogram[..., GAP:]], axis=2)
    whole = left[:, :, 1:, -1:]
    right = whole - left
    gain = sum(side[0] ** 2 / (side[1] + ridge) for side in (left, right))
    gain -= whole[0] ** 2 / (whole[1] + ridge)
    gain[np.minimum(left[1], right[1]) < LEAST_HESSIAN] = 0

    line = np.arange(len(gain))
    way = gain.max(axis=2).argmax(axis=1)
    gain = gain[line, way]
    # Merging leaves runs of empty bins, and the cut goes in the middle of one.
    first, last = gain.argmax(axis=1), GAP - 1 - gain[:, ::-1].argmax(axis=1)
    cut = np.where(last == GAP - 1, last, (first + last) // 2)
    sides = np.stack([left[:, line, way, cut], right[:, line, way, cut]], axis=-1)
    # Where training saw no gap, one goes with the majority.
    gaps_left = np.where(histogram[1, :, GAP] > 0, way == 1, sides[1, :, 0] >= sides[1, :, 1])
    return Splits(gain[line, cut], cut, gaps_left, sides)


def leaf_values(sums: np.ndarray, ridge: float, rate: float) -> np.ndarray:
    return -rate * sums[0] / (sums[1] + ridge)


def grow(
    histograms: Callable[[BinnedTrees, int], np.ndarray],
    features: np.ndarray,
    depth: int,
    ridge: float,
    rate: float,
) -> tuple[BinnedTrees, np.ndarray]:
    """A tree, and the sums of each of its nodes.

    `histograms(tree so far, level)` is sums, by the level's nodes, by `features`, by bins.
    """
    tree = BinnedTrees.blank(1, depth)
    for level in range(depth):
        histogram, first = histograms(tree, level), 2**level - 1
        if not level:
            sums = np.zeros((len(histogram), tree.value.size))
            sums[:, 0] = histogram[:, 0, 0].sum(axis=-1)
        splits = best_splits(histogram.reshape(len(histogram), -1, GAP + 1), ridge)
        gains = splits.gain.reshape(-1, len(features))
        for place in np.flatnonzero(gains.max(axis=1) > 0):
            node, best = first + place, gains[place].argmax()
            line = place * len(features) + best
            tree.feature[0, node] = features[best]
            tree.cut[0, node], tree.gaps_left[0, node] = splits.cut[line], splits.gaps_left[line]
            sums[:, 2 * node + 1 : 2 * node + 3] = splits.sides[:, line]
        if gains.max() <= 0:
            break
    tree.value[0] = leaf_values(sums, ridge, rate)
    return tree, sums
