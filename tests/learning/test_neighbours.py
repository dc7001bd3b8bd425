import numpy as np
import pytest
from sklearn.impute import KNNImputer

from models_py.learning import neighbours
from models_py.learning.neighbours import NeighbourImputer

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.mark.parametrize("seed", range(8))
def test_gaps_are_filled_as_by_scikit_learn(seed, monkeypatch):
    """Some features have under five donors, and some rows share no feature with any donor."""
    monkeypatch.setattr(neighbours, "PAIRS_AT_ONCE", 1000)
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(120, 7))
    is_gap = generator.random((120, 5)) < generator.choice([0, 0.5, 0.8, 0.97], 5)
    is_gap[0], is_gap[-1] = False, True
    values[is_gap[:, [0, 0, 1, 2, 2, 3, 4]]] = np.nan
    values[-2, :2] = np.nan, 1  # unlike in training, where these two go together
    training = values[:80]
    np.testing.assert_allclose(
        NeighbourImputer(training).filled(values),
        KNNImputer().fit(training).transform(values),
    )


def test_of_equally_near_rows_the_first_are_taken():
    training = np.column_stack([np.tile([0.3, 0.1, 0.7], 10), np.arange(30)])
    rows = np.array([[0.3, np.nan], [0.7, np.nan]])
    filled = NeighbourImputer(training).filled(rows)
    assert filled[:, 1].tolist() == [np.mean([0, 3, 6, 9, 12]), np.mean([2, 5, 8, 11, 14])]
