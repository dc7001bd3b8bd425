"""One curve per feature, boosted across sites: a round adds a step to those that gain most."""

import warnings

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier

from models_py.federation.algorithms import Algorithm
from models_py.federation.boosting import learner, rounds
from models_py.federation.boosting.forest import LEAF, Forest, best_splits, leaf_values
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.learning.risk_model import TabularModel

# Their product is below 1, so that even identical features cannot overshoot together.
CURVES_A_ROUND = 8
RATE = 0.1


def start(server: Server) -> Message:
    return rounds.start(server, depth=1)


def advance(server: Server, state: Message) -> Message:
    def new_steps(ask: rounds.Ask) -> tuple[Forest, np.ndarray]:
        histogram = ask(np.arange(len(state["edges"])), Forest.blank(1, 1), 0)[:, 0]
        splits = best_splits(histogram, state["ridge"])
        best = np.argsort(-splits.gain, kind="stable")[:CURVES_A_ROUND]
        best = best[splits.gain[best] > 0]
        stumps, sides = Forest.blank(max(len(best), 1), 1), splits.sides[:, best]
        cover, made = np.zeros(stumps.value.shape), slice(len(best))
        stumps.feature[made, 0], stumps.cut[made, 0] = best, splits.cut[best]
        stumps.gaps_left[made, 0] = splits.gaps_left[best]
        stumps.value[made, 1:] = leaf_values(sides, state["ridge"], RATE)
        cover[made, 1:] = sides[1]
        return stumps, cover

    return rounds.advance(server, state, new_steps)


def finish(model: TabularModel, state: Message) -> TabularModel:
    """The library's own model, fitted on made-up rows for its bins, and then given the curves."""
    stumps = Forest.read(state, "forest")
    edges = [each[each < rounds.NO_EDGE].astype(float) for each in state["edges"]]
    classifier = model.classifier_ = ExplainableBoostingClassifier(
        feature_types=[each.tolist() or "continuous" for each in edges],
        interactions=0,
        max_rounds=0,
        outer_bags=1,
        validation_size=0,
        n_jobs=1,
    )
    with warnings.catch_warnings(action="ignore"):
        classifier.fit(np.zeros((2, len(edges))), [0, 1])
    # The library's bins: gaps, then the values', then one for unseen text.
    curves = [np.zeros(len(each) + 3) for each in edges]
    intercept = state["start"]
    for feature, cut, gaps_left, value, cover in zip(*stumps, state["cover"], strict=True):
        if feature[0] != LEAF:
            level = np.average(value[1:], weights=cover[1:])
            curve, (left, right) = curves[feature[0]], value[1:] - level
            curve[0] += left if gaps_left[0] else right
            curve[1:-1] += np.where(np.arange(len(curve) - 2) <= cut[0], left, right)
            intercept += level
    classifier.term_scores_, classifier.intercept_ = curves, np.array([intercept])
    return model


EBM = Algorithm(start, advance, finish, steps=learner.STEPS)
