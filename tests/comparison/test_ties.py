import numpy as np
import pytest
from scipy import stats

from models_py.comparison.statistics.ties import with_ties_restored


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def test_a_finer_unit_is_rounded_to_the_coarser_one(generator):
    creatinine = generator.lognormal(0, 0.5, 20_000)
    in_mg, in_umol = creatinine.round(1).astype("float32"), (88.4 * creatinine).round() / 88.4
    assert stats.ks_2samp(in_mg, in_umol).pvalue < 1e-10
    first, second = with_ties_restored([in_mg, in_umol])
    assert first == pytest.approx(in_mg) and second == pytest.approx(in_umol.round(1), abs=0.1001)
    assert stats.ks_2samp(first, second).pvalue > 0.05


def test_a_true_difference_of_one_step_stays(generator):
    ph = generator.normal(7.4, 0.08, 1000).round(2)
    first, second = with_ties_restored([ph, ph + 0.01])
    assert second - first == pytest.approx(0.01)


@pytest.mark.parametrize(
    "groups",
    [
        [np.sqrt(np.arange(100.0)), np.array([np.nan, np.inf, 0.5])],
        [np.repeat([2019.0, 2020], 50), np.repeat([2020.0, 2021], 50)],
        [np.zeros(100), np.repeat([0, 0.05, 0.1], 30)],  # a drug that one site never gives
        [np.array([np.nan]), np.array([])],
    ],
)
def test_other_values_are_left_alone(groups):
    for found, given in zip(with_ties_restored(groups), groups, strict=True):
        np.testing.assert_array_equal(found, given)
