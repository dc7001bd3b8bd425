"""The pooled model's trees, each level grown from the sites' summed histograms."""

from functools import partial

import numpy as np

from models_py.base.errors import WardhouseError
from models_py.federation.algorithms import Algorithm
from models_py.federation.boosting import learner, rounds
from models_py.federation.boosting.forest import BinnedTrees, grow
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.learning.estimators.xgboost import TREE_SETTINGS
from models_py.learning.heads import Trees
from models_py.learning.risk_model import TabularModel

SHAPE = ("max_depth", "learning_rate", "colsample_bytree")
MOST_DEPTH = 10  # each level doubles the histograms that a site sends


def shape_of(server: Server) -> Message:
    return {name: server.setting(name, TREE_SETTINGS[name]) for name in SHAPE}


def drawn_features(width: int, share: float, seed: int, tree: int) -> np.ndarray:
    order = np.random.default_rng([seed, tree]).permutation(width)
    return np.sort(order[: max(int(share * width), 1)])


def start(server: Server) -> Message:
    if (depth := shape_of(server)["max_depth"]) > MOST_DEPTH:
        raise WardhouseError(f"A federation takes a max_depth of {MOST_DEPTH} at most.")
    state = rounds.start(server, depth)
    trees = server.setting("n_estimators", None)
    return state | ({"is_trial": False, "rounds": trees} if trees else {})


def advance(server: Server, state: Message) -> Message:
    depth, rate, share = shape_of(server).values()
    features = drawn_features(len(state["edges"]), share, server.agreement["seed"], state["round"])

    def new_tree(ask: rounds.Ask) -> BinnedTrees:
        return grow(partial(ask, features), features, depth, state["ridge"], rate)[0]

    return rounds.advance(server, state, new_tree)


def finish(estimator: TabularModel, state: Message) -> Trees:
    trees = BinnedTrees.read(state, "forest").cut_at(state["edges"])
    return Trees(leaves="log_odds", intercept=state["start"], trees=trees)


XGBOOST = Algorithm(start, advance, finish, steps=learner.STEPS, settings=(*SHAPE, "n_estimators"))
