"""The pooled ridge fit, from summed gradients and Hessians.

Hessian cells over too few patients are withheld. That slows the search, and cannot move its end,
which the gradients alone decide. After the first rounds BFGS updates repair the Hessian.
"""

import json

import numpy as np
import pandas as pd
from scipy.special import expit

from models_py.base.errors import WardhouseError
from models_py.federation.agreement import encoder_of
from models_py.federation.algorithms import Algorithm
from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import distinct, one_row_each
from models_py.federation.messages import Message, total
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.encoding import Encoder
from models_py.learning.heads import Linear
from models_py.learning.offset_logistic import log_losses
from models_py.learning.risk_model import LOG_ODDS_VARIANCE, TabularModel

HESSIAN_ROUNDS = 4
MOST_ROUNDS = 500
SMALLEST_STEP = 1e-7
ROUNDING = 1e-12  # of the summed loss
ROWS_AT_ONCE = 10_000


def derivatives(site: Prepared, request: Message) -> Reply:
    """On inputs less their usual value, so that a cell sums just those who depart in both."""
    origin, point = request["origin"], request["point"]
    patients, pairs = site.cached("support", lambda: _support(site, origin))
    loss, gradient, hessian = 0.0, np.zeros(len(point)), np.zeros(pairs.shape)
    for first in range(0, len(site.label), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        inputs, label, weight = (
            _inputs(site.matrix[rows], origin),
            site.label[rows],
            site.weight[rows],
        )
        risk = expit(linear := inputs @ point)
        loss += weight @ log_losses(label, linear)
        gradient += (weight * (risk - label)) @ inputs
        if request["with_hessian"]:
            inputs *= np.sqrt(weight * risk * (1 - risk))[:, None]
            hessian += inputs.T @ inputs
    reply = {"loss": Aggregate(loss, site.patients), "gradient": withholding(gradient, patients)}
    return reply | ({"hessian": withholding(hessian, pairs)} if request["with_hessian"] else {})


def _inputs(matrix: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(matrix)), matrix - origin.astype(float)])


def _support(site: Prepared, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patients behind each input, and no more than those behind each pair."""
    columns = zip(site.matrix.T, origin, strict=True)
    patients = np.array(
        [site.patients, *(distinct(site.patient[values != usual]) for values, usual in columns)]
    )
    counted = site.matrix[one_row_each(site.patient, np.arange(len(site.label)))]
    departs = (_inputs(counted, origin) != 0).astype(np.float32)
    pairs = departs.T @ departs
    pairs[0] = pairs[:, 0] = patients
    np.fill_diagonal(pairs, patients)
    return patients, pairs


def start(server: Server) -> Message:
    origin = _origin(server.agreement)
    # With no slopes, all would have one risk, and a gradient would be an exact count of events.
    slopes = np.random.default_rng(server.agreement["seed"]).normal(size=len(origin))
    slopes *= 0.5 / np.sqrt(len(origin)) / _spread(server.agreement, len(origin))
    without, with_outcome = server.agreement["outcomes"]
    point = np.r_[np.log(with_outcome / without), slopes]
    return {"origin": origin, "point": point, "step": 0 * point, "loss": np.inf, "round": 0}


def advance(server: Server, state: Message) -> Message:
    if state["round"] >= MOST_ROUNDS:
        raise WardhouseError(f"Federated logistic did not converge in {MOST_ROUNDS} rounds.")
    point, moved = state["point"] + state["step"], state["step"]
    with_hessian = state["round"] < HESSIAN_ROUNDS
    replies = server.ask_own(
        "derivatives", origin=state["origin"], point=point, with_hessian=with_hessian
    )
    inputs = len(point) - 1
    ridge = np.r_[0, np.full(inputs, 1 / server.setting("C", LOG_ODDS_VARIANCE / inputs))]
    loss = total(replies, "loss") + ridge @ point**2 / 2
    state = state | {"round": state["round"] + 1}
    if not loss <= state["loss"] * (1 + ROUNDING):
        return state | {"step": moved / 4}  # it overshot
    gradient = total(replies, "gradient") + ridge * point
    if with_hessian:
        # Withheld cells can make it indefinite.
        sizes, axes = np.linalg.eigh(total(replies, "hessian"))
        hessian = (axes * np.abs(sizes)) @ axes.T + np.diag(ridge)
    else:  # BFGS
        change, expected = gradient - state["gradient"], state["hessian"] @ moved
        hessian = state["hessian"] + np.outer(change, change) / (change @ moved)
        hessian -= np.outer(expected, expected) / (expected @ moved)
    step = -np.linalg.solve(hessian, gradient)
    reached = {"point": point, "loss": loss, "gradient": gradient, "hessian": hessian, "step": step}
    return state | reached | {"is_done": np.abs(step).max() < SMALLEST_STEP}


def finish(estimator: TabularModel, state: Message) -> Linear:
    intercept, slopes = state["point"][0], state["point"][1:]
    return Linear(intercept=intercept - slopes @ state["origin"], weights=slopes.tolist())


def _origin(agreement: Message) -> np.ndarray:
    """What a gap is filled with, and 0 for indicators and levels."""
    encoder = encoder_of(agreement)
    gaps = pd.DataFrame(np.nan, [0], [number.feature for number in encoder.numbers])
    filled = Encoder([*encoder.numbers]).matrix(gaps)[0]
    return np.pad(filled, (0, encoder.width - len(filled)))


def _spread(agreement: Message, width: int) -> np.ndarray:
    """About each input's standard deviation, which is not 1 under --no-scale."""
    spread = np.ones(width)
    if not json.loads(agreement["encoding"])["scale"]:
        variance = agreement["variance"][agreement["measured"] > 0]
        spread[: len(variance)] += np.sqrt(variance)
    return spread


LOGISTIC = Algorithm(start, advance, finish, steps={"derivatives": derivatives}, settings=("C",))
