"""Each site-robust loss against a calculation by hand, and against plain pooling at weight 0."""

from math import exp, log
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.comparison.strategies import STRATEGIES
from models_py.evaluation.settings import Settings
from tests.support import needs_modules

needs_modules("torch")

import torch

from models_py.learning.robust.objectives import OBJECTIVES
from models_py.learning.sequences.networks import Output


class Slope(torch.nn.Module):
    """The log-odds are a multiple of the first input, and the inputs are the hidden units."""

    def __init__(self, slope=0.0):
        super().__init__()
        self.slope = torch.nn.Parameter(torch.tensor(slope))

    def forward(self, batch):
        return Output(self.slope * batch.inputs[:, 0], batch.labels, batch.inputs)


def batch(*rows):
    """Each row is a site, a label and the inputs."""
    table = torch.tensor(rows, dtype=torch.float32)
    return [
        SimpleNamespace(sites=table[:, 0].int().numpy(), labels=table[:, 1], inputs=table[:, 2:])
    ]


def test_coral():
    # Means (1, 1) and (1, 3): 4 / 2 apart. Covariances all 2, and (2, 0; 0, 0): 12 / 4 apart.
    first, second = [(0, 0, 0, 0), (0, 0, 2, 2)], [(1, 0, 0, 3), (1, 0, 2, 3)]
    loss = OBJECTIVES["coral"](0.5)
    assert loss(Slope(), batch(*first, *second)).item() == pytest.approx(log(2) + 0.5 * 5)
    # A copy of the first site makes pairs of 5, 5 and 0. A site of one row has no covariance.
    more = batch(*first, *second, (2, 0, 0, 0), (2, 0, 2, 2), (3, 0, 9, 9))
    assert loss(Slope(), more).item() == pytest.approx(log(2) + 0.5 * 10 / 3)


# At slope 1, two rows of one site lose log 2 each, and the other site's row loses log 4.
UNEQUAL = [(0, 0, 0), (0, 1, 0), (1, 0, log(3))]


def test_vrex():
    found = OBJECTIVES["vrex"](10)(Slope(1.0), batch(*UNEQUAL))
    assert found.item() == pytest.approx(4 / 3 * log(2) + 10 * (log(2) / 2) ** 2)


def test_group_dro():
    loss = OBJECTIVES["group_dro"](1)
    for odds in (2, 4):  # the second site's weight is multiplied by exp(log 4 - log 2) each time
        expected = (2 * log(2) + odds * log(4)) / (2 + odds)
        assert loss(Slope(1.0), batch(*UNEQUAL)).item() == pytest.approx(expected)


def test_fishr():
    # Gradients are (1/2 - label) * (input, 1), with variances (1, 1/4) and (0, 0).
    first, second = [(0, 0, 2), (0, 1, 2)], [(1, 0, 2), (1, 0, 2)]
    penalty = ((1 / 2) ** 2 + (1 / 8) ** 2) / 2
    loss = OBJECTIVES["fishr"](3)
    assert loss(Slope(), batch(*first, *second)).item() == pytest.approx(log(2) + 3 * penalty)
    # The sites now agree, and 95% of their difference is remembered.
    again = loss(Slope(), batch(*first, (1, 0, 2), (1, 1, 2)))
    assert again.item() == pytest.approx(log(2) + 3 * 0.95**2 * penalty)


def test_mldg():
    network, loss, rows = Slope(), OBJECTIVES["mldg"](0.4), batch((0, 0, 1), (1, 1, 2), (1, 1, 2))
    # The second site's gradient is -1, so the first is judged at slope 0.4.
    found = loss(network, rows)
    assert found.item() == pytest.approx((2 * log(2) + log(1 + exp(0.4))) / 3)
    found.backward()
    assert network.slope.grad.item() == pytest.approx((-2 + expit(0.4)) / 3)
    # Then they swap: the first site's gradient is 1/2, so the second is judged at slope -0.2.
    assert loss(network, rows).item() == pytest.approx((log(2) + 2 * log(1 + exp(0.4))) / 3)


@pytest.fixture(scope="module")
def risks(store_of, courses):
    settings = Settings("task", ["gru"], ["leave_one_out", *OBJECTIVES])
    task = load_task(store_of(*courses(30, hourly=True, sites="abc")), settings)
    model = build_models(settings, task.sequences)["gru"]
    model.recipe.estimator.set_params(tuned={"epochs": 2, "units": 8, "learning_rate": 0.02})
    rows = model.rows(task)

    def under(name, **weights):
        recipe = model.recipe.changed(penalty_weights=weights)
        return STRATEGIES[name].learn(recipe, rows).risk(rows.features)

    return model.recipe.fit(rows).risk(rows.features), under


@pytest.mark.parametrize("name", OBJECTIVES)
def test_a_network_is_that_of_plain_pooling_at_weight_zero_and_only_then(name, risks):
    plain, under = risks
    assert under(name, **{name: 0}) == pytest.approx(plain, abs=1e-5)
    assert (
        np.abs(under(name, **{name: 100 * STRATEGIES[name].site_robust.weight}) - plain).max()
        > 1e-3
    )
