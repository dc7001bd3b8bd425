import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from models_py import Store
from models_py.analyses import analyse
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.effects import attribution
from models_py.analyses.effects import section as effects
from models_py.analyses.effects.disagreement import disagreement
from models_py.analyses.effects.prediction import explain_row
from models_py.analyses.effects.slopes import site_effects
from models_py.analyses.effects.subjects import sampled
from models_py.evaluate import app
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")


def site(
    name, rows=1500, seed=0, albumin=-0.8, offset=0, measured=1.0, older=0, level=-1.5, hours=1
):
    generator = np.random.default_rng([seed, *name.encode()])
    protein, pulse, lactate, age, noise = generator.normal(size=(5, rows))
    age += older
    odds = level + albumin * protein + 0.7 * pulse + 0.8 * lactate + 0.6 * age
    table = pd.DataFrame(
        {
            "site": name,
            "stay_id": np.arange(rows),
            "patient_id": np.arange(rows).astype(str),
            "label": (generator.random(rows) < expit(odds)).astype(int),
            "noise": noise,
            "age": 60 + 10 * age,
            "sex": generator.choice(["female", "male"], rows),
            "lactate_max_24h": np.where(generator.random(rows) < measured, 4 + lactate, np.nan),
            "heart_rate_mean_24h": 85 + 12 * pulse + offset,
            "albumin_mean_24h": 3 + 0.5 * protein,
            "albumin_max_24h": 3.2 + 0.5 * protein + generator.normal(0, 0.1, rows),
        }
    )
    return pd.concat(table.assign(prediction_minute=60 * hour) for hour in range(hours))


@pytest.fixture
def bench(warehouse, computed):
    def build(*frames, sites=None, **options):
        home = warehouse(*frames, sites=sites)
        return Bench(computed(home, **{"strategies": ["external"]} | options), Store(home))

    return build


def flagged(table, at=None):
    return table[table["is_flagged"] & (at is None or table["test_site"] == at)]


def test_planted_differences_come_first_and_dropping_them_helps(bench):
    planted = bench(site("a"), site("b", albumin=0.8, offset=12))
    section = effects.run(planted)
    ranking = section.data["disagreement"]
    assert list(flagged(ranking)["concept"]) == ["albumin"] == [ranking["concept"][0]]
    assert list(ranking["is_reversed"]) == list(ranking["is_flagged"])
    curves = section.data["curves"].query("feature == @ranking.feature[0]").groupby("site")
    slopes = [np.polyfit(each["value"], each["effect"], 1)[0] for _, each in curves]
    assert slopes == pytest.approx([-1.6, 1.6], abs=0.4)  # per g/dL

    data = attribution.run(planted).data
    found = flagged(data["features"], "b")
    assert dict(zip(found["concept"], found["finding"], strict=True)) == {
        "albumin": "effect reversed",
        "heart_rate": "values run higher",
    }
    assert list(data["features"].query("test_site == 'b'").index[:2]) == list(found.index)
    remedy = data["remedy"].set_index(["test_site", "metric"]).loc["b"]
    assert remedy.loc["auroc_within_fold", "ci_low"] > 0 > remedy.loc["brier", "ci_high"]
    scored = planted.result.metrics.query("test_site == 'b' and metric == 'brier'")
    assert remedy.loc["brier", "before"] == pytest.approx(scored["value"].item())


def test_an_offset_is_found_where_a_changed_effect_hides_it_in_the_models_level(bench):
    # The steeper effect adds about as many events as the offset adds to the predicted risk.
    run = bench(
        site("a", 3000, level=-2.5), site("b", 3000, albumin=2, offset=12, level=-2.5), folds=2
    )
    tested = run.result.predictions.query("test_site == 'b'")
    assert tested["prediction"].mean() == pytest.approx(tested["label"].mean(), abs=0.02)
    found = flagged(attribution.run(run).data["features"], "b")
    assert list(found["concept"]) == ["albumin", "heart_rate"]


def test_charting_more_often_is_not_called_higher_values(bench):
    def counted(table, more):  # the sick are charted more often
        count = np.random.default_rng(more).poisson(8 + more + 3 * table["label"])
        return table.assign(heart_rate_count_24h=count)

    run = bench(counted(site("a"), 0), counted(site("b"), 6), holdout=True)
    found = flagged(attribution.run(run).data["features"], "b")
    assert found[["feature", "finding"]].to_numpy().tolist() == [
        ["heart_rate_count_24h", "measured more often"]
    ]


def test_an_offset_keeps_its_direction_in_a_weighted_sample(bench):
    def matched(table):  # its cases outnumber its controls, and have faster hearts
        table = table[(table["label"] == 1) | (table["stay_id"] % 20 == 0)]
        return table.assign(sampling_weight=np.where(table["label"] == 1, 1.0, 20.0))

    first, second = site("a", 4000).assign(sampling_weight=1.0), site("b", 30000, offset=-3)
    second = matched(second)
    assert second["heart_rate_mean_24h"].mean() > first["heart_rate_mean_24h"].mean()
    found = attribution.run(bench(first, second, holdout=True)).data["features"]
    found = found.set_index(["test_site", "concept"]).loc["b", "heart_rate"]
    assert found["finding"] == "values run lower"


def test_a_site_too_small_to_examine_is_named_and_stops_no_other(bench):
    run = bench(site("a", 400), site("b", 400), site("c", 20), holdout=True)
    assert re.fullmatch("Not examined.*: c.", attribution.run(run).blocks[-1])


