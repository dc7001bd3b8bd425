import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from models_py import api
from models_py.analyses.hospitals.estimates import estimate_hospitals
from models_py.analyses.hospitals.funnel import bands
from models_py.base.errors import WardhouseError
from models_py.comparison.statistics.shrinkage import count_inflation, funnel_p_value
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from tests.pages import section


def held_out(sizes, spread, seed=0):
    """Rows with a model's risks, and each hospital's true observed/expected."""
    generator = np.random.default_rng(seed)
    hospital = np.arange(len(sizes)).repeat(sizes)
    odds = generator.normal(-2, 1.2, len(hospital))
    true_risk = expit(odds + generator.normal(0, spread, len(sizes))[hospital])
    rows = pd.DataFrame({"site": hospital, "group": hospital % 5, "risk": expit(odds)}).assign(
        patient=np.arange(len(odds)), label=(generator.random(len(odds)) < true_risk).astype(int)
    )
    raised = np.bincount(hospital, true_risk) / np.bincount(hospital, rows["risk"])
    return rows, raised * rows["risk"].sum() / rows["label"].sum()


def test_funnel_p_values_are_twice_the_smaller_poisson_tail():
    count, mean = np.array([0, 1, 4, 30, 9]), np.array([5, 0.1, 0.5, 20, 9])
    tail = np.minimum(stats.poisson.cdf(count, mean), stats.poisson.sf(count - 1, mean))
    assert funnel_p_value(count / mean, mean) == pytest.approx(np.minimum(2 * tail, 1))


def test_shrunken_ratios_are_nearer_the_truth_and_their_intervals_cover_it():
    rows, true = held_out([10, 30, 200] * 200, spread=0.5)
    estimates = estimate_hospitals(rows)
    table = estimates.hospitals
    assert np.mean((table["ci_low"] < true) & (true < table["ci_high"])) == pytest.approx(
        0.95, abs=0.03
    )
    assert np.std(table["shrunken"] - true) < 0.6 * np.std(table["observed_expected"] - true)
    assert estimates.spread["tau"] == pytest.approx(0.5, abs=0.08)
    inside = (estimates.spread["next_low"] < true) & (true < estimates.spread["next_high"])
    assert inside.mean() == pytest.approx(0.95, abs=0.03)


def test_alike_hospitals_stay_in_the_funnel_even_if_the_model_is_off_everywhere():
    rows, _ = held_out([10, 30, 200] * 200, spread=0)
    estimates = estimate_hospitals(rows.assign(risk=rows["risk"] ** 2))
    assert 0.01 < (estimates.hospitals["p_value"] < 0.05).mean() < 0.05
    assert estimates.hospitals["p_adjusted"].min() > 0.05
    assert estimates.spread["tau_low"] == 0
    assert estimates.spread["observed_expected"] > 2


def test_copying_rows_or_scaling_weights_adds_no_precision():
    rows, _ = held_out([100] * 20, spread=0.4)
    columns = ["observed_expected", "shrunken", "ci_low", "ci_high", "precision"]
    expected = estimate_hospitals(rows).hospitals[columns].to_numpy()
    hourly = rows.loc[rows.index.repeat(6)].reset_index(drop=True)
    for changed in (hourly, rows.assign(sampling_weight=1 + rows["site"])):
        found = estimate_hospitals(changed).hospitals[columns].to_numpy()
        assert found == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("seed", range(20))
def test_bands_hold_every_hospital_without_a_point_and_no_small_count(seed):
    generator = np.random.default_rng(seed)
    expected = generator.lognormal(0, 1.3, 30)
    events = generator.poisson(expected)
    hospitals = pd.DataFrame({"precision": expected, "expected": expected, "observed": events})
    hospitals = hospitals.assign(
        patients_with_outcome=events, patients_without=20, may_be_shown=events >= 10
    )
    hidden, held = hospitals[events < 10], 0
    for band in bands(hospitals):
        members = hidden[hidden["precision"].clip(lower=0.25).between(band.start, band.end, "left")]
        assert members["observed"].sum() >= 10
        ratio = members["observed"].sum() / members["expected"].sum()
        assert band.ratio == pytest.approx(ratio, abs=0.005)
        held += len(members)
    assert held == len(hidden)


