"""A validation is an ordinary run, whatever kind of model it is given."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from models_py import api
from models_py.analyses.registry import ANALYSES


def figures(result, model, strategy="as_given"):
    chosen = result.metrics.query("model == @model and strategy == @strategy")
    return chosen.set_index("metric")["value"]


def test_risks_are_scored_as_they_are_and_a_wrong_level_is_corrected(stays, tmp_path):
    result = api.validate(stays, column="theirs", jobs=1)
    found, label, risk = figures(result, "theirs"), stays["label"], stays["theirs"]
    assert found["auroc"] == pytest.approx(roc_auc_score(label, risk))
    assert found["auprc"] == pytest.approx(average_precision_score(label, risk))
    assert found["brier"] == pytest.approx(brier_score_loss(label, risk))
    assert found["observed_expected"] == pytest.approx(label.sum() / risk.sum())
    assert result.answers[["answer", "model"]].to_numpy().tolist() == [
        ["correct_intercept", "theirs"]
    ]

    report = result.save(tmp_path).read_text()
    assert "Adjust theirs to the local outcome rate" in report and "no result" not in report
    shift = sm.GLM(label, np.ones(len(label)), sm.families.Binomial(), offset=logit(risk)).fit()
    again = api.validate(stays, equation=tmp_path / "corrected/theirs_at_north.yml", answer=False)
    corrected = again.predictions.query("strategy == 'as_given'")["prediction"]
    assert corrected.to_numpy() == pytest.approx(expit(logit(risk) + shift.params.iloc[0]), 1e-4)
    assert any("learnt from patients of north" in caution for caution in again.cautions)


def test_a_sound_model_is_used_as_it_is(stays):
    stays["theirs"] = expit(logit(stays["theirs"]) - np.log(2))
    assert api.validate(stays, column="theirs", jobs=1).answers["answer"].tolist() == ["adopt"]


@pytest.mark.parametrize("scale", ["risk", "points"])
def test_a_model_that_misses_an_input_is_updated_and_the_update_is_exported(stays, scale, tmp_path):
    generator = np.random.default_rng(1)
    known = -2 + 1.2 * generator.normal(size=len(stays))
    truth = expit(known + 1.5 * (stays["sex"] == "male"))
    stays["label"] = (generator.random(len(stays)) < truth).astype(int)
    stays["theirs"] = expit(known) if scale == "risk" else (10 * known).round()
    stays.loc[::7, "lactate"] = np.nan
    result = api.validate(stays, column="theirs", strategies=["updated"], jobs=1)
    assert result.answers["answer"].tolist() == ["update"]
    assert figures(result, "theirs", "updated")["auroc"] > figures(result, "theirs")["auroc"] + 0.02

    result.save(tmp_path)
    again = api.validate(stays, equation=tmp_path / "corrected/theirs_at_north.yml", answer=False)
    updated = again.predictions.query("strategy == 'as_given'")["prediction"]
    assert np.abs(updated.to_numpy() - truth).mean() < 0.03


def test_points_rank_and_alert_but_are_no_risks(stays, tmp_path):
    stays["theirs"] = (20 * stays["theirs"]).round()
    result = api.validate(stays, column="theirs", threshold="points=5,points=9,risk=0.2", jobs=1)
    found, label = figures(result, "theirs"), stays["label"] == 1
    assert found["auroc"] == pytest.approx(roc_auc_score(label, stays["theirs"]))
    assert (
        found[["brier", "observed_expected", "calibration_slope", "net_benefit_0.1"]].isna().all()
    )
    assert found["sensitivity"] == pytest.approx((stays["theirs"][label] >= 5).mean())
    assert figures(result, "theirs", "recalibrated")["observed_expected"] == pytest.approx(1, 0.03)
    assert result.answers["answer"].iloc[0] in ("recalibrate", "update", "local")

    by_rule = result.analyses["alerts_thresholds"].set_index(["threshold", "metric"])["value"]
    assert by_rule["points=9", "ppv"] == pytest.approx(label[stays["theirs"] >= 9].mean())
    saved = pd.read_parquet(result.save(tmp_path).with_name("predictions.parquet"))
    given = saved[saved["strategy"] == "as_given"]
    assert given["prediction"].isna().all() and given["alert_risk=0.2"].isna().all()
    assert given["alert_points=9"].tolist() == (stays["theirs"] >= 9).tolist()


def test_stays_without_a_score_are_counted_and_compared(stays, as_given):
    is_sickest = stays["theirs"] > 0.5
    result = as_given(stays.assign(theirs=stays["theirs"].mask(is_sickest)), column="theirs")
    groups = result.analyses["coverage_groups"].set_index("has_score")
    assert groups["stays"].to_dict() == {False: is_sickest.sum(), True: (~is_sickest).sum()}
    rate = stays.loc[is_sickest, "label"].mean()
    assert groups.loc[False, "outcome_rate"] == pytest.approx(rate)
    assert any(f"Their outcome rate is {rate:.0%}" in caution for caution in result.cautions)
    assert set(result.metrics["n"]) == {(~is_sickest).sum()}


def test_a_few_stays_without_a_score_are_not_described(stays, as_given, tmp_path):
    stays.loc[:2, ["theirs", "age"]] = np.nan, 37
    result = as_given(stays, column="theirs")
    section = result.save(tmp_path).read_text().split('id="coverage"')[1].split("</section>")[0]
    assert "1 to 9 patients" in section and ">37<" not in section and "1,497" not in section


def test_models_share_their_rows_but_one_may_lack_a_site(stays, as_given):
    stays["site"] = np.where(stays.index < 800, "north", "south")
    stays["other"] = stays["theirs"].where((stays["site"] == "north") & (stays.index % 4 > 0))
    counts = as_given(stays, column=["theirs", "other"]).metrics.groupby(["test_site", "model"])[
        "n"
    ]
    assert counts.first().to_dict() == {
        ("north", "other"): 600,
        ("north", "theirs"): 600,
        ("south", "theirs"): 700,
    }


def test_every_analysis_runs_or_says_why_not(stays):
    stays["site"] = np.where(stays.index % 2, "north", "south")
    stays["points"] = (10 * stays["theirs"]).round()
    few = {"curve_sizes": [100, 200], "curve_repeats": 1, "instability_refits": 5, "wards": 5}
    result = api.validate(
        stays, column=["theirs", "points"], analyses=ANALYSES.names(), folds=2, jobs=1, **few
    )
    assert not [caution for caution in result.cautions if "failed" in caution]
    assert set(result.analyses["subgroups_metrics"]["model"]) == {"theirs", "points"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Name what to validate"),
        ({"column": "their"}, "Did you mean 'theirs'"),
        ({"column": "sex"}, "holds '(fe)?male', not a number"),
        ({"column": ["theirs", "theirs"]}, "Two of the models are called theirs"),
        ({"column": "theirs", "threshold": "points=5"}, "no model of this run gives any"),
        ({"column": "theirs", "threshold": "youden,f1"}, "all but one"),
    ],
)
def test_a_mistake_is_named(stays, as_given, options, cause):
    with pytest.raises(api.WardhouseError, match=cause):
        as_given(stays, **options)


def test_a_stray_risk_is_refused_and_not_taken_for_points(stays, as_given):
    stays.loc[3, "theirs"] = 1.2
    with pytest.raises(api.WardhouseError, match=r"1\.2 for stay 1003 at site 'north'"):
        as_given(stays, column="theirs")


def test_as_given_needs_a_given_model(stays):
    with pytest.raises(api.WardhouseError, match="wardhouse validate"):
        api.evaluate(stays, ["logistic"], ["as_given"])
