import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.dummy import DummyClassifier

from models_py import api
from models_py.analyses.instability.section import _large_groups, spread, summary


def patients(site, count, rows_a_patient=1):
    generator = np.random.default_rng(count)
    lactate = generator.normal(size=count)
    label = (generator.random(count) < expit(lactate - 1)).astype(int)
    ids = [f"{site}{number}" for number in range(count)]
    frame = pd.DataFrame({"site": site, "patient_id": ids, "lactate": lactate, "label": label})
    frame = frame.loc[frame.index.repeat(rows_a_patient)]
    return frame.assign(prediction_minute=np.tile(np.arange(rows_a_patient), count))


def evaluated(*sites, **options):
    frame = pd.concat(sites, ignore_index=True)
    return api.evaluate(frame, analyses=["instability"], answer=False, jobs=1, **options)


def test_one_risk_for_all_moves_as_a_share_of_patients_does():
    source = patients("a", 400, rows_a_patient=4)
    result = evaluated(
        source,
        patients("b", 100),
        models=[],
        estimators={"rate": DummyClassifier()},
        strategies=["external"],
        instability_refits=200,
    )
    (line,) = result.analyses["instability_summary"].query("test_site == 'b'").itertuples()
    rate = source["label"].mean()
    error = np.sqrt(rate * (1 - rate) / 400)
    assert line.refits == 200
    assert line.mean_absolute_difference == pytest.approx(error * np.sqrt(2 / np.pi), rel=0.15)


def test_refits_stop_when_time_is_up_and_the_report_says_so(tmp_path):
    result = evaluated(
        patients("a", 400), models=["logistic"], strategies=["local"], instability_minutes=0
    )
    assert result.analyses["instability_summary"]["refits"].tolist() == [5]
    assert "time ran out" in result.save(tmp_path).read_text()
    assert result.plot("instability").axes


def test_the_figures_follow_their_definitions():
    generator = np.random.default_rng(0)
    risk = np.tile(expit(generator.normal(-2, 1, 1000)), 50)
    rows = pd.DataFrame({"risk": risk, "patient": np.arange(50_000) % 1000, "weight": 1.0})
    rows["refitted"] = expit(logit(risk) + generator.normal(0, 0.5, len(rows)))
    rows["refit"] = rows.index // 1000
    crosses = norm.cdf(-np.abs(logit(risk) - logit(0.1)) / 0.5).mean()
    assert summary(rows, [0.1])["crosses_0.1"].item() == pytest.approx(crosses, abs=0.005)
    groups = logit(spread(rows).drop(columns="patients"))
    assert (groups["high_95"] - groups["risk"]).mean() == pytest.approx(1.96 * 0.5, abs=0.03)


def test_no_group_of_the_plot_holds_few_patients():
    rows = pd.DataFrame({"risk": np.linspace(0.01, 0.9, 900), "patient": np.arange(900) // 10})
    assert _large_groups(spread(rows.assign(refitted=rows["risk"], weight=1.0))).empty
