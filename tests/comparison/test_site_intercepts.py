"""A model that several sites share gives each its own level of risk."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import ExtraTreesClassifier

from models_py import api
from models_py.analyses.bench import Bench
from models_py.learning.site_intercepts import site_intercept

PRIOR_VARIANCE = 0.7**2


def facts_of(events, others):
    label = np.repeat([1, 0], [events, others])
    return pd.DataFrame({"label": label, "patient": np.arange(len(label))})


def intercept_at(risk, facts):
    return site_intercept(np.full(len(facts), risk), facts)


@pytest.mark.parametrize(("events", "others"), [(0, 30), (30, 0), (2, 98), (500, 9500)])
def test_the_intercept_is_the_mode_of_its_posterior(events, others):
    grid = np.linspace(-5, 5, 100_001)
    risk = expit(logit(0.2) + grid)
    posterior = events * np.log(risk) + others * np.log1p(-risk) - grid**2 / PRIOR_VARIANCE / 2
    intercept = intercept_at(0.2, facts_of(events, others))
    assert intercept == pytest.approx(grid[posterior.argmax()], abs=1e-4)


@pytest.mark.parametrize("events", [0, 4])
def test_a_patients_hours_are_no_more_evidence_than_one_row(events):
    facts = facts_of(events, 96)
    assert intercept_at(0.2, pd.concat([facts] * 24)) == pytest.approx(intercept_at(0.2, facts))


def test_a_weighted_sample_gives_the_intercept_of_its_population():
    sample = facts_of(5, 20).eval("sampling_weight = 10 - 9 * label")
    assert intercept_at(0.2, sample) == pytest.approx(intercept_at(0.2, facts_of(5, 200)))


def hospital(name, stays, level):
    generator = np.random.default_rng(list(name.encode()))
    inputs = pd.DataFrame(
        generator.standard_normal((stays, 3)), columns=["lactate", "age", "pulse"]
    )
    risk = expit(level + inputs["lactate"])
    return inputs.assign(
        site=name,
        patient_id=[f"{name}{number}" for number in range(stays)],
        stay_id=np.arange(stays),
        label=(generator.random(stays) < risk).astype(int),
    )


@pytest.fixture(scope="module")
def hospitals():
    return pd.concat([hospital("low", 1200, -2), hospital("high", 2400, -0.8)], ignore_index=True)


def evaluated(frame, models=("logistic",), strategies=("pooled",), **options):
    return api.evaluate(
        frame, models, strategies, **{"folds": 2, "answer": False} | options, jobs=1
    )


def observed_expected(result):
    totals = result.predictions.groupby(["strategy", "test_site"])[["label", "prediction"]].sum()
    return totals["label"] / totals["prediction"]


@pytest.mark.parametrize(
    ("model", "strategies"),
    [
        ("logistic", ["pooled", "augmented", "federated"]),
        ("xgboost", ["pooled", "federated"]),
        # Its risks for its own training rows are exactly their outcomes.
        (ExtraTreesClassifier(30), ["pooled"]),
    ],
)
def test_each_site_expects_the_events_that_it_has(hospitals, model, strategies):
    ratios = observed_expected(evaluated(hospitals, [model], strategies))
    assert ratios.tolist() == pytest.approx([1] * 2 * len(strategies), abs=0.08)


def test_a_sample_of_the_training_rows_keeps_each_sites_level(hospitals):
    ratios = observed_expected(evaluated(hospitals, training_rows=1200))
    assert ratios.tolist() == pytest.approx([1, 1], abs=0.08)


def test_without_intercepts_both_sites_expect_the_rate_of_all(hospitals):
    rates = hospitals.groupby("site")["label"].mean() / hospitals["label"].mean()
    ratios = observed_expected(evaluated(hospitals, site_intercepts=False))["pooled"]
    assert ratios.to_dict() == pytest.approx(rates.to_dict(), abs=0.05)


def test_federated_logistic_equals_pooled(hospitals):
    risks = evaluated(hospitals, strategies=["pooled", "federated"]).predictions
    pooled, federated = (risks.query("strategy == @name") for name in ("pooled", "federated"))
    assert federated["prediction"].to_numpy() == pytest.approx(pooled["prediction"], abs=1e-5)


def test_a_site_that_did_not_train_gets_the_shared_level(hospitals):
    """Under a hold-out, one fit on two sites serves their `augmented` and the third's result."""
    frame = pd.concat([hospitals, hospital("third", 300, -3)], ignore_index=True)
    options = {"strategies": ["augmented", "leave_one_out"], "holdout": True}
    with_them, without = (
        evaluated(frame, site_intercepts=is_on, **options).predictions for is_on in (True, False)
    )
    is_same = with_them["prediction"] == without["prediction"]
    assert is_same.equals(with_them["strategy"] == "leave_one_out")


def test_test_rows_have_no_say_in_the_intercept(hospitals):
    first = evaluated(hospitals, holdout=True).predictions
    is_tested = hospitals["patient_id"].isin(first["patient_id"])
    reversed_labels = hospitals.assign(label=hospitals["label"] ^ is_tested).astype({"label": int})
    second = evaluated(reversed_labels, holdout=True).predictions
    assert first["prediction"].equals(second["prediction"])


def test_the_same_patients_alert_unless_the_threshold_is_a_risk(hospitals):
    with_them, without = (
        evaluated(hospitals, threshold="specificity=0.9", site_intercepts=is_on).predictions
        for is_on in (True, False)
    )
    assert with_them["alert"].equals(without["alert"])
    at_a_risk = evaluated(hospitals, threshold="risk=0.3").predictions
    assert at_a_risk["alert"].equals(at_a_risk["prediction"] >= 0.3)


def test_an_analysis_gets_the_models_that_gave_the_predictions(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 400), site_rows("b", 400).eval("lactate = lactate + 2"))
    bench = Bench(computed(home, strategies=["pooled"], folds=2), store=None)
    for key, predicted in bench.result.by_result.items():
        rows = bench.rows(key.model)
        risks = [rows.apply(model.risk, tested) for model, tested in bench.behind(key)]
        expected = np.sort(predicted["prediction"])
        assert np.sort(np.concatenate(risks)) == pytest.approx(expected, abs=1e-6)


def test_an_explanation_sums_to_the_risk_at_the_site(hospitals):
    result = evaluated(hospitals)
    row = result.predictions.query("test_site == 'low'").iloc[0]
    explained = result.explain("low", row["stay_id"])
    odds = explained["base"].iloc[0] + explained["contribution"].sum()
    assert [expit(odds), explained["risk"].iloc[0]] == pytest.approx([row["prediction"]] * 2, 1e-4)
