import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from statsmodels.duration.hazard_regression import PHReg

from models_py.learning.estimators import xgboost
from models_py.learning.fine_tuning import fine_tune
from models_py.learning.models import MODELS
from models_py.learning.risk_model import VALIDATION_PARTS, validation_parts
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")

FEATURES = ["lactate", "sex", "never_recorded", "noise_0", "noise_1"]


LEARNERS = [
    name for name in MODELS.names() if not (MODELS[name].score or MODELS[name].reads_sequences)
]


def learning_rows(rows):
    return Rows(rows[FEATURES], rows.assign(patient=pd.factorize(rows["patient_id"])[0]))


@pytest.fixture(scope="module", params=LEARNERS)
def name(request, installed_models):
    if request.param not in installed_models:
        pytest.skip("needs the deep extra: make test EXTRAS=dev,deep")
    return request.param


@pytest.fixture(scope="module")
def model(name, site_rows):
    return learning_rows(site_rows("train", 600)).fit(MODELS[name].build(0))


def test_comes_close_to_the_true_risk_ranking(model, site_rows):
    rows = site_rows("test", 2000)
    risk = model.predict_proba(rows[FEATURES])[:, 1]
    assert roc_auc_score(rows["label"], risk) > roc_auc_score(rows["label"], rows["lactate"]) - 0.04
    assert risk.mean() == pytest.approx(rows["label"].mean(), abs=0.05)


def test_fine_tuning_learns_a_local_effect_and_leaves_the_source_alone(model, site_rows):
    local, test = (
        rows.assign(noise_0=rows["lactate"], lactate=rows["noise_0"])
        for rows in (site_rows("local", 400), site_rows("test", 1000))
    )
    before = model.predict_proba(test[FEATURES])[:, 1]
    tuned = fine_tune(model, local[FEATURES], local["label"], local["patient_id"])
    after = tuned.predict_proba(test[FEATURES])[:, 1]
    assert roc_auc_score(test["label"], after) > roc_auc_score(test["label"], before) + 0.1
    assert (model.predict_proba(test[FEATURES])[:, 1] == before).all()


def test_a_candidate_from_the_grid_changes_the_model(name, model, site_rows):
    rows = learning_rows(site_rows("train", 600))
    tuned = rows.fit(clone(model).set_params(tuned=ParameterGrid(MODELS[name].grid)[0]))
    assert (tuned.predict_proba(rows.features) != model.predict_proba(rows.features)).any()


def test_grids_have_the_size_of_the_complexity_papers():
    sizes = {"tree": 100, "mlp": 72, "xgboost": 90, "ebm": 8, "igann": 18, "logistic": 232}
    assert {name: len(ParameterGrid(MODELS[name].grid)) for name in sizes} == sizes


@pytest.mark.parametrize("discharge", [{}, {"discharge": "censors"}])
def test_cox_with_almost_no_penalty_equals_statsmodels(discharge):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(200, 2)), columns=["a", "b"])
    event, censoring = generator.exponential(np.exp(-X["a"])), generator.exponential(size=200)
    time, label = np.minimum(event, censoring).round(1) + 0.1, event < censoring
    follow_up = pd.DataFrame({"minutes": time, "is_censored": ~label})
    tuned = {"ridge": 1e-9, **discharge}
    model = MODELS["cox"].build(0).set_params(tuned=tuned, encoding={"scale": False})
    model.fit(X, label, follow_up)
    if not discharge:  # Fine and Gray's risk sets, where nobody is lost to follow-up
        time = np.where(label, time, 1000)
    assert model.classifier_.weights == pytest.approx(PHReg(time, X, label).fit().params, abs=1e-3)
    assert model.risk(X).mean() == pytest.approx(label.mean())


def test_a_score_that_points_the_wrong_way_is_not_reversed(site_rows):
    rows = site_rows("a")
    points = -rows[["lactate"]].round()
    risk = MODELS["news"].build(0).fit(points, rows["label"]).risk(points)
    assert roc_auc_score(rows["label"], risk) == roc_auc_score(rows["label"], points) < 0.3


def test_thinning_non_events_keeps_the_level_of_risk(site_rows, monkeypatch):
    monkeypatch.setattr(xgboost, "ENOUGH_NON_EVENTS", 0)
    monkeypatch.setattr(xgboost, "ENOUGH_NON_EVENTS_AN_EVENT", 1)
    rows = learning_rows(site_rows("a", 4000))
    assert (xgboost.thinning_weights(rows.label, 0) == 0).mean() > 0.3
    risk = rows.fit(xgboost.XGBOOST.build(0)).risk(rows.features)
    assert risk.mean() == pytest.approx(rows.label.mean(), abs=0.02)


def test_a_feature_that_a_site_lacks_is_not_read_as_extreme(model, site_rows):
    rows = site_rows("test")[FEATURES]
    low, lacking, high = (
        model.predict_proba(rows.assign(lactate=value))[:, 1].mean() for value in (-1, np.nan, 1)
    )
    assert low < lacking < high


def test_values_unseen_in_training_are_accepted(model, site_rows):
    rows = site_rows("test")[FEATURES].assign(sex="other")
    risk = model.predict_proba(rows)
    assert np.isfinite(risk).all()
    assert (model.predict_proba(rows.assign(never_recorded=1e6)) == risk).all()


@pytest.mark.parametrize("seed", range(5))
def test_validation_parts_keep_patients_whole_and_spread_events(seed):
    generator = np.random.default_rng(seed)
    patient, label = generator.integers(80, size=300), generator.random(300) < 0.05
    part = validation_parts(label, patient, seed)
    assert len(set(zip(patient, part, strict=True))) == len(set(patient))
    events = [len(set(patient[label & (part == each)])) for each in range(VALIDATION_PARTS)]
    assert max(events) - min(events) <= 1
