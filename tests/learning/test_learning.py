import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.impute import KNNImputer
from sklearn.preprocessing import OneHotEncoder, scale

from models_py.evaluation.settings import Settings
from models_py.learning import encoding as _encoding
from models_py.learning import selection
from models_py.learning.cleaning import Trimming, without_sparse_rows
from models_py.learning.encoding import Encoding, fit_encoder
from models_py.learning.estimators import logistic, tree
from models_py.learning.rows import Rows
from models_py.learning.thresholds import threshold
from models_py.learning.tuning import best_settings

pytestmark = pytest.mark.usefixtures("small_models")

GAPS = pd.DataFrame({"a": [1, 2, 3, 10, np.nan, 6, 7, 8], "b": [10.0, 20, 30, 99, 11, 60, 70, 80]})


@pytest.fixture
def rows(site_rows):
    table = site_rows("a", 1500, noise_features=8)
    features = table.filter(regex="lactate|noise|sex").astype({"sex": "category"})
    return Rows(features, table.assign(patient=table.index // 2))


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        (Encoding("none", False, False), GAPS),
        (Encoding("median", True, False), GAPS.fillna(6).assign(gap=GAPS["a"].isna())),
        (Encoding("median", False, True), scale(GAPS.fillna(6))),
        (Encoding("knn", False, True), KNNImputer().fit_transform(scale(GAPS))),
    ],
)
def test_encodings(encoding, expected, monkeypatch):
    encoder = fit_encoder(GAPS, encoding, seed=0)
    monkeypatch.setattr(_encoding, "ROWS_TO_ENCODE_AT_ONCE", 3)
    np.testing.assert_allclose(encoder.matrix(GAPS), np.array(expected, dtype=float), atol=1e-6)


@pytest.mark.parametrize("count", [3, 48, 49, 50, 120])
def test_levels_are_encoded_as_by_scikit_learn(count):
    """Beyond 49 levels, the rarest share a column. Training takes text that no bundle would."""
    generator = np.random.default_rng(count)
    levels = [*(f"\x07{number}" for number in range(count)), np.nan]
    drawn = generator.choice(len(levels), 600)
    training = pd.DataFrame({"ward": [*levels, *(levels[place] for place in drawn)]})
    later = pd.DataFrame({"ward": [*levels, "unseen"]})
    peer = OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False)
    encoder = fit_encoder(training.astype("category"), Encoding(), seed=0)
    np.testing.assert_array_equal(encoder.matrix(later), peer.fit(training).transform(later))


def test_an_infinite_value_is_refused_by_name():
    with pytest.raises(ValueError, match="dose has an infinite value"):
        fit_encoder(pd.DataFrame({"dose": [1, np.inf]}), Encoding(), seed=0)


def test_trimming_blanks_extremes_by_the_training_percentiles_and_spares_flags():
    training = pd.DataFrame({"value": np.arange(101.0), "flag": [1] + [0] * 100})
    later = pd.DataFrame({"value": [1.9, 2, 98, 500], "flag": 1})
    trimmed = Trimming.fit(training, 2).apply(later)
    pd.testing.assert_frame_equal(trimmed, later.assign(value=[np.nan, 2, 98, np.nan]))


def test_sparse_rows_are_judged_on_features_that_the_site_records():
    features = GAPS.assign(never=np.nan, unheard_of=np.nan)
    kept = without_sparse_rows(Rows(features, features), 0.4)
    assert kept.features.index.tolist() == [0, 1, 2, 3, 5, 6, 7]


def test_selections_find_the_one_informative_feature(rows):
    assert selection.top_by_samples(rows, 3, seed=0)[0] == "lactate"
    kept = selection.backward(logistic.LOGISTIC.build(0), rows, seed=0)
    assert "lactate" in kept
    assert len(kept) < 6


def test_of_correlated_features_the_most_complete_is_kept(rows):
    features = rows.features.assign(echo=-rows.features["lactate"][::2]).iloc[:, ::-1]
    assert set(features) - set(selection.uncorrelated(features, 0.9, seed=0)) == {"echo"}


def test_tuning_prefers_the_candidate_that_does_not_memorise(rows):
    grid = {"max_depth": [None, 3], "min_samples_leaf": [1]}
    assert (
        best_settings(tree.TREE.build(0), grid, rows, Settings("", tune="grid"))["max_depth"] == 3
    )


@pytest.mark.parametrize(
    ("rule", "merit"),
    [
        ("youden", sk.balanced_accuracy_score),
        ("f1", sk.f1_score),
        ("specificity", lambda label, alert: alert.sum() * ((~alert)[~label].mean() >= 0.9)),
        ("sensitivity", lambda label, alert: (~alert).sum() * (alert[label].mean() >= 0.9)),
    ],
)
def test_a_threshold_is_the_best_of_all_cuts(rule, merit):
    generator = np.random.default_rng(0)
    label = np.arange(70) < 20
    risk = (generator.normal(size=70) + label).round(1)
    chosen = threshold(label, risk, np.ones(70), rule, 0.9)
    assert merit(label, risk >= chosen) == max(merit(label, risk >= cut) for cut in set(risk))
