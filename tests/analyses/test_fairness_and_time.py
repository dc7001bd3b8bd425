"""The sections that every run has. benchmarks/error_rates.py has their error rates."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from models_py import api


@pytest.fixture
def rows():
    generator = np.random.default_rng(0)
    lactate, month = generator.normal(size=6000), generator.integers(12, size=6000)
    risk = expit(-2 + 1.2 * lactate)
    return pd.DataFrame(
        {
            "site": "a",
            "patient_id": np.arange(6000),
            "label": (generator.random(6000) < risk).astype(int),
            "risk": risk,
            "lactate": lactate,
            "sex": generator.choice(["female", "male"], 6000, p=[0.4, 0.6]),
            "ethnicity": np.where(np.arange(6000) < 30, "seldom", "usual"),
            "admission_year": 2024,
            "admission_month": 1 + month,
        }
    )


def validated(rows, **options):
    return api.validate(rows, column="risk", strategies=["as_given"], answer=False, **options)


def test_a_group_whose_risks_are_too_low_is_found(rows, tmp_path):
    rows["risk"] /= np.where(rows["sex"] == "female", 2, 1)
    result = validated(rows, threshold="risk=0.2")
    found = result.analyses["fairness_contrasts"].query("level == 'female'").set_index("metric")
    by_sex = rows.assign(alert=rows["risk"] >= 0.2).groupby("sex")
    ratio = by_sex["label"].sum() / by_sex["risk"].sum()
    sensitivity = by_sex.apply(lambda group: group.loc[group["label"] == 1, "alert"].mean())
    assert found["contrast"].to_dict() == pytest.approx(
        {
            "observed_expected": ratio["female"] / ratio["male"],
            "sensitivity": -sensitivity.diff()["male"],
            "alert_rate": -by_sex["alert"].mean().diff()["male"],
        }
    )
    assert (
        1 < found.loc["observed_expected", "ci_low"] < 2 < found.loc["observed_expected", "ci_high"]
    )
    assert found.loc["sensitivity", "ci_high"] < 0
    fairness = result.save(tmp_path).read_text().split('id="fairness"')[1].split("</section>")[0]
    assert f"{ratio['female'] / ratio['male']:.2f} (" in fairness.split("Every subgroup")[0]
    assert "Sex: female" in fairness and "seldom" not in fairness


def test_every_evaluation_has_fairness_and_its_months(rows):
    result = api.evaluate(rows, ["logistic"], ["local"], features=["lactate"], answer=False, jobs=1)
    assert {"fairness_contrasts", "over_time_performance"} <= set(result.analyses)
    undated = validated(rows.drop(columns="admission_month"))
    assert not [name for name in undated.analyses if name.startswith("over_time")]


def test_a_chart_gives_each_periods_own_figures_and_marks_the_changes(rows, tmp_path):
    month = rows["admission_month"]
    rows.loc[month == 5, "label"] = 0
    rows.loc[month == 9, "risk"] = rows.loc[month == 9, "risk"].to_numpy()[::-1]
    rows.loc[month == 11, "lactate"] += 1
    result = validated(rows)
    charts = result.analyses["over_time_performance"].set_index(["metric", "period"])
    march = rows[month == 3]
    assert charts.loc[("auroc", "2024-03"), "value"] == roc_auc_score(march["label"], march["risk"])
    ratio = march["label"].sum() / march["risk"].sum()
    assert charts.loc[("observed_expected", "2024-03"), "value"] == pytest.approx(ratio)
    assert {("auroc", "2024-09"), ("observed_expected", "2024-05")} <= set(
        charts.query("is_out").index
    )
    moved = result.analyses["over_time_inputs"].query("is_out and value > centre")
    assert moved[["feature", "period"]].to_numpy().tolist() == [["lactate", "2024-11"]]
    # A month without an event is too small to draw, but must not go unsaid.
    assert ">lower in 2024-05" in result.save(tmp_path).read_text()


def test_a_laboratory_that_changes_its_unit_has_not_changed_its_patients(rows):
    is_later = rows["admission_month"] > 6
    rows["magnesium"] = (2 + rows.pop("lactate") / 10).round(1)
    charted = validated(rows).analyses["over_time_inputs"]
    rows.loc[is_later, "magnesium"] *= 0.4114 * 2.4305
    pd.testing.assert_frame_equal(validated(rows).analyses["over_time_inputs"], charted)


@pytest.mark.parametrize(
    ("patients", "period", "first"), [(6000, "quarter", "2024 Q1"), (800, None, "2024 Q1")]
)
def test_a_period_is_long_enough_to_hold_events(rows, patients, period, first):
    charts = validated(rows.head(patients), period=period).analyses["over_time_performance"]
    assert (charts["period"].iloc[0], charts["period"].nunique()) == (first, 4)


def test_stays_without_a_month_are_charted_by_year_or_said_to_be_left_out(rows, tmp_path):
    rows["admission_year"] = 2021 + rows.index % 3
    is_undated = rows["admission_year"] == 2023
    rows["admission_month"] = rows["admission_month"].mask(is_undated)
    rows["label"] *= ~(is_undated & (rows.index % 2 == 0))
    charts = validated(rows).analyses["over_time_performance"]
    assert "2023" in set(charts.query("metric == 'observed_expected' and is_out")["period"])
    page = validated(rows, period="quarter").save(tmp_path).read_text()
    assert "About 35% of the stays at a are in no chart" in page


def test_fairness_names_its_own_threshold_and_a_known_reference(rows, tmp_path):
    rows["ethnicity"] = np.select([rows.index < 1000, rows.index < 2500], ["one", "two"], None)
    result = api.validate(rows, column="risk", threshold="sensitivity=0.8", answer=False, jobs=1)
    found = result.analyses["fairness_contrasts"].query("grouping == 'ethnicity'")
    assert set(found["reference"]) == {"two"}
    assert "as given, alerting from the highest 10% of risks" in result.save(tmp_path).read_text()
