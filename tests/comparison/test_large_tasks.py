"""Tasks beyond memory, at a size that is not: the limits are lowered instead."""

import gc
import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import Parallel, delayed
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from models_py import Store, api
from models_py.base.errors import WardhouseError
from models_py.comparison.job import RiskRequest, run_job
from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.learning import mapped, thinning
from models_py.learning.estimators import xgboost
from models_py.learning.options import FitOptions
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def small_memory(monkeypatch):
    def lower():
        monkeypatch.setattr(mapped, "MOST_VALUES_IN_MEMORY", 100)
        monkeypatch.setattr("models_py.warehouse.store.BATCH_ROWS", 70)
        monkeypatch.setattr("models_py.learning.rows.ROWS_AT_ONCE", 32)

    return lower


def test_features_are_float32_and_in_the_order_of_their_rows(warehouse, site_rows, small_memory):
    rows = pd.concat([site_rows("a"), site_rows("b")], ignore_index=True)
    rows["region"] = np.resize(["north", None, "south"], len(rows))
    store = Store(warehouse(rows.sample(frac=1, random_state=0)))
    expected = rows[rows["region"].notna()].reset_index(drop=True).loc[:, "lactate":"noise_1"]
    expected = expected.astype({c: "category" if c == "sex" else "float32" for c in expected})
    for files in (0, 1):
        task = load_task(store, Settings("mortality", site_by="region"))
        pd.testing.assert_frame_equal(task.features, expected)
        for chosen in (np.array([7, 2, 2]), np.arange(len(expected)) % 5 == 0):
            pd.testing.assert_frame_equal(mapped.take(task.features, chosen), expected.iloc[chosen])
        assert len(list(store.workspace.cache.glob("features/*/values"))) == files
        small_memory()
    (in_a_worker,) = Parallel(n_jobs=2)([delayed(pd.DataFrame.to_csv)(task.features)])
    assert in_a_worker == expected.to_csv()
    del task
    gc.collect()
    assert not list(store.workspace.cache.glob("features/*"))


def test_a_mapped_task_gives_the_same_results(warehouse, site_rows, computed, small_memory):
    home = warehouse(site_rows("a"), site_rows("b"))
    options = {"strategies": ["pooled", "recalibrated"], "threshold": "youden"}
    options["training_rows"] = 10_000  # no sample
    expected = computed(home, **options).predictions
    small_memory()
    pd.testing.assert_frame_equal(computed(home, **options).predictions, expected)


def test_a_full_disk_is_named(warehouse, site_rows, small_memory, monkeypatch):
    small_memory()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(WardhouseError, match="of free disk"):
        load_task(Store(warehouse(site_rows("a"))), Settings("mortality"))


