"""The top of a decision tree, cut off before any group of 1 to 9 patients."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes

from models_py.analyses.effects.terms import InputLabel, input_labels
from models_py.analyses.report.drawing import SOFT
from models_py.base.privacy import may_count
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

DEEPEST = 3
LETTERS, INDENT_LETTERS, LINE_INCHES = 56, 4, 0.14


@dataclass(frozen=True)
class TreeNode:
    condition: str
    share: float  # of the rows
    rate: float  # of the outcome
    children: tuple["TreeNode", ...]


def shown_tree(fitted: Fitted, rows: Rows) -> TreeNode:
    tree, inputs = fitted.model.classifier_.tree_, input_labels(fitted.model)
    rows = replace(rows, features=fitted.inputs(rows.features))
    matrix, patient = fitted.model.matrix(rows.features), rows.facts["patient"].to_numpy()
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
                low, high = _conditions(inputs[tree.feature[index]], rows, column, cut)
                children = (
                    node(tree.children_left[index], sides[0], low, depth + 1),
                    node(tree.children_right[index], sides[1], high, depth + 1),
                )
        rate = np.average(label[chosen], weights=weight[chosen])
        return TreeNode(condition, weight[chosen].sum() / weight.sum(), rate, children)

    return node(0, np.ones(len(label), dtype=bool), "All", 0)


def _conditions(split: InputLabel, rows: Rows, column: np.ndarray, cut: float) -> tuple[str, str]:
    record, values = rows.records[split.feature], rows.features[split.feature]
    if split.kind == "missing":
        return f"{record.label} measured", f"{record.label} not measured"
    if split.kind == "level":
        return f"{record.label} is not {split.level}", f"{record.label} is {split.level}"
    # The matrix may be standardised.
    value = np.interp(cut, np.sort(column[values.notna()]), np.sort(values.dropna()))
    return f"{record.title} ≤ {value:.3g}", f"{record.title} > {value:.3g}"


def outline(node: TreeNode, depth: int = 0) -> Iterator[tuple[int, str]]:
    """Each node's depth and text, from the top down."""
    condition = fill(node.condition, LETTERS - depth * INDENT_LETTERS)
    yield depth, f"{condition}\n{node.share:.0%} of rows, risk {node.rate:.0%}"
    for child in node.children:
        yield from outline(child, depth + 1)


def draw_tree(panel: Axes, root: TreeNode) -> None:
    """As an outline, which fits a narrow column however long the names are."""
    line = 0.0
    ends: dict[int, float] = {}  # by depth: where the last node's text ended
    for depth, text in outline(root):
        left = depth * INDENT_LETTERS
        if depth:
            stem = left - INDENT_LETTERS + 1
            elbow = [stem, stem, left - 0.5], [ends[depth - 1], line + 0.4, line + 0.4]
            panel.plot(*elbow, color=SOFT, lw=0.8)
        panel.text(left, line, text, va="top")
        ends[depth] = line + text.count("\n") + 1
        line = ends[depth] + 0.5
    panel.set(xlim=(0, LETTERS), ylim=(line, 0))
    panel.set_axis_off()


def tree_finding(root: TreeNode) -> str:
    """Every branch, to its end."""

    def branches(node: TreeNode, before: list[str]) -> Iterator[str]:
        if not node.children:
            yield f"{' and '.join(before) or node.condition}: risk {node.rate:.0%}."
        for child in node.children:
            yield from branches(child, [*before, child.condition])

    return " ".join(branches(root, []))