def test_a_sample_keeps_the_rare_outcome_and_its_rate():
    facts = pd.DataFrame({"label": np.arange(100_000) % 1000 == 0}).astype(int)
    found = sampled(Rows(facts, facts), facts.index.to_numpy(), 0, most=4000)
    assert found.label.sum() == 100 and len(found.label) == pytest.approx(4000, rel=0.05)
    assert np.average(found.label, weights=found.weight) == pytest.approx(0.001, rel=0.05)


def test_curves_name_their_units_and_synthetic_sites(bench):
    run = bench(site("a", 400), site("b", 400), sites={"b": {"is_synthetic": True}})
    (picture,) = effects.run(run).pictures()
    assert "lactate_max_24h (mmol/L)" in picture.svg and "b (synthetic)" in picture.svg


def test_a_failing_analysis_loses_no_other_and_its_error_stays_out_of_the_report(
    warehouse, monkeypatch
):
    monkeypatch.setattr(
        "models_py.analyses.effects.section.site_effects", lambda *_: float("Mrs Smith")
    )
    home = warehouse(site("a", 300), site("b", 300))
    options = {"answer": False, "holdout": True, "analyses": ["effects", "decision_curve"]}
    settings = Settings("mortality", ["logistic"], ["local"], **options)
    report = evaluate(settings, home, jobs=1)
    assert "The analysis effects failed" in report.read_text()
    assert "Mrs Smith" not in report.read_text() + report.with_name("run.json").read_text()
    assert "Mrs Smith" in report.with_name("failures.txt").read_text()
    assert (report.parent / "analyses" / "decision_curve_curves.csv").exists()
    with pytest.raises(ValueError, match="Mrs Smith"):  # from Python, there is no file to read
        analyse(settings, home)


@pytest.mark.parametrize("measured", [0.3, 0])
def test_a_feature_measured_less_often_is_found(measured, bench):
    found = attribution.run(bench(site("a"), site("b", measured=measured), holdout=True))
    found = flagged(found.data["features"], "b")
    assert found[["concept", "finding"]].to_numpy().tolist() == [["lactate", "measured less often"]]


@pytest.mark.parametrize(
    "other",
    [{"rows": 300}, {"level": -0.5}, {"older": 1.2}],
    ids=str,
)
def test_no_alarm_for_size_outcome_rate_or_case_mix(other, bench):
    alike = bench(site("a"), site("b", **other), holdout=True)
    assert flagged(effects.run(alike).data["disagreement"]).empty
    data = attribution.run(alike).data
    assert flagged(data["features"]).empty
    assert (data["remedy"]["difference"] == 0).all()


def test_repeating_a_patients_row_adds_no_evidence():
    def q(hours):
        table = pd.concat([site("a", hours=hours), site("b", albumin=0, hours=hours)])
        table["patient"] = table.groupby(["site", "patient_id"]).ngroup()
        rows = Rows(table[["albumin_mean_24h", "age"]], table)
        return disagreement(site_effects(rows, table.groupby("site").indices, 0))["q"][0]

    assert q(6) == pytest.approx(q(1), rel=0.2)  # as independent rows, six times as much


def test_a_folds_own_rows_do_not_choose_what_is_dropped_for_it(bench):
    first, second = site("a"), site("b")
    fold = bench(first, second, folds=2).result.task.tested_rows("b")["fold"].to_numpy()
    second[fold == 0] = site("b", albumin=2.5)[fold == 0]
    dropped = attribution.run(bench(first, second, folds=2)).data["dropped"]
    assert dropped.query("test_site == 'b'")[["fold", "concept"]].to_numpy().tolist() == [
        [1, "albumin"]
    ]


def test_sites_that_may_share_patients_are_drawn_but_not_compared(bench):
    frames = site("a", 400), site("b", 400, albumin=0.8)
    same = bench(*frames, sites={"b": {"population": "a"}}, strategies=["local"], models=["tree"])
    section = effects.run(same)
    assert section.data["disagreement"].empty
    assert len(list(section.pictures())) == 3  # the curves, and a tree each
    with pytest.raises(NotApplicable, match="different patients"):
        attribution.run(same)


def test_an_explanation_is_of_the_risk_that_the_run_gives(bench):
    run = bench(site("a", 300, hours=2), site("b", 300), strategies=["local", "external"])
    found = explain_row(run.result.task, run.result.settings, "a", 7, 60, fitted={})
    rows = run.result.predictions.query(
        "test_site == 'a' and stay_id == 7 and prediction_minute == 60"
    )
    risks = dict(zip(rows["strategy"], rows["prediction"], strict=True))
    assert {each.strategy: each.risk for each in found} == pytest.approx(risks, abs=1e-5)
    for each in found:
        assert expit(each.base + each.features["contribution"].sum()) == pytest.approx(
            each.risk, abs=1e-5
        )


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("a:7:60", "albumin_mean_24h"),
        ("a:7", "minutes: 0, 60"),
        ("a:999", "no stay 999"),
        ("c:7", "Unknown site"),
        ("a", "SITE:STAY"),
    ],
)
def test_the_command_prints_an_explanation_and_writes_nothing(row, said, warehouse):
    home = warehouse(site("a", 200, hours=2))
    arguments = ["--task", "mortality", "--models", "logistic", "--explain", row]
    result = CliRunner().invoke(app, arguments, env={"WARDHOUSE_HOME": str(home)})
    assert said in result.output + str(result.exception)
    assert not (home / "results").exists()
