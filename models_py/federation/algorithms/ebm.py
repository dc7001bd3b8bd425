"""One curve per feature, boosted across sites: a round adds a step to those that gain most."""

import numpy as np

from models_py.federation.algorithms import Algorithm
from models_py.federation.boosting import learner, rounds
from models_py.federation.boosting.forest import GAP, BinnedTrees, best_splits, leaf_values
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.learning.heads import AdditiveSteps, StepCurve
from models_py.learning.risk_model import TabularModel

# Their product is below 1, so that even identical features cannot overshoot together.
CURVES_A_ROUND = 8
RATE = 0.1


def start(server: Server) -> Message:
    return rounds.start(server, depth=1)


def advance(server: Server, state: Message) -> Message:
    def new_steps(ask: rounds.Ask) -> BinnedTrees:
        histogram = ask(np.arange(len(state["edges"])), BinnedTrees.blank(1, 1), 0)[:, 0]
        splits = best_splits(histogram, state["ridge"])
        best = np.argsort(-splits.gain, kind="stable")[:CURVES_A_ROUND]
        best = best[splits.gain[best] > 0]
        stumps, made = BinnedTrees.blank(max(len(best), 1), 1), slice(len(best))
        stumps.feature[made, 0], stumps.cut[made, 0] = best, splits.cut[best]
        stumps.gaps_left[made, 0] = splits.gaps_left[best]
        stumps.value[made, 1:] = leaf_values(splits.sides[:, best], state["ridge"], RATE)
        return stumps

    return rounds.advance(server, state, new_steps)


def finish(estimator: TabularModel, state: Message) -> AdditiveSteps:
    """An input's curve is the sum of its stumps, at each of its bins."""
    stumps, curves = BinnedTrees.read(state, "forest"), []
    every_bin = np.tile(np.arange(GAP + 1)[:, None], len(state["edges"])).copy(order="F")
    for column, edges in enumerate(state["edges"]):
        cuts, scores = edges[edges < rounds.NO_EDGE].tolist(), np.zeros(GAP + 1)
        stumps.only(stumps.feature[:, 0] == column).add_to(scores, every_bin)
        curves.append(
            StepCurve(cuts=cuts, scores=scores[: len(cuts) + 1].tolist(), if_missing=scores[GAP])
        )
    return AdditiveSteps(intercept=state["start"], terms=curves)


EBM = Algorithm(start, advance, finish, steps=learner.STEPS)
