import hashlib
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from models_py import Store
from models_py.comparison.loading import load_task
from models_py.comparison.sites import Site
from models_py.comparison.strategies import STRATEGIES
from models_py.evaluation.settings import Settings
from models_py.learning.estimators import logistic

pytestmark = pytest.mark.usefixtures("small_models")


def training_sets(result, strategy):
    rows = result.metrics[result.metrics["strategy"] == strategy]
    return set(zip(rows["train_sites"], rows["test_site"], strict=True))


def test_fold_is_the_hash_of_seed_database_and_patient(warehouse, site_rows):
    home = warehouse(site_rows("a"), site_rows("b"), sites={"a": {"database": "mimic"}})
    rows = load_task(Store(home), Settings("mortality", seed=7)).rows
    for row in rows.itertuples():
        text = f"7|{'mimic' if row.site == 'a' else 'b'}|{row.patient_id}"
        assert row.fold == int(hashlib.sha256(text.encode()).hexdigest()[:16], 16) % 5


@pytest.mark.parametrize(
    ("holdout", "one_database", "fit_count"),
    [
        (
            False,
            False,
            (3 + 1) * 3 + 3 + 3,
        ),  # each site and all, by fold; each site and pair, whole
        (True, False, 3 + 3 + 1),
        (False, True, (3 + 3 + 1) * 3),  # the same patients at every site, so all go by fold
    ],
)
def test_each_model_is_fitted_once_and_never_sees_its_test_patients(
    warehouse, site_rows, computed, monkeypatch, holdout, one_database, fit_count
):
    fits = []

    class Spy(BaseEstimator):
        def fit(self, X, y, groups):
            self.seen_ = set(X["person"])
            assert "onset_minute" not in X
            assert groups.nunique() == len(self.seen_)
            fits.append(len(X))

        def predict_proba(self, X):
            assert not self.seen_ & set(X["person"])
            return np.full((len(X), 2), 0.5)

    monkeypatch.setattr(logistic, "LOGISTIC", replace(logistic.LOGISTIC, build=lambda _: Spy()))
    rows = pd.concat(site_rows(name) for name in "abc")
    rows["person"] = pd.factorize(rows["patient_id"] + ("" if one_database else rows["site"]))[0]
    sites = {name: {"database": "shared"} for name in "abc" if one_database}
    home = warehouse(rows, sites=sites)
    options = {"holdout": holdout, "strategies": [*Settings.strategies, "ensemble"]}
    computed(home, site_loss=False, **options)

    # Nothing is known of this estimator, so each pooled fit's intercepts take a fit on each half.
    assert len(fits) == fit_count + 2 * (1 if holdout else 3)
    result = computed(home, **options)  # the spy also watches the references of `site_loss`
    blocks = result.predictions.groupby(["test_site", "strategy", "train_sites"])
    assert blocks.ngroups == 3 * 6
    for (site, *_), block in blocks:
        rows = result.task.rows.query("site == @site" + (" and fold == 0" if holdout else ""))
        assert block["stay_id"].tolist() == rows["stay_id"].tolist(), site


OPTIONS = {
    "every model": {"strategies": ["fine_tuned"]},
    "cleaning": {"impute": "knn", "trim": 2, "max_missing": 0.4, "max_correlation": 0.9},
    "selection": {"select": "backward", "sites": ["a"]},
    "tuning": {"tune": "random", "trials": 2, "sites": ["a"]},
    "refit": {"strategies": ["refit"], "top_features": 2},
    "thresholds": {"strategies": ["local", "recalibrated"], "threshold": "specificity=0.9"},
}


@pytest.mark.parametrize("case", OPTIONS)
def test_changing_test_rows_changes_no_model(
    warehouse, site_rows, computed, installed_models, case
):
    rows = pd.concat([site_rows("a"), site_rows("b")], ignore_index=True)
    rows["sampling_weight"] = 3 - 2 * rows["label"]
    options = OPTIONS[case] | ({"models": installed_models} if case == "every model" else {})
    before = computed(warehouse(rows), holdout=True, **options)

    is_tested = before.task.rows["is_tested"].reindex(rows.index, fill_value=False)
    is_changed = is_tested & (rows["stay_id"] % 2 == 0)
    rows.loc[is_tested, "label"] ^= 1
    rows.loc[is_tested, ["sampling_weight", "time_to_event_minutes"]] = [7, 5]
    rows.loc[is_changed, ["lactate", "never_recorded", "noise_0", "sex"]] = [99, 1, np.nan, "new"]
    after = computed(warehouse(rows), holdout=True, **options)

    assert not before.failures
    assert before.choices == after.choices
    fitted = [each.predictions.filter(["prediction", "threshold"]) for each in (before, after)]
    is_same = (fitted[0] == fitted[1]).all(axis="columns")
    is_probe = before.predictions["stay_id"] % 2 == 1
    assert is_same[is_probe].all()
    assert not is_same[~is_probe].all()


