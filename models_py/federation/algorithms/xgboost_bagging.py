"""A baseline, after Schwinn et al.: each round, every site adds its own trees to the model."""

from functools import reduce

import numpy as np

from models_py.federation.algorithms import Algorithm, xgboost
from models_py.federation.boosting import rounds
from models_py.federation.boosting.forest import BinnedTrees, grow
from models_py.federation.boosting.learner import Learner, cuts
from models_py.federation.gate import Aggregate, Reply
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.federation.site import Prepared

ROUNDS = 100
LOCAL_TREES = 2


def trees(site: Prepared, request: Message) -> Reply:
    """Grown from the merged histograms, as XGBoost's own could put one patient in a leaf."""
    learner, forest = Learner.of(site, request), BinnedTrees.read(request, "forest")
    log_odds = learner.log_odds(forest).copy()
    grown, node_sums = forest.only(slice(0)), []
    depth, rate, share = (request[name] for name in xgboost.SHAPE)
    for number in range(forest.size, forest.size + LOCAL_TREES):
        features = xgboost.drawn_features(
            len(request["edges"]), share, site.agreement["seed"], number
        )
        levels = learner.histograms(log_odds, features, number).of_level
        tree, sums = grow(levels, features, depth, request["ridge"], rate)
        tree.add_to(log_odds, learner.bins)
        grown = grown.then(tree)
        node_sums.append(sums)
    _, _, patients = np.stack(node_sums, axis=1)
    reply = {name: Aggregate(values, patients) for name, values in grown.named("own").items()}
    # A node that does not exist is marked as a leaf, which says nothing of anyone.
    reply["own.feature"] = Aggregate(
        grown.feature, np.where(grown.feature < 0, site.patients, patients)
    )
    return reply


def advance(server: Server, state: Message) -> Message:
    request = rounds.model_so_far(state) | xgboost.shape_of(server)
    replies = server.ask_own("trees", ridge=state["ridge"], **request)
    added = reduce(BinnedTrees.then, (BinnedTrees.read(reply, "own") for reply in replies))
    state = rounds.extended(state, added)
    return state | {"is_done": state["round"] >= ROUNDS}


XGBOOST_BAGGING = Algorithm(
    xgboost.start,
    advance,
    xgboost.finish,
    steps={"cuts": cuts, "trees": trees},
    settings=xgboost.SHAPE,
)
