import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from models_py.comparison.statistics import delong

pytestmark = pytest.mark.usefixtures("small_models")


def delong_error(label, *risks, patient=None):
    """Of one AUROC, or of the difference between two."""
    patient = np.arange(len(label)) if patient is None else patient
    pulls = [
        delong.pulls(label, risk, np.ones(len(label)), patient, patient.max() + 1) for risk in risks
    ]
    counts = len(set(patient[label])), len(set(patient[~label]))
    return delong.Placements(pulls[0] - sum(pulls[1:]), *counts).standard_error()


def test_delong_equals_the_papers_formula_over_all_pairs():
    generator = np.random.default_rng(0)
    label = generator.random(80) < 0.3
    risks = (generator.normal(size=(2, 80)) + generator.normal(size=80) + label).round()
    wins = (np.sign(risks[:, label, None] - risks[:, None, ~label]) + 1) / 2
    covariance = (
        np.cov(wins.mean(axis=2)) / label.sum() + np.cov(wins.mean(axis=1)) / (~label).sum()
    )
    assert delong_error(label, risks[0]) ** 2 == pytest.approx(covariance[0, 0])
    assert delong_error(label, *risks) ** 2 == pytest.approx([1, -1] @ covariance @ [1, -1])
    assert delong.p_value(1.959964, 1) == pytest.approx(0.05)


def test_delong_with_several_rows_a_patient_matches_the_spread_over_new_samples():
    generator = np.random.default_rng(0)
    patient = np.repeat(np.arange(150), 6)
    aurocs, errors = [], []
    for _ in range(300):
        frailty, quirk = generator.normal(size=(2, 150))[:, patient]
        label = generator.random(len(patient)) < expit(2 * frailty - 1)
        risk = frailty + 2 * quirk
        aurocs.append(roc_auc_score(label, risk))
        errors.append(delong_error(label, risk, patient=patient))
    assert np.mean(errors) == pytest.approx(np.std(aurocs), rel=0.1)


def test_differences_losses_and_averages_follow_from_the_aurocs(warehouse, site_rows, computed):
    frames = [site_rows(name) for name in "abcde"] + [site_rows("a_again", 100)]
    home = warehouse(*frames, sites={"a_again": {"population": "a"}})
    result = computed(
        home, models=["logistic", "tree", "news"], strategies=["local", "external"], folds=2
    )
    value = result.metrics.set_index(["metric", "strategy", "train_sites", "test_site", "model"])[
        "value"
    ].sort_index()
    external = value["auroc", "external", "a", "b"]
    ranking = value["auroc_within_fold"]
    abroad = ranking["external", "a", "b"]
    losses = {
        "generalisability_loss": ranking["local", "b", "b"] - abroad,
        "loss_from_source": ranking["local", "a", "a"] - abroad,
        "comparative_loss": abroad.max() - abroad,
    }
    for name, expected in losses.items():
        assert value[name, "external", "a", "b"].to_dict() == pytest.approx(expected.to_dict())

    pair = "test_site == 'b' and train_sites == 'a' and model == 'logistic'"
    (found,) = result.differences.query(
        f"{pair} and versus_model == 'tree' and metric == 'auroc'"
    ).itertuples()
    assert found.difference == pytest.approx(external["logistic"] - external["tree"])
    rows = result.predictions.query("test_site == 'b' and train_sites == 'a'")
    first, second = (rows[rows["model"] == name] for name in ("logistic", "tree"))
    label, patient = first["label"].to_numpy(bool), pd.factorize(first["patient_id"])[0]
    error = delong_error(label, first["prediction"], second["prediction"], patient=patient)
    assert found.p_delong == pytest.approx(delong.p_value(found.difference, error))
    assert found.ci_high - found.ci_low == pytest.approx(2 * 1.96 * error, rel=0.15)
