import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from models_py.base.errors import WardhouseError

pytestmark = pytest.mark.usefixtures("small_models")


def values(result, site):
    at_site = result.metrics[result.metrics["test_site"] == site]
    return at_site.pivot(index="metric", columns="strategy", values="value")


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_recalibration_corrects_a_shifted_site(warehouse, site_rows, computed, method):
    home = warehouse(site_rows("a", 1000), site_rows("b", 3000).eval("lactate = 2 * lactate + 2"))
    found = values(
        computed(home, strategies=["external", "recalibrated"], recalibration=method), "b"
    )
    assert found.loc["observed_expected"].tolist() == pytest.approx([0.45, 1], abs=0.06)
    assert found.loc["calibration_error", "recalibrated"] < 0.03
    assert found.loc["auroc", "recalibrated"] == pytest.approx(
        found.loc["auroc", "external"], abs=0.01
    )


def test_refit_takes_features_from_the_source_and_their_effects_from_home(
    warehouse, site_rows, computed
):
    reversed_effect = site_rows("reversed", 400).eval("lactate = -lactate")
    other_cause = site_rows("other", 400).rename(
        columns={"lactate": "noise_0", "noise_0": "lactate"}
    )
    home = warehouse(site_rows("a", 400), reversed_effect, other_cause)
    result = computed(home, strategies=["refit"], top_features=1, holdout=True, folds=2)
    auroc = result.metrics.query("metric == 'auroc' and test_site == 'a'").set_index("train_sites")
    assert auroc["value"]["reversed"] > 0.8 > 0.62 > auroc["value"]["other"]


def test_ensemble_is_the_mean_of_the_external_models(warehouse, site_rows, computed):
    home = warehouse(*(site_rows(name) for name in "abc"), site_rows("few", events=2))
    result = computed(home, strategies=["external", "ensemble", "augmented"], holdout=True)
    at_a = result.predictions.query("test_site == 'a'")
    risk = at_a.pivot(index="stay_id", columns=["strategy", "train_sites"], values="prediction")
    assert risk["ensemble", "b+c"].to_numpy() == pytest.approx(risk["external"].mean(axis=1))
    assert set(risk["augmented"]) == {"a+b", "a+c", "a+few"}


def test_a_sampled_cohort_gives_the_populations_risks_and_ppv(warehouse, site_rows, computed):
    everyone = site_rows("a", 6000)
    sample = everyone.query("label == 1 or stay_id % 4 == 0").eval(
        "sampling_weight = 4 - 3 * label"
    )
    options = {"strategies": ["local"], "threshold": "specificity=0.9"}
    whole, sampled = (
        values(computed(warehouse(each), **options), "a") for each in (everyone, sample)
    )
    names = ["observed_expected", "ppv", "npv", "auprc", "brier", "specificity"]
    assert sampled["local"][names].tolist() == pytest.approx(
        whole["local"][names].tolist(), abs=0.04
    )
    assert whole["local"]["specificity"] == pytest.approx(0.9, abs=0.015)


def test_own_estimators_run_beside_the_built_in_ones(warehouse, site_rows, computed):
    home = warehouse(site_rows("a"), site_rows("b"))
    by_name = make_pipeline(
        make_column_transformer(("passthrough", ["lactate"])), LogisticRegression()
    )
    own = {"bare": RandomForestClassifier(10, min_samples_leaf=5), "pipeline": by_name}
    options = {"models": [], "strategies": ["local", "fine_tuned"], "estimators": own}
    first, second = (computed(home, **options).metrics for _ in range(2))
    aurocs = first.query("metric == 'auroc'")["value"]
    assert len(aurocs) == 2 * 2 * 2
    assert (aurocs > 0.65).all()
    pd.testing.assert_frame_equal(first, second)
    with pytest.raises(WardhouseError, match="with predict_proba"):
        computed(home, estimators={"svm": LinearSVC()})


def test_a_scores_own_auroc_is_free_of_the_folds(warehouse, site_rows, computed):
    rows = site_rows("a").assign(lactate=pd.col("lactate").where(pd.col("stay_id") % 3 > 0))
    result = computed(warehouse(rows), models=["logistic", "sofa"])
    known = rows.dropna(subset="lactate")
    (found,) = result.metrics.query("metric == 'points_auroc'")["value"]
    assert found == pytest.approx(roc_auc_score(known["label"], (3 * known["lactate"]).round()))
    assert "sofa is unknown for over 20% of the rows at a" in result.cautions[-1]


def test_models_without_their_inputs_are_left_out_with_the_reason(warehouse, site_rows, computed):
    rows = pd.concat([site_rows("a"), site_rows("b").assign(lactate=np.nan)])
    result = computed(warehouse(rows.drop(columns="is_censored")), models=["cox", "news"])
    assert set(result.metrics["model"] + result.metrics["test_site"]) == {"newsa"}
    assert not result.failures
    assert result.left_out == [
        "cox is left out: it needs a cohort with time_to_event_minutes and is_censored.",
        "news is left out at b: it is never known.",
    ]
