import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from models_py import Store
from models_py.analyses import decision_curve
from models_py.analyses.bench import Bench
from models_py.analyses.report.steps import steps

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
