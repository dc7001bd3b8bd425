import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from sklearn.metrics import precision_score, recall_score
from statsmodels.genmod.families import Binomial

from models_py import Store, api
from models_py.analyses import decision_curve
from models_py.analyses.bench import Bench
from models_py.analyses.report.smooth_calibration import smooth_calibration
from models_py.analyses.report.steps import steps
from models_py.comparison.bootstrap import Bootstrap

pytestmark = pytest.mark.usefixtures("small_models")


def predictions(seed):
    """Several rows a patient, with ties in risk and unequal weights."""
    generator = np.random.default_rng(seed)
    rows = generator.integers(600, 3000)
    risk = generator.beta(1, 4, rows).round(generator.integers(1, 5))
    return pd.DataFrame(
        {
            "patient_id": np.argsort(np.argsort(risk)) // generator.integers(1, 6),
            "prediction": risk,
            "label": generator.random(rows) < risk,
            "sampling_weight": generator.choice([1.0, 4.0], rows),
        }
    )


@pytest.mark.parametrize("seed", range(8))
def test_every_step_holds_ten_patients_of_each_kind_and_lies_on_the_exact_curve(seed):
    rows = predictions(seed)
    found = steps(rows)
    false, true = found.roc()
    label, weighted = rows["label"], {"sample_weight": rows["sampling_weight"]}
    for at, (floor, ceiling) in enumerate(zip(found.floor, [2, *found.floor], strict=False)):
        band = rows[rows["prediction"].between(floor, ceiling, inclusive="left")]
        assert min(band.loc[band["label"] == each, "patient_id"].nunique() for each in (0, 1)) >= 10
        if at % 5 == 0:
            alert = rows["prediction"] >= floor
            assert true[at + 1] == pytest.approx(recall_score(label, alert, **weighted))
            assert false[at + 1] == pytest.approx(recall_score(~label, alert, **weighted))
            precision = found.precision_recall()[1][at]
            assert precision == pytest.approx(precision_score(label, alert, **weighted))


@pytest.mark.parametrize("seed", range(8))
def test_no_step_ends_a_few_patients_from_the_alerts(seed):
    rows = predictions(seed)
    rows["prediction"] += np.random.default_rng(seed).random(len(rows)) / 100
    rows["alert"] = rows["prediction"] >= steps(rows).floor[2] + 0.002
    for floor in steps(rows).floor:
        between = rows[(rows["prediction"] >= floor) != rows["alert"]]
        assert (between.groupby("label")["patient_id"].nunique() >= 10).all()


def test_many_rows_of_few_patients_make_no_curve():
    rows = predictions(0)
    assert steps(rows.assign(patient_id=rows["patient_id"] % 9)) is None


def test_calibration_finds_risks_that_are_twice_too_high():
    generator = np.random.default_rng(0)
    risk = generator.random(50_000)
    rows = pd.DataFrame({"prediction": risk, "label": generator.random(len(risk)) < risk / 2})
    predicted, observed = steps(rows.assign(patient_id=rows.index)).calibration()
    assert observed == pytest.approx(predicted / 2, abs=0.025)


def test_net_benefit_follows_its_definition(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 400).eval("sampling_weight = 3 - 2 * label"))
    result = computed(home, strategies=["local"])
    section = decision_curve.run(Bench(result, Store(home)))
    rows = result.predictions
    share = rows["sampling_weight"] / rows["sampling_weight"].sum()
    for line in section.data["curves"].itertuples():
        worth = share * np.where(rows["label"], 1, -line.threshold / (1 - line.threshold))
        assert line.net_benefit == pytest.approx(worth[rows["prediction"] >= line.threshold].sum())
        assert line.treat_all == pytest.approx(worth.sum())
    assert len(section.data["curves"]) >= 50
    assert [picture.name for picture in section.pictures()] == ["decision_curve"]


