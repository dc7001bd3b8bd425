"""Sites train the shared weights a little, and the server averages their changes.

It stops on the summed loss of each site's held-back patients, then recalibrates on those too.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from models_py.base.errors import WardhouseError
from models_py.base.privacy import SMALLEST_SHOWN
from models_py.federation.algorithms import Algorithm
from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import distinct
from models_py.federation.messages import Message, total
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.offset_logistic import log_losses

FEDPROX_PULL = 0.1  # mu: the loss gains half of it times the squared distance from the start
MOST_ROUNDS = 200
PATIENCE_ROUNDS = 6
# A weight that no site may move would otherwise keep its random start, as noise.
UNMOVED_DECAY = 0.8
SLOPE_PRIOR = 16.0  # a standard deviation of a quarter, around 1
SMALLEST_SLOPE = 0.1  # recalibration never reverses the ranking
SMALLEST_STEP = 1e-4
MOST_CALIBRATIONS = 30


@dataclass(frozen=True)
class Averaging(ABC):
    """Weights travel as one vector, which ends with the last layer's weights and its bias."""

    pull: float = 0.0

    @abstractmethod
    def first_weights(self, server: Server) -> tuple[np.ndarray, int]:
        """And how many of them are the last layer's."""

    @abstractmethod
    def trained(
        self, site: Prepared, request: Message, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights after a round, and no more than the patients who moved each.

        All sites make as many updates, or a large one would count twice: in steps and in share.
        """

    @abstractmethod
    def held_log_odds(self, site: Prepared, weights: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def finish(self, estimator: Any, state: Message) -> Any: ...

    def algorithm(self) -> Algorithm:
        return Algorithm(self.start, self.advance, self.finish, self.steps())

    def steps(self) -> dict:
        return {"update": self._update, "calibration": self._calibration}

    def start(self, server: Server) -> Message:
        weights, last_layer = self.first_weights(server)
        without, with_outcome = server.agreement["outcomes"]
        weights[-1] = np.log(with_outcome / without)
        return {
            "latest": weights.astype(np.float32),
            "last_layer": last_layer,
            "losses": np.empty(0),
            "sites": len(server.transport.sites),
        }

    def advance(self, server: Server, state: Message) -> Message:
        if "line" in state:
            return _recalibrated(server, state)
        latest, done = state["latest"], len(state["losses"])
        replies = server.ask_own("update", weights=latest, round=done, sites=state["sites"])
        losses = np.append(state["losses"], total(replies, "loss"))
        if not 0 < losses[-1] < np.inf:
            raise WardhouseError(
                f"No site can hold back {SMALLEST_SHOWN} patients to tell when to stop training."
            )
        if losses.argmin() == done:
            state = state | {"weights": latest}
        if done - losses.argmin() >= PATIENCE_ROUNDS or done + 1 >= MOST_ROUNDS:
            state = state | {"losses": losses, "is_untrained": bool(losses.argmin() == 0)}
            return state | {"line": np.array([0.0, 1.0]), "calibrations": 0}
        changes = np.array([reply["change"] for reply in replies])
        change = np.average(changes, axis=0, weights=[reply["share"] for reply in replies])
        latest = np.where(changes.any(axis=0), latest + change, UNMOVED_DECAY * latest)
        return state | {"losses": losses, "latest": latest.astype(np.float32)}

    def _update(self, site: Prepared, request: Message) -> Reply:
        """The loss of the weights that came, and the change that training makes to them."""
        weights, held = request["weights"], site.is_held
        odds = self.held_log_odds(site, weights)
        loss = site.weight[held] @ log_losses(site.label[held], odds)
        generator = np.random.default_rng([site.agreement["seed"], request["round"]])
        moved, patients = self.trained(site, request, generator)
        return {
            "loss": withholding(loss, distinct(site.patient[held])),
            "change": withholding(moved - weights, patients),
            "share": Aggregate(site.weight.sum(), site.patients),
        }

    def _calibration(self, site: Prepared, request: Message) -> Reply:
        held, odds = site.is_held, self.held_log_odds(site, request["weights"])
        inputs, weight = np.column_stack([np.ones(len(odds)), odds]), site.weight[held]
        risk, patients = expit(inputs @ request["line"]), distinct(site.patient[held])
        return {
            "gradient": withholding(weight * (risk - site.label[held]) @ inputs, patients),
            "hessian": withholding(inputs.T * weight * risk * (1 - risk) @ inputs, patients),
        }


def _recalibrated(server: Server, state: Message) -> Message:
    """One Newton step towards an intercept and a slope, which end up in the last layer."""
    line, weights = state["line"], state["weights"].copy()
    replies = server.ask_own("calibration", weights=weights, line=line)
    prior = np.diag([0, SLOPE_PRIOR])
    gradient = total(replies, "gradient") + prior @ (line - 1)
    step = -np.linalg.solve(total(replies, "hessian") + prior, gradient)
    moved = np.maximum(line + step / max(1, np.abs(step).max()), [-np.inf, SMALLEST_SLOPE])
    state = state | {"line": moved, "calibrations": state["calibrations"] + 1}
    if np.abs(moved - line).max() > SMALLEST_STEP and state["calibrations"] < MOST_CALIBRATIONS:
        return state
    weights[-state["last_layer"] :] *= moved[1]
    weights[-1] += moved[0]
    return state | {"weights": weights, "is_done": True}