def test_a_read_only_workspace_keeps_its_features_in_memory(tmp_path):
    (tmp_path / "cache").touch()  # no folder can be made there, even by root
    assert type(mapped.mapped_matrix(tmp_path / "cache" / "features", (2, 3))) is np.ndarray


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 150), st.integers(1, 150), st.integers(2, 320))
def test_a_sample_is_of_training_rows_and_weighs_what_they_did(events, others, most):
    label = np.repeat([1, 0, 1, 0], [events, others, 20, 20])
    rows = Rows(pd.DataFrame({"row": np.arange(len(label))}), pd.DataFrame({"label": label}))
    sample = thinning.thinned(rows, np.arange(events + others), most, seed=0)
    drawn = sample.features["row"]
    assert drawn.is_unique and drawn.max() < events + others
    assert len(drawn) == min(most, events + others)
    assert np.bincount(sample.label).min() >= min(events, others, most // 2)
    np.testing.assert_allclose(np.bincount(sample.label, sample.weight), [others, events])


def test_a_thinned_run_scores_every_row_stays_calibrated_and_says_so(
    warehouse, site_rows, monkeypatch
):
    home = warehouse(site_rows("a", 6000))
    monkeypatch.setattr(mapped, "MOST_VALUES_IN_MEMORY", 5 * 1200)  # of five features
    report = evaluate(Settings("mortality", ["logistic"], ["local"], folds=2), home, jobs=1)
    metrics = pd.read_csv(report.with_name("metrics.csv")).set_index("metric")
    assert (metrics["n"] == 6000).all()
    # Half of the sample has the outcome, against 29%: unshifted, this would be about 0.7.
    assert metrics.loc["observed_expected", "value"] == pytest.approx(1, abs=0.05)
    assert json.loads(report.with_name("run.json").read_text())["training_rows"] == 1200
    assert "over 1,200 training rows learnt from a seeded" in report.read_text()


def test_a_model_that_was_not_sampled_is_named(warehouse, site_rows, monkeypatch):
    home = warehouse(site_rows("a", 300))
    monkeypatch.setattr(mapped, "MOST_VALUES_IN_MEMORY", 5 * 100)  # the score's column has 300
    settings = Settings("mortality", ["logistic", "news"], ["local"], folds=2, answer=False)
    page = evaluate(settings, home, jobs=1).read_text()
    assert "learnt from all: news." in page
    assert re.search("nor the training rows of [^.]*NEWS", page)


def hourly_rows(patients, hours):
    generator = np.random.default_rng(0)
    features = pd.DataFrame(generator.normal(size=(patients * hours, 4)), columns=list("abcd"))
    true_risk = expit(features["a"] + features["b"] - 3).to_numpy()
    label = (generator.random(len(features)) < true_risk).astype(int)
    facts = pd.DataFrame({"label": label, "patient": features.index // hours})
    return Rows(features, facts), true_risk


def test_a_sample_keeps_the_ridge_of_the_rows_that_a_patient_has():
    rows, _ = hourly_rows(patients=100, hours=40)
    recipe = build_models(Settings("mortality", ["xgboost"], training_rows=2000))["xgboost"].recipe
    fitted = recipe.fit(recipe.training_rows(rows, np.arange(4000)))
    assert fitted.model.classifier_.reg_lambda == pytest.approx(xgboost.RIDGE * 40)


def test_shared_bins_give_as_good_a_model_on_any_number_of_threads(monkeypatch):
    rows, true_risk = hourly_rows(patients=4000, hours=5)
    # A flag whose rows all fall between those that the bins are taken from.
    is_flagged = (np.arange(len(true_risk)) % 50 == 1) & (rows.label == 1)
    rows.features["flag"] = is_flagged.astype(float)

    def risk(threads):
        with threadpool_limits(threads):
            return rows.fit(xgboost.BoostedTrees()).risk(rows.features)

    own_bins = risk(1)
    monkeypatch.setattr(xgboost, "ROWS_TO_BIN_ONCE", 0)
    monkeypatch.setattr(xgboost, "ROWS_FOR_BINS", 2000)
    shared_bins = risk(1)
    assert not np.array_equal(shared_bins, own_bins)
    np.testing.assert_array_equal(risk(2), shared_bins)
    assert np.abs(shared_bins - true_risk).mean() < 1.1 * np.abs(own_bins - true_risk).mean()
    assert shared_bins[is_flagged].mean() == pytest.approx(own_bins[is_flagged].mean(), abs=0.05)


def test_an_explanation_starts_from_the_typical_training_row(warehouse, site_rows):
    rows = site_rows("a", 2000)
    result = api.evaluate(
        "mortality", ["logistic"], ["local"], training_rows=600, home=warehouse(rows), jobs=1
    )
    (base,) = result.explain("a", rows["stay_id"][0])["base"].unique()
    # The true log-odds are 2 * lactate - 1.5. In a sample with half events their mean is near -1.
    assert base == pytest.approx(-1.5, abs=0.3)


@pytest.mark.parametrize("name", ["xgboost", "mlp"])
def test_fine_tuning_starts_from_a_sampled_models_corrected_risks(name):
    """Half of the sample has the outcome, and 2% of the local rows do: 4 log-odds apart."""
    generator = np.random.default_rng(0)
    features = pd.DataFrame(generator.normal(size=(21_000, 5)), columns=list("abcde"))
    true_risk = expit(features["a"] + features["b"] - 5).to_numpy()
    label = (generator.random(len(features)) < true_risk).astype(int)
    rows = Rows(features, pd.DataFrame({"label": label, "patient": features.index}))
    recipe = build_models(Settings("mortality", [name], training_rows=600))[name].recipe
    source = recipe.fit(recipe.training_rows(rows, np.arange(20_000)))
    tuned = source.fine_tuned(rows[np.arange(20_000, 21_000)])
    before, after = source.risk(features), tuned.risk(features)
    assert after.mean() == pytest.approx(true_risk.mean(), rel=0.2)
    assert np.abs(after - true_risk).mean() < 1.5 * np.abs(before - true_risk).mean()


def test_many_sites_get_the_risks_that_each_would_alone_and_fail_alone():
    rows, _ = hourly_rows(patients=120, hours=5)
    rows.features.loc[599, "a"] = 1e6
    rows.facts["site"] = np.repeat(["source", "other"], 300)

    class Fussy(LogisticRegression):
        def predict_proba(self, X):
            assert X["a"].max() < 1e6
            return super().predict_proba(X)

    recipe, train = Recipe(Fussy(), None, FitOptions()), np.arange(300)
    requests = [RiskRequest("other", test) for test in np.array_split(np.arange(300, 600), 13)]
    peer = LogisticRegression().fit(rows.features[:300], rows.label[:300])
    for asked in (requests[:-1], requests):
        outcomes, _ = run_job(recipe, None, rows, train, asked, keeps_model=False)
        for request, outcome in zip(requests[:-1], outcomes[:12], strict=True):
            expected = peer.predict_proba(rows.features.iloc[request.test])[:, 1]
            np.testing.assert_allclose(outcome.risk, expected)
    assert outcomes[-1].startswith("AssertionError")
