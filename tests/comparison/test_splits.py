from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score

from models_py.learning.estimators import logistic

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def trained_on(monkeypatch):
    """The stays of each fit of `logistic`, which fails if it is tested on one of their patients."""
    fits = []

    class Spy(BaseEstimator):
        def fit(self, X, y):
            self.seen_ = set(X["person"])
            fits.append(set(X["stay"]))

        def predict_proba(self, X):
            assert not self.seen_ & set(X["person"])
            return np.tile(X["lactate"].rank(pct=True), (2, 1)).T

    monkeypatch.setattr(logistic, "LOGISTIC", replace(logistic.LOGISTIC, build=lambda _: Spy()))
    return fits


@pytest.fixture
def rows(site_rows):
    rows = site_rows("a", 600)
    return rows.assign(person=pd.factorize(rows["patient_id"])[0], stay=pd.col("stay_id"))


def test_a_held_out_hospitals_patients_leave_the_others_training_rows(
    warehouse, rows, computed, trained_on
):
    # Each patient's two stays are neighbours, so one patient spans x and y.
    rows["hospital_id"] = np.repeat(["x", "y", "z", None], [201, 199, 190, 10])
    result = computed(warehouse(rows), site_by="hospital", strategies=["leave_one_out"])
    assert not result.failures
    assert sorted(map(len, trained_on)) == [199 + 190 - 1, 201 + 190 - 1, 201 + 199]
    tested = result.metrics.groupby(["train_sites", "test_site"])["n"].first()
    assert tested.to_dict() == {
        ("a/x+a/y", "a/z"): 190,
        ("a/x+a/z", "a/y"): 199,
        ("a/y+a/z", "a/x"): 201,
    }
    assert result.left_out[0].startswith("Stays of a with no hospital_id are left out")


def test_parts_of_overlapping_sites_stay_apart(warehouse, site_rows, computed):
    frames = [site_rows(name).assign(region=np.repeat(["n", "s"], 100)) for name in "ab"]
    home = warehouse(*frames, sites={"b": {"population": "a"}})
    metrics = computed(home, site_by="region", strategies=["external"]).metrics
    assert set(metrics["train_sites"] + metrics["test_site"]) == {
        "a/na/s",
        "a/sa/n",
        "b/nb/s",
        "b/sb/n",
    }


def test_by_period_trains_on_earlier_stays_of_other_patients(
    warehouse, site_rows, rows, computed, trained_on
):
    rows["admission_year"] = np.repeat([2014, 2015, 2016, np.nan], [301, 99, 190, 10])
    result = computed(
        warehouse(rows, site_rows("undated")),
        test_from_year=2015,
        folds=5,
        strategies=["local", "pooled"],
    )
    assert trained_on == [set(rows["stay"][:300])]
    assert set(result.predictions["stay_id"]) == set(rows["stay"][301:590])
    assert "undated is not scored or trained on: it has no admission years." in result.left_out


@pytest.mark.parametrize("holdout", [False, True])
def test_repeats_are_the_runs_of_the_following_seeds_averaged(
    warehouse, site_rows, computed, holdout
):
    home = warehouse(site_rows("a"), site_rows("b"))
    options = {"holdout": holdout, "strategies": ["local", "external", "recalibrated"]}
    options["site_loss"] = False  # its samples of patients take the run's seed, not the repeat's
    repeated = computed(home, repeats=2, **options).metrics
    single = [computed(home, seed=seed, **options).metrics["value"] for seed in (0, 1)]
    assert repeated["value"].to_numpy() == pytest.approx(np.mean(single, axis=0), abs=1e-6)
    assert (repeated["n"] <= 200).all()


def test_five_by_five_gives_25_evaluations_of_five_models(warehouse, rows, computed, trained_on):
    result = computed(
        warehouse(rows), five_by_five=True, folds=5, models=["logistic", "news", "mews"]
    )
    untested = set(rows["stay"]) - set(result.predictions["stay_id"])
    assert len(trained_on) == 5
    assert all(sum(stay in fit for fit in trained_on) == 4 for stay in untested)

    splits = result.splits.query("model == 'logistic' and metric == 'auroc'")
    assert len(splits) == 25
    for each in splits.itertuples():
        tested = result.predictions.query(
            "model == 'logistic' and repeat == @each.repeat and part != @each.split"
        )
        assert each.value == pytest.approx(roc_auc_score(tested["label"], tested["prediction"]))
    assert set(result.tests["blocks"]) == {25}
    assert set(result.tests["test"]) == {"mean_rank"}
    assert result.tests["p_value"].isna().all()
