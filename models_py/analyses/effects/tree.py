"""The top of a decision tree, cut off before any group of 1 to 9 patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.effects.terms import InputLabel, input_labels
from models_py.analyses.report.drawing import SOFT
from models_py.base.privacy import may_count
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

DEEPEST = 3


@dataclass(frozen=True)
class TreeNode:
    condition: str
    share: float  # of the rows
    rate: float  # of the outcome
    children: tuple["TreeNode", ...]


def shown_tree(fitted: Fitted, rows: Rows) -> TreeNode:
    tree, inputs = fitted.model.classifier_.tree_, input_labels(fitted.model)
    features = fitted.inputs(rows.features)
    matrix, patient = fitted.model.matrix(features), rows.facts["patient"].to_numpy()
    label, weight = rows.label, rows.weight

    def is_safe(chosen: np.ndarray) -> bool:
        counts = [len(np.unique(patient[chosen & (label == outcome)])) for outcome in (0, 1)]
        return any(counts) and may_count(*counts)

    def node(index: int, chosen: np.ndarray, condition: str, depth: int) -> TreeNode:
        children: tuple[TreeNode, ...] = ()
        if depth < DEEPEST and tree.children_left[index] >= 0:
            column, cut = matrix[:, tree.feature[index]], tree.threshold[index]
            sides = (chosen & (column <= cut), chosen & (column > cut))
            if all(map(is_safe, sides)):
                low, high = _conditions(inputs[tree.feature[index]], features, column, cut)
                children = (
                    node(tree.children_left[index], sides[0], low, depth + 1),
                    node(tree.children_right[index], sides[1], high, depth + 1),
                )
        rate = np.average(label[chosen], weights=weight[chosen])
        return TreeNode(condition, weight[chosen].sum() / weight.sum(), rate, children)

    return node(0, np.ones(len(label), dtype=bool), "All", 0)


def _conditions(
    split: InputLabel, features: pd.DataFrame, column: np.ndarray, cut: float
) -> tuple[str, str]:
    name, values = split.feature, features[split.feature]
    if split.kind == "missing":
        return f"{name}\nmeasured", f"{name}\nnot measured"
    if split.kind == "level":
        return f"{name}\nis not {split.level}", f"{name}\nis {split.level}"
    # The matrix may be standardised.
    value = np.interp(cut, np.sort(column[values.notna()]), np.sort(values.dropna()))
    return f"{name}\n≤ {value:.3g}", f"{name}\n> {value:.3g}"


def draw_tree(panel: Axes, root: TreeNode) -> None:
    """From left to right, where long names have room."""
    leaves = 0

    def place(node: TreeNode, depth: int) -> float:
        nonlocal leaves
        heights = [place(child, depth + 1) for child in node.children]
        leaves += not heights
        height = float(np.mean(heights)) if heights else leaves
        for end in heights:
            elbow = [depth, depth + 0.5, depth + 0.5, depth + 1], [height, height, end, end]
            panel.plot(*elbow, color=SOFT, lw=0.8)
        text = f"{node.condition}: {node.share:.0%} of rows, risk {node.rate:.0%}"
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": SOFT}
        panel.text(depth, height, text, ha="center", va="center", size=7.5, bbox=box)
        return height

    place(root, 0)
    panel.set(xlim=(-0.5, DEEPEST + 0.5), ylim=(leaves + 0.6, 0.4))
    panel.set_axis_off()
