"""A site's side of boosting: its binned rows, and their log-odds under the server's trees."""

from typing import cast

import numpy as np

from models_py.federation.boosting.forest import GAP, BinnedTrees
from models_py.federation.boosting.histograms import Histograms
from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import distinct
from models_py.federation.messages import Message, digest
from models_py.federation.site import Prepared
from models_py.federation.sketches import sketch
from models_py.learning.estimators.xgboost import TREE_SETTINGS, thinning_weights
from models_py.learning.offset_logistic import log_losses

# Random weights stand in for XGBoost's sampling of rows, with its mean and variance. Every
# patient stays in the sums, and no bin's sums are an exact count of events.
SAMPLED = cast(float, TREE_SETTINGS["subsample"])
WEIGHT_REACH = np.sqrt(3 * SAMPLED * (1 - SAMPLED))


class Learner:
    _applied: BinnedTrees
    _log_odds: np.ndarray  # of each row, under the applied trees

    def __init__(self, site: Prepared, request: Message) -> None:
        rows, weight = _thinned(site)
        self.label, self.patient = site.label[rows], site.patient[rows]
        # The server's ridge counts the rows that a patient has, and a sample leaves fewer. Lighter
        # rows make up for that, as a heavier ridge would.
        self.weight = weight * site.weight[rows] * site.rows.drawn_share
        self.is_held = site.is_held[rows]
        self.bins = np.empty((len(rows), len(request["edges"])), np.uint8, order="F")
        for bins, values, edges in zip(
            self.bins.T, site.encoded(rows).T, request["edges"], strict=True
        ):
            bins[:] = np.where(np.isnan(values), GAP, np.searchsorted(edges[:-1], values, "right"))
        # The server cannot know this seed, and a new process finds it again.
        self._secret = int(digest({"bins": self.bins.T, "label": self.label}), 16)
        self._start = request["start"]
        self._forget(BinnedTrees.read(request, "forest"))
        self._growing: tuple[str, Histograms] | None = None

    @classmethod
    def of(cls, site: Prepared, request: Message) -> "Learner":
        key = digest({name: request[name] for name in ("edges", "start")})
        return site.cached(f"learner {key}", lambda: cls(site, request))

    def log_odds(self, forest: BinnedTrees) -> np.ndarray:
        if not all(map(np.array_equal, forest.only(slice(self._applied.size)), self._applied)):
            self._forget(forest)
        forest.only(slice(self._applied.size, None)).add_to(self._log_odds, self.bins)
        self._applied = forest
        return self._log_odds

    def histograms(
        self, log_odds: np.ndarray, features: np.ndarray, number: int, holds_back: bool = False
    ) -> Histograms:
        generator = np.random.default_rng([self._secret, number])
        drawn = SAMPLED + generator.uniform(-WEIGHT_REACH, WEIGHT_REACH, len(self.label))
        weight = self.weight * drawn * ~(self.is_held & holds_back)
        return Histograms(self.bins, self.patient, self.label, weight, log_odds, features)

    def growing(self, request: Message) -> Histograms:
        """Kept from one level of a tree to the next. A root always starts afresh."""
        forest = BinnedTrees.read(request, "forest")
        key = digest(forest.named("") | {"of": request["features"], "trial": request["is_trial"]})
        if not request["level"] or self._growing is None or self._growing[0] != key:
            log_odds = self.log_odds(forest)
            fresh = self.histograms(log_odds, request["features"], forest.size, request["is_trial"])
            self._growing = key, fresh
        return self._growing[1]

    def held_loss(self) -> Aggregate:
        log_odds, label = self._log_odds[self.is_held], self.label[self.is_held]
        loss = self.weight[self.is_held] @ log_losses(label, log_odds)
        return withholding(loss, distinct(self.patient[self.is_held]))

    def _forget(self, forest: BinnedTrees) -> None:
        self._applied, self._log_odds = forest.only(slice(0)), np.full(len(self.label), self._start)


def cuts(site: Prepared, request: Message) -> Reply:
    rows, _ = _thinned(site)
    patient = site.patient[rows]
    return sketch(
        (values[~np.isnan(values)], patient[~np.isnan(values)]) for values in site.encoded(rows).T
    )


def histograms(site: Prepared, request: Message) -> Reply:
    learner = Learner.of(site, request)
    sums = learner.growing(request).of_level(BinnedTrees.read(request, "tree"), request["level"])
    reply = {"sums": Aggregate(sums[:2].astype(np.float32), sums[2].astype(int))}
    # Before any tree, the loss would be a count of events.
    if request["is_trial"] and not request["level"] and len(request["forest.value"]):
        reply["loss"] = learner.held_loss()
    return reply


def _thinned(site: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are kept, as the pooled model would, and their weights.

    They are shuffled, so that the row by which a patient is counted is not always the last hour.
    """
    seed = site.agreement["seed"]
    weight = thinning_weights(site.label, seed, site.agreement["outcomes"])
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(weight))
    return rows, weight[rows]


STEPS = {"cuts": cuts, "histograms": histograms}