@pytest.fixture
def tiny_hospitals(site_rows):
    """Forty of five stays. Each patient has two stays, so every other pair shares one."""
    rows = site_rows("a").assign(hospital_id=(np.arange(200) // 5).astype(str))
    return rows.assign(label=rows["label"].where(rows.index % 5 > 0, 0))


def test_a_run_in_which_no_hospital_can_be_scored_ends_well(warehouse, tiny_hospitals, capsys):
    settings = Settings("mortality", models=["logistic"], site_by="hospital")
    report = evaluate(settings, warehouse(tiny_hospitals), jobs=1)
    assert pd.read_csv(report.with_name("metrics.csv")).empty
    table = pd.read_csv(
        report.parent / "analyses/hospitals_estimates.csv", dtype={"hospital_id": str}
    )
    events = tiny_hospitals.groupby("hospital_id")["label"].sum()
    assert table.set_index("hospital_id")["observed"].to_dict() == events.to_dict()
    assert "the 40 hospitals of a" in capsys.readouterr().out
    assert ">Hospital by hospital<" in report.read_text(encoding="utf-8")
    assert (report.parent / "figures/funnel_1.svg").exists()
    methods = section(report.read_text(encoding="utf-8"), "methods")
    assert "held out in 5 groups" in methods and "Logistic regression" in methods
    assert "Brier" not in methods and "no model was developed" not in report.read_text("utf-8")


def frame_of(rows):
    return rows[["site", "patient_id", "label", "hospital_id", "lactate"]]


def test_no_model_sees_the_hospitals_or_patients_that_it_predicts(tiny_hospitals):
    rows = frame_of(tiny_hospitals).assign(row=np.arange(200))
    predicted = []

    class Watching(LogisticRegression):
        def fit(self, X, y):
            self.seen_ = rows.iloc[X["row"].astype(int)]
            return super().fit(X, y)

        def predict_proba(self, X):
            tested = rows.iloc[X["row"].astype(int)]
            for column in ("hospital_id", "patient_id"):
                assert not set(tested[column]) & set(self.seen_[column])
            predicted.extend(tested["row"])
            return super().predict_proba(X)

    options = {"site_by": "hospital", "features": ["lactate", "row"], "jobs": 1}
    result = api.evaluate(rows, models=[make_pipeline("passthrough", Watching())], **options)
    assert sorted(predicted) == list(range(200))
    (panel,) = result.plot("funnel").axes
    assert not any(len(line.get_xdata()) for line in panel.lines if line.get_marker() in "o.")


def test_a_model_that_fails_is_left_out_and_its_error_stays_out_of_the_notes(tiny_hospitals):
    models = {"logistic": {}, "broken": LogisticRegression(solver="secret")}
    result = api.evaluate(frame_of(tiny_hospitals), models=models, site_by="hospital", jobs=1)
    assert list(result.analyses["hospitals_spread"]["model"]) == ["logistic"]
    assert "broken could not be fitted on groups of the hospitals of a" in repr(result)
    assert "secret" not in repr(result)


def test_with_under_ten_events_in_all_nothing_is_estimated(tiny_hospitals):
    rows = frame_of(tiny_hospitals).assign(label=(np.arange(200) % 25 == 0).astype(int))
    with pytest.raises(WardhouseError, match="Nothing could be scored"):
        api.evaluate(rows, models=["logistic"], site_by="hospital", jobs=1)


def test_the_variance_of_a_count_allows_for_cases_that_were_all_kept():
    generator = np.random.default_rng(0)
    label = generator.random(400_000) < 0.01
    label = label[label | (generator.random(len(label)) < 0.05)]
    weight = np.where(label, 0.05, 1.0)
    rows = pd.DataFrame({"hospital": 0, "label": label, "risk": 0.01, "weight": weight})
    # A case adds 0.05 to the count, and so 0.05 squared to its variance. Controls add 0.01 squared.
    expected = (0.01 * 0.05 * 0.99**2 + 0.99 * 0.01**2) / (0.01 * 0.99)
    assert count_inflation(rows.assign(patient=rows.index)) == pytest.approx(expected, rel=0.05)
