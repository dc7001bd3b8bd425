"""Take out of a model whatever rests on fewer than 10 patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from models_py.base.privacy import nameable_levels
from models_py.bundles.predictor import Tabular
from models_py.learning import heads
from models_py.learning.crowd import BEYOND_ALL, Crowd, is_common, is_crowd
from models_py.learning.inputs import Input, IsAmong, Number, matrix_of
from models_py.learning.plain import significant

# In full, a leaf's risk is a fraction that gives its count of events.
LEAF_DIGITS = {"risk": 2, "log_odds": 5}


def common_features(features: pd.DataFrame, patient: np.ndarray) -> list[str]:
    """Those to fit on."""
    return [str(name) for name, column in features.items() if is_common(column, patient)]


def blur(model: Tabular, features: pd.DataFrame, patient: np.ndarray) -> Tabular:
    """`features` are the training rows, of `common_features` only."""
    inputs = blurred_inputs(model.inputs, features, patient)
    matrix, head = matrix_of(inputs, features), model.head
    if isinstance(head, heads.Trees):
        crowds = [Crowd(column, patient) for column in matrix.T]
        digits = LEAF_DIGITS[head.leaves]
        trees = [_tree(tree, matrix, patient, crowds, digits) for tree in head.trees]
        # Another site need not have what no tree asks about.
        used = sorted({column for tree in trees for column in tree.input} - {heads.LEAF}) or [0]
        inputs = [inputs[column] for column in used]
        change: dict = {"trees": [_renumbered(tree, used) for tree in trees]}
    elif isinstance(head, heads.AdditiveSteps):
        terms = zip(head.terms, matrix.T, strict=True)
        change = {"terms": [_steps(term, column, patient) for term, column in terms]}
    else:
        change = _silenced(head, rare_flags(inputs, matrix, patient))
    changed = type(head)(**dict(head) | change)
    return Tabular(inputs=inputs, head=changed, correction=model.correction)


def blurred_inputs(
    inputs: Sequence[Input], features: pd.DataFrame, patient: np.ndarray
) -> list[Input]:
    blurred: list[Input] = []
    for model_input in inputs:
        values = features[model_input.feature]
        change: dict = {}
        if isinstance(model_input, IsAmong):
            common = {None, *nameable_levels(values, patient)}
            change["levels"] = [level for level in model_input.levels if level in common]
        else:
            crowd = Crowd(model_input.model_copy(update={"within": None}).values(features), patient)
            if model_input.within:
                change["within"] = tuple(map(crowd.typical, model_input.within))
            if isinstance(model_input, Number) and model_input.fill is not None:
                middle = crowd.middle
                learnt_with_middle = np.isclose(model_input.fill, middle, rtol=1e-6, atol=0)
                change["fill"] = middle if learnt_with_middle else crowd.typical(model_input.fill)
        blurred.append(model_input.model_copy(update=change))
    return blurred


def rare_flags(inputs: Sequence[Input], matrix: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """By input. The weight of a level or a gap that few patients had tells of their outcome."""
    pairs = zip(inputs, matrix.T, strict=True)
    return np.array(
        [
            not (isinstance(model_input, Number) or is_crowd(patient[column > 0]))
            for model_input, column in pairs
        ]
    )


def _silenced(head: heads.Linear | heads.Layers | heads.AdditiveUnits, is_rare: np.ndarray) -> dict:
    if isinstance(head, heads.Linear):
        return {"weights": np.where(is_rare, 0, head.weights).tolist()}
    if isinstance(head, heads.AdditiveUnits):
        pairs = zip(head.terms, is_rare, strict=True)
        return {"terms": [heads.UnitCurve(slope=0) if rare else term for term, rare in pairs]}
    first, *others = head.layers
    weights = np.where(is_rare[:, None], 0, first.weights).tolist()
    return {"layers": [heads.Layer(weights=weights, biases=first.biases), *others]}


def _steps(term: heads.StepCurve, column: np.ndarray, patient: np.ndarray) -> heads.StepCurve:
    """Each new step has the mean of its rows' old scores."""
    crowd, is_missing = Crowd(column, patient), np.isnan(column)
    cuts = sorted(set(map(crowd.cut, term.cuts)) - {BEYOND_ALL, -BEYOND_ALL})
    measured = column[~is_missing].astype(float)
    step = np.searchsorted(cuts, measured, side="right")
    scores = np.bincount(step, term.of(measured), 1) / np.bincount(step, minlength=1).clip(1)
    if_missing = term.if_missing if is_crowd(patient[is_missing]) else 0
    return heads.StepCurve(cuts=cuts, scores=scores.tolist(), if_missing=if_missing)


def _renumbered(tree: heads.Tree, used: list[int]) -> heads.Tree:
    number = {heads.LEAF: heads.LEAF} | {old: new for new, old in enumerate(used)}
    return heads.Tree(**tree.model_dump() | {"input": [number[column] for column in tree.input]})


def _tree(
    tree: heads.Tree, matrix: np.ndarray, patient: np.ndarray, crowds: list[Crowd], digits: int
) -> heads.Tree:
    """A split with few patients on one side gives way to its other side.

    Each new leaf has the mean of its rows' old outputs.
    """
    outputs = tree.of(matrix)
    nodes: list[dict] = []
    pending: list[tuple[int, np.ndarray, dict, str]] = [(0, np.arange(len(matrix)), {}, "root")]
    # Each is an old node, its rows, and the new parent's field that gets its new number.
    while pending:
        old, rows, parent, side = pending.pop()
        node: dict = {"input": heads.LEAF, "left": 0, "right": 0, "missing_left": False}
        if (column := tree.input[old]) != heads.LEAF:
            cut, values = crowds[column].cut(tree.value[old]), matrix[rows, column].astype(float)
            goes_left = ~(values >= cut) if tree.missing_left[old] else values < cut
            sides = [
                (getattr(tree, name)[old], side_rows, node, name)
                for name, side_rows in (("right", rows[~goes_left]), ("left", rows[goes_left]))
                if is_crowd(patient[side_rows])
            ]
            if len(sides) == 1:
                pending.append((sides[0][0], rows, parent, side))
                continue
            if sides:
                node |= {"input": column, "value": cut, "missing_left": tree.missing_left[old]}
                pending += sides
        if "value" not in node:
            node["value"] = significant(outputs[rows].mean(), digits)
        parent[side] = len(nodes)
        nodes.append(node)
    return heads.Tree(**{name: [node[name] for node in nodes] for name in heads.Tree.model_fields})
