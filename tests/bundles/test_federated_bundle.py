"""A coordinator's run on built warehouses. tests/federation/test_flower.py covers the network."""

import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
from scipy.special import logit

from tests.support import needs_modules

needs_modules("cryptography", "grpc")

from models_py import Store
from models_py.base.errors import WardhouseError
from models_py.bundles.file import load
from models_py.bundles.predict import predict
from models_py.bundles.recalibrate import recalibrate
from models_py.bundles.validate import Use
from models_py.comparison.loading import load_task
from models_py.evaluation.settings import Settings
from models_py.federation.flower import coordinator, portable
from models_py.federation.flower.hospital import Hospital
from models_py.federation.flower.outputs import load_model
from models_py.learning.correction import Correction

TASK, SITES = "mortality_24h", ["synthetic_hirid", "synthetic_mimic_iv"]


@pytest.fixture
def store(synthetic, tmp_path):
    """Half the stays have the outcome: these sites have too few deaths to federate."""
    shutil.copy(synthetic.workspace.warehouse, tmp_path)
    with duckdb.connect(tmp_path / "warehouse.duckdb") as connection:
        connection.execute("drop view meta.stale")
        for schema in ("cohorts", "features"):
            connection.execute(f"update {schema}.{TASK} set label = hash(stay_id) % 2")
    return Store(tmp_path)


@pytest.fixture
def run(store, tmp_path, monkeypatch):
    hospitals = {site: Hospital(store, site, TASK, tmp_path / site, print) for site in SITES}
    link = SimpleNamespace(
        wait_for_nodes=lambda tell: None,
        exchange=lambda asked: {site: hospitals[site].answer(asked[site]) for site in asked},
        dismiss=lambda: None,
    )
    monkeypatch.setenv("WARDHOUSE_HOME", str(tmp_path))
    monkeypatch.setattr(coordinator, "superlink", lambda *arguments: nullcontext(link))

    def coordinate(*models):
        settings = Settings(TASK, models, ["federated"], SITES, folds=2, holdout=True)
        return coordinator.coordinate(settings, "", None, None, 0, print)[0]

    return coordinate


def test_the_final_model_is_a_bundle_that_gives_the_same_risks(run, store):
    folder = run("logistic")
    bundle, _ = load(folder / "logistic.json")
    assert [site.name for site in bundle.card.trained_at] == SITES
    task = load_task(store, Settings(TASK, sites=SITES[:1]))
    predicted = predict(store, bundle, Use(sites=SITES[:1], allow_missing=True))[0].sort_values(
        "stay_id"
    )
    expected = load_model(folder / "logistic.npz").risk(task.features)
    assert predicted["prediction"].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_the_bundle_states_only_what_no_intercept_moves(run):
    folder = run("logistic")
    bundle, _ = load(folder / "logistic.json")
    metrics = pd.read_csv(folder / "metrics.csv").set_index(["metric", "test_site"])["value"]
    assert set(metrics["brier"].index) == set(SITES)
    for at_site in bundle.performance:
        assert list(at_site.metrics) == ["auroc"] and not at_site.calibration
        assert at_site.metrics["auroc"][0] == metrics["auroc", at_site.site.name]


def test_a_hospital_gives_the_bundle_its_own_intercept(run, store):
    shared, use = (
        load(run("logistic") / "logistic.json")[0],
        Use(sites=SITES[:1], allow_missing=True),
    )
    # As if the other hospital's rate had raised the shared level.
    raised = shared.predictor.model_copy(update={"correction": Correction(intercept=1)})
    shared = shared.model_copy(update={"predictor": raised})
    own = recalibrate(store, shared, use)
    before, after = (predict(store, bundle, use)[0] for bundle in (shared, own))
    added = logit(after["prediction"].to_numpy()) - logit(before["prediction"].to_numpy())
    assert added == pytest.approx(added[0]) and added[0] < -0.5
    # At the posterior's mode, the events left unexplained balance the prior.
    assert (after["label"] - after["prediction"]).sum() == pytest.approx(added[0] / 0.7**2, rel=0.2)
    assert [at_site.site.name for at_site in own.performance] == SITES[:1]
    with pytest.raises(WardhouseError, match="these very rows"):
        recalibrate(store, shared, use, "isotonic")


def test_a_changed_unit_is_named(run, monkeypatch):
    concepts_here, units = portable.defining.concepts_here, iter(["mg/dL", "umol/L"])

    def changed(store):
        found = concepts_here(store)
        return found | {"creatinine": found["creatinine"].model_copy(update={"unit": next(units)})}

    monkeypatch.setattr(portable.defining, "concepts_here", changed)
    monkeypatch.setattr(portable.defining, "require_rebuildable", lambda *arguments: None)
    with pytest.raises(WardhouseError, match="unit of creatinine: mg/dL and umol/L"):
        run("logistic")