def test_an_external_model_is_one_fit_on_the_whole_training_site(warehouse, site_rows, computed):
    result = computed(warehouse(site_rows("a"), site_rows("b")), strategies=["external"])
    features, rows = result.task.features, result.task.rows
    at_a = rows["site"] == "a"
    model = logistic.LOGISTIC.build(0).fit(features[at_a], rows.loc[at_a, "label"])
    risk = result.predictions.query("test_site == 'b'")["prediction"].to_numpy()
    assert risk == pytest.approx(model.predict_proba(features[~at_a])[:, 1], abs=1e-5)


def test_row_order_changes_no_number(warehouse, site_rows, computed, installed_models):
    rows = site_rows("a")
    first, second = (
        computed(warehouse(each), models=installed_models, holdout=True)
        for each in (rows, rows.sample(frac=1, random_state=0))
    )
    assert set(first.metrics["model"]) == set(installed_models)
    pd.testing.assert_frame_equal(first.metrics, second.metrics, check_exact=True)


def test_shuffled_labels_score_about_a_half_even_when_patients_can_be_memorised(
    warehouse, site_rows, computed, installed_models
):
    generator = np.random.default_rng(0)
    outcome = ["label", "onset_minute", "time_to_event_minutes", "is_censored"]
    stays = [site_rows(name, 1200).iloc[::2].reset_index(drop=True) for name in "ab"]
    for rows in stays:
        rows[outcome] = rows[outcome].sample(frac=1, random_state=generator).set_index(rows.index)
    hourly = [rows.assign(prediction_minute=60 * hour) for rows in stays for hour in range(2)]
    strategies = [name for name in STRATEGIES.names() if not name.startswith("federated")]
    strategies.remove("as_given")
    strategies = [name for name in strategies if not STRATEGIES[name].site_robust]
    options = {"models": installed_models, "strategies": strategies}
    metrics = computed(warehouse(*hourly), folds=2, holdout=True, **options).metrics
    aurocs = metrics.query("metric == 'auroc'")["value"]
    assert len(aurocs) == len(installed_models) * len(strategies) * 2
    assert aurocs.between(0.38, 0.62).all()  # three standard errors for 300 patients
    assert aurocs.mean() == pytest.approx(0.5, abs=0.05)


@pytest.fixture
def two_mimics(warehouse, site_rows):
    def build(**iv):
        sites = {"iv": {"population": "bidmc", **iv}, "iii": {"population": "bidmc"}}
        return warehouse(
            site_rows("iv", 120), site_rows("iii", 100), site_rows("eicu"), sites=sites
        )

    return build


def test_overlapping_sites_are_kept_apart_and_the_rest_goes_on(two_mimics, computed):
    result = computed(two_mimics())
    external = {("eicu", "iv"), ("eicu", "iii"), ("iv", "eicu"), ("iii", "eicu")}
    pooled = {("eicu+iv", "iv"), ("eicu+iii", "iii"), ("eicu+iv", "eicu")}
    assert training_sets(result, "external") == external
    assert training_sets(result, "pooled") == pooled
    assert training_sets(result, "leave_one_out") == external - {("iii", "eicu")}
    assert "`disjoint_from: [iv]` to iii" in result.left_out[0]


def test_one_site_stating_disjointness_is_enough(two_mimics, computed):
    result = computed(two_mimics(disjoint_from=["iii"]), strategies=["pooled"])
    assert {train for train, _ in training_sets(result, "pooled")} == {"eicu+iii+iv"}
    assert not result.left_out


@pytest.mark.parametrize("strategy", STRATEGIES.names())
def test_no_strategy_brings_overlapping_sites_together(strategy):
    generator = np.random.default_rng(0)
    for _ in range(100):
        sites = [
            Site(name, "", name, generator.choice(list("xyz")), False, (other,), "", size)
            for name, other, size in zip(
                "abcdef", generator.choice(list("abcdef"), 6), generator.permutation(6), strict=True
            )
        ]
        for members in STRATEGIES[strategy].training_sets(sites[0], sites):
            for a, b in combinations({sites[0], *members}, 2):
                is_stated = a.name in b.disjoint_from or b.name in a.disjoint_from
                assert a.population != b.population or is_stated


def test_sites_with_too_few_events_or_no_rows_do_not_stop_the_rest(warehouse, site_rows, computed):
    few_survivors = site_rows("grim", events=4).eval("label = 1 - label")
    frames = [site_rows("a"), site_rows("four", events=4), site_rows("five", events=5)]
    result = computed(warehouse(*frames, few_survivors, sites={"empty": {}}))
    assert set(result.metrics["test_site"]) == {"a", "five"}
    assert training_sets(result, "external") == {("a", "five"), ("five", "a")}
    assert ("a+five+four+grim", "a") in training_sets(result, "pooled")
    unscored = {note.split()[0] for note in result.left_out if "is not scored" in note}
    assert unscored == {"empty", "four", "grim"}


def test_events_are_counted_in_patients(warehouse, site_rows, computed):
    hourly = [site_rows("a", events=2).assign(prediction_minute=60 * hour) for hour in range(6)]
    assert computed(warehouse(*hourly)).metrics.empty