def smoothed(rows, bands=3):
    bootstrap = Bootstrap.of_patients(rows, seed=0)
    return smooth_calibration(bootstrap.rows(rows), bootstrap, bands)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_the_smooth_curve_and_its_band_equal_statsmodels():
    generator = np.random.default_rng(0)
    odds = (generator.normal(-1.5, 1, 2000).repeat(3) + generator.normal(0, 0.3, 6000)).round(2)
    rows = pd.DataFrame(
        {"odds": odds, "prediction": expit(odds), "patient_id": np.arange(6000) // 3}
    )
    rows["label"] = (generator.random(2000).repeat(3) < expit(odds - 0.2 * odds**2)).astype(int)
    rows["sampling_weight"] = 3.0 - 2 * rows["label"]
    curve = smoothed(rows)

    balanced = 1 / rows.groupby("label")["label"].transform("size")
    low, middle, high = np.quantile(odds, [0.1, 0.5, 0.9], weights=balanced, method="inverted_cdf")
    formula = f"label ~ 0 + cr(odds, knots=[{middle}], lower_bound={low}, upper_bound={high})"
    model = smf.glm(formula, rows, family=Binomial(), var_weights=rows["sampling_weight"])
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": rows["patient_id"]})
    expected = fit.get_prediction(pd.DataFrame({"odds": logit(curve["risk"])})).summary_frame()
    assert curve["outcome_rate"].tolist() == pytest.approx(expected["mean"].tolist(), rel=1e-4)
    banded = curve.dropna()
    assert len(banded) > 30
    for ours, theirs in (("ci_low", "mean_ci_lower"), ("ci_high", "mean_ci_upper")):
        wanted = expected.loc[banded.index, theirs].tolist()
        assert banded[ours].tolist() == pytest.approx(wanted, rel=0.06)


def test_a_smooth_curve_has_no_band_below_its_tenth_event():
    odds = np.linspace(-6, 0, 601).round(2)
    label = (odds >= -3) & (np.arange(601) % 5 == 0)  # the tenth is at -2.55
    rows = pd.DataFrame({"prediction": expit(odds), "label": label, "patient_id": range(601)})
    curve = smoothed(rows)
    is_below = logit(curve["risk"]) < -2.55
    assert 0 < is_below.sum() < len(curve)
    assert curve.loc[is_below, "ci_low"].isna().all()
    assert curve.loc[~is_below, "ci_low"].iloc[:10].notna().all()


@pytest.mark.parametrize("seed", range(8))
def test_a_smooth_curve_ends_ten_patients_before_the_extremes(seed):
    rows = predictions(seed).iloc[:400]
    risk, curve = rows["prediction"].clip(1e-6, 1 - 1e-6), smoothed(rows)["risk"]
    margin = 0.006  # of rounding
    assert rows.loc[logit(risk) <= logit(curve.min()) + margin, "patient_id"].nunique() >= 10
    assert rows.loc[logit(risk) >= logit(curve.max()) - margin, "patient_id"].nunique() >= 10


@pytest.fixture
def two_sites(site_rows):
    rows = pd.concat([site_rows("a", 700), site_rows("b", 500)], ignore_index=True)
    frame = rows[["site", "patient_id", "label", "lactate"]]
    return lambda **options: api.evaluate(frame, models=["logistic"], answer=False, **options)


def test_every_evaluation_draws_curves_that_agree_with_its_numbers(two_sites):
    result = two_sites(strategies=["local"], sites=["a"])
    edges = result.curves["risks_by_outcome"]["risk_from"].iloc[1:]
    exact = result.curves["decision_curve"].set_index("threshold")["net_benefit"]
    drawn = pd.Series(*result.plot("decision_curve").axes[0].lines[0].get_data()[::-1])
    within = edges[edges <= drawn.index.max()]
    assert len(within) > 5
    assert drawn[within].tolist() == pytest.approx(exact[within].tolist())
    false, true = result.plot("roc").axes[0].lines[1].get_data()
    auroc = result.metrics.set_index("metric")["value"]["auroc"]
    assert np.trapezoid(true, false) == pytest.approx(auroc, abs=0.001)
    assert len(result.plot("calibration").axes[0].collections) == 1  # its band

    rows, shares = result.predictions, result.curves["risks_by_outcome"]
    events = rows.loc[rows["label"] == 1, "prediction"]
    expected = np.histogram(events, [*shares["risk_from"], 1])[0] / len(events)
    assert shares["share_of_events"].tolist() == pytest.approx(expected)


def test_a_decision_curve_has_the_intervals_of_the_metrics(two_sites, monkeypatch):
    result = two_sites(strategies=["local", "external"])
    metric = result.metrics.query("metric == 'net_benefit_0.2'").set_index(
        ["test_site", "strategy"]
    )

    def at_one_fifth(curves):
        lines = curves.query("threshold == 0.2").set_index(["test_site", "strategy"])
        return lines.loc[metric.index, ["net_benefit", "ci_low", "ci_high"]].to_numpy()

    expected = metric[["value", "ci_low", "ci_high"]].to_numpy()
    assert at_one_fifth(result.curves["decision_curve"]) == pytest.approx(expected)
    monkeypatch.setattr("models_py.analyses.report.curves.MOST_UNITS", 200)
    in_groups = two_sites(strategies=["local", "external"]).curves["decision_curve"]
    assert at_one_fifth(in_groups) == pytest.approx(expected, abs=0.01)
