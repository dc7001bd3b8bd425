"""Against the worked examples of Riley and others (Stat Med 2019 and 2021), and their software."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from models_py import api
from models_py.comparison.statistics.sample_size import (
    cox_snell,
    for_slope,
    to_develop,
    to_validate,
)


def test_developing_a_model_of_chagas_disease():
    assert list(to_develop(0.174, 24, 0.288).values()) == [623, 662, 221]
    # The paper simulates this from the AUROC.
    assert cox_snell(0.174, 0.89) == pytest.approx(0.288, abs=0.004)


@pytest.mark.parametrize(
    ("rate", "auroc", "criterion", "published"),
    [
        (0.5, 0.8, "observed_expected", 385),
        (0.1, 0.8, "observed_expected", 3461),
        (0.1, 0.7, "auroc", 1154),
        (0.5, 0.8, "auroc", 302),
        (0.018, 0.8, "auroc", 4252),
    ],
)
def test_validating(rate, auroc, criterion, published):
    # The paper rounds each standard error to two or three digits.
    assert to_validate(rate, auroc, 0.2, 0.2, 0.1)[criterion] == pytest.approx(published, rel=0.004)


def test_the_slope_has_the_stated_width_in_a_simulation():
    generator, needed = np.random.default_rng(0), to_validate(0.2, 0.8, 0.2, 0.2, 0.1)
    deviation = np.sqrt(2) * norm.ppf(0.8)
    label = generator.random(400_000) < 0.2
    odds = generator.normal(np.log(0.2 / 0.8) + (label - 0.5) * deviation**2, deviation)
    simulated = for_slope(odds, np.full(len(odds), 1 / len(odds)), 0.2)
    assert needed["calibration_slope"] == pytest.approx(simulated, rel=0.02)

    error = sm.Logit(label, sm.add_constant(odds)).fit(disp=False).bse[1]
    width = 2 * 1.96 * error * np.sqrt(len(odds) / needed["calibration_slope"])
    assert width == pytest.approx(0.2, rel=0.02)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Give `task` or `outcome_rate`"),
        ({"outcome_rate": 17}, "is a share"),
        ({"outcome_rate": 0.1, "auroc": 0.5}, "above 0.5"),
        ({"outcome_rate": 0.1, "parameters": 5, "r_squared": 0.5}, "below 0.478"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(api.WardhouseError, match=cause):
        api.size(**options)
