"""The server's side of boosting. As when pooled, a trial on four fifths of the patients chooses
the number of rounds, and the model is then trained on all."""

from collections.abc import Callable

import numpy as np

from models_py.federation.boosting.forest import VALUE_BINS, BinnedTrees
from models_py.federation.messages import Message, total
from models_py.federation.server import Server
from models_py.federation.sketches import pooled_sketches
from models_py.learning.estimators import xgboost

# Given the features, the tree so far and a level, all sites' summed histograms.
Ask = Callable[[np.ndarray, BinnedTrees, int], np.ndarray]
NO_EDGE = np.finfo(np.float32).max


def start(server: Server, depth: int) -> Message:
    sketches = pooled_sketches(server.ask_own("cuts"))
    edges = np.full((len(sketches), VALUE_BINS), NO_EDGE)
    for line, (cuts, share) in zip(edges, sketches, strict=True):
        if len(cuts) >= VALUE_BINS:
            nearest = np.searchsorted(share, np.arange(1, VALUE_BINS) / VALUE_BINS)
            cuts = np.unique(cuts[np.minimum(nearest, len(cuts) - 1)])
        line[: len(cuts)] = cuts
    agreement = server.agreement
    return {
        "edges": edges,
        "start": float(np.log(agreement["outcomes"][1] / agreement["outcomes"][0])),
        "ridge": xgboost.RIDGE * agreement["rows"] / agreement["patients"],
        "is_trial": True,
        "losses": np.empty(0),
        **emptied(BinnedTrees.blank(0, depth)),
    }


def emptied(forest: BinnedTrees) -> Message:
    return {"round": 0, **forest.only(slice(0)).named("forest")}


def extended(state: Message, trees: BinnedTrees) -> Message:
    forest = BinnedTrees.read(state, "forest").then(trees)
    return state | forest.named("forest") | {"round": state["round"] + 1}


def model_so_far(state: Message) -> Message:
    return BinnedTrees.read(state, "forest").named("forest") | {
        name: state[name] for name in ("edges", "start")
    }


def advance(server: Server, state: Message, new_trees: Callable[[Ask], BinnedTrees]) -> Message:
    """`new_trees` gives one round's trees."""
    losses = state["losses"].tolist()
    request = model_so_far(state) | {"is_trial": state["is_trial"]}

    def ask(features: np.ndarray, tree: BinnedTrees, level: int) -> np.ndarray:
        asked = request | tree.named("tree")
        replies = server.ask_own("histograms", features=features, level=level, **asked)
        if "loss" in replies[0]:
            losses.append(total(replies, "loss"))
        return total(replies, "sums")

    state = extended(state, new_trees(ask)) | {"losses": np.array(losses)}
    if not state["is_trial"]:
        return state | {"is_done": state["round"] >= state["rounds"]}
    best = int(np.argmin(losses)) + 1 if losses else 1
    if len(losses) - best < xgboost.PATIENCE_TREES and len(losses) < xgboost.MOST_TREES:
        return state
    refit = {"is_trial": False, "rounds": max(best, xgboost.FEWEST_TREES)}
    return state | emptied(BinnedTrees.read(state, "forest")) | refit
