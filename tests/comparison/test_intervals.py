import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from models_py import api
from models_py.comparison.bootstrap import Bootstrap, estimate, hospitals_of
from models_py.comparison.intervals import widened, widening
from tests.hand_made import auroc_within_folds


def patients_at(sizes):
    hospital = np.repeat(np.arange(len(sizes)), sizes)
    return pd.DataFrame({"patient": np.arange(len(hospital)), "hospital_id": hospital})


@pytest.mark.parametrize(
    ("sizes", "is_by_hospital"),
    [([50] * 10, True), ([50] * 9, False), ([5000] + [10] * 40, False)],
)
def test_hospitals_are_drawn_only_where_many_share_the_patients(sizes, is_by_hospital):
    assert (hospitals_of(patients_at(sizes)) is not None) == is_by_hospital


def test_a_hospitals_patients_are_drawn_together_and_those_of_none_alone():
    rows = patients_at([5] * 14).astype({"hospital_id": float})
    rows.loc[rows["hospital_id"] < 2, "hospital_id"] = np.nan
    draws = pd.DataFrame(Bootstrap.of_patients(rows, seed=0).draws.T)
    assert (draws.groupby(rows["hospital_id"]).nunique() == 1).all(axis=None)
    assert len(draws[rows["hospital_id"].isna()].drop_duplicates()) == 10


@pytest.mark.parametrize("hospitals", [12, 60])
def test_a_mean_over_equal_hospitals_gets_students_interval(hospitals):
    generator = np.random.default_rng(hospitals)
    rows = patients_at([20] * hospitals)
    value = generator.normal(size=hospitals)[rows["hospital_id"]] + generator.normal(size=len(rows))
    bootstrap = Bootstrap.of_patients(rows, seed=0, resamples=4000)
    mean = bootstrap.rows(rows).ratio(value)
    _, low, high = estimate(bootstrap.resample({"mean": mean})["mean"])
    expected = stats.ttest_1samp(value.reshape(hospitals, 20).mean(axis=1), 0).confidence_interval()
    assert high - low == pytest.approx(expected.high - expected.low, rel=0.07)


def test_hospitals_that_differ_widen_a_warehouses_interval(warehouse, site_rows, computed):
    rows = site_rows("network", 1200)
    hospital = np.arange(1200) // 40
    rows["label"] *= hospital % 2  # half of the hospitals never record the outcome
    widths = []
    for network in (rows, rows.assign(hospital_id=hospital)):
        result = computed(warehouse(site_rows("a"), network), strategies=["external"])
        at_network = result.metrics.query("test_site == 'network'").set_index("metric")
        widths.append((at_network["ci_high"] - at_network["ci_low"])["observed_expected"])
    assert widths[1] > 2 * widths[0]


def test_widening_keeps_the_value_and_the_metrics_range():
    resampled = np.array([0.9, 0.7, 0.99])
    assert widened(resampled, 1.5, "auroc") == pytest.approx([0.9, 0.6, 1.0])
    assert widened(resampled, 1.5, "site_loss") == pytest.approx([0.9, 0.6, 1.035])


@pytest.mark.parametrize("events", [5, 30, 100, 5000])
def test_cross_fitting_at_most_doubles_the_variance_of_a_ranking(events):
    rows = pd.DataFrame({"patient_id": np.arange(10 * events), "by_fold": True})
    rows["label"] = (rows.index < events).astype(int)
    assert 1 < widening("auroc", rows) ** 2 <= 2 + 1e-9
    assert widening("auroc", rows.assign(by_fold=False)) == 1


def test_the_auroc_can_be_worked_out_from_the_predictions(site_rows):
    frame = pd.concat([site_rows("a"), site_rows("b")])[["site", "stay_id", "label", "lactate"]]
    frame["patient"] = frame["site"] + frame["stay_id"].astype(str)
    result = api.evaluate(frame, ["logistic"], ["local", "external"], answer=False, jobs=1)
    value = result.metrics.query("test_site == 'a'").set_index(["strategy", "metric"])["value"]
    at_a = result.predictions.query("test_site == 'a'")
    local, external = at_a[at_a["by_fold"]], at_a[~at_a["by_fold"]]
    assert value["local", "auroc"] == pytest.approx(auroc_within_folds(local))
    assert value["local", "auroc_all_pairs"] == pytest.approx(
        roc_auc_score(local["label"], local["prediction"])
    )
    assert value["external", "auroc"] == pytest.approx(
        roc_auc_score(external["label"], external["prediction"])
    )


def evaluated(*sites, **options):
    frame = pd.concat(sites, ignore_index=True).assign(patient=lambda rows: rows.index)
    columns = ["site", "patient", "label", "lactate", "noise_0", "sampling_weight"]
    return api.evaluate(frame.filter(columns), ["logistic"], jobs=1, **options)


def test_the_scale_of_the_weights_moves_nothing(site_rows):
    sites = [site_rows(name, 500).eval("sampling_weight = 3.0 - 2 * label") for name in "ab"]
    usual = evaluated(*sites)
    tiny = evaluated(*(rows.eval("sampling_weight = sampling_weight / 1024") for rows in sites))
    assert usual.answers["answer"].equals(tiny.answers["answer"])
    for table in ("metrics", "case_mix"):
        pd.testing.assert_frame_equal(getattr(usual, table), getattr(tiny, table), atol=2e-3)


def test_one_risk_for_everyone_in_each_fold_has_no_slope(site_rows):
    result = evaluated(site_rows("a", 400).assign(lactate=1.0, noise_0=1.0), strategies=["local"])
    assert np.isnan(result.metrics.set_index("metric")["value"]["calibration_slope"])


def test_a_leak_at_one_site_alone_is_named(site_rows):
    leaky = site_rows("a", 300).eval("noise_0 = label")
    result = evaluated(leaky, site_rows("b", 900), strategies=["local"])
    assert any("can be read from noise_0" in caution for caution in result.cautions)


def test_net_benefit_has_no_interval_where_almost_nobody_is_alerted(site_rows):
    result = evaluated(site_rows("a", 400), strategies=["local"], net_benefit_at=[0.2, 0.99])
    low = result.metrics.set_index("metric")["ci_low"]
    assert np.isnan(low[["net_benefit_0.2", "net_benefit_0.99"]]).tolist() == [False, True]


def test_a_perfect_ranking_of_few_patients_has_the_exact_interval_of_its_disjoint_pairs():
    risk = np.linspace(0.1, 0.9, 30)
    frame = pd.DataFrame({"site": "a", "patient_id": range(30), "label": risk > 0.75, "risk": risk})
    metrics = api.validate(frame, column="risk", strategies=["as_given"], answer=False).metrics
    auroc = metrics.set_index("metric").loc["auroc"]
    events = int(frame["label"].sum())
    exact = stats.binomtest(events, events).proportion_ci()
    assert (auroc["value"], auroc["ci_low"], auroc["ci_high"]) == pytest.approx((1, exact.low, 1))
