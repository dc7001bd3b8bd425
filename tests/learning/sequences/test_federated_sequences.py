from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.federation.averaging import rounds
from models_py.federation.messages import load
from models_py.federation.strategy import Federation
from models_py.learning.sequences.scaling import Scaling
from models_py.learning.site_intercepts import with_site_intercepts


@pytest.fixture(scope="module")
def store(store_of, courses):
    """Urine is measured in three patients of each site."""
    cohort, measured = courses(stays=140, hourly=True)
    urine = measured.query("stay_id < 3 and concept == 'lactate'").assign(concept="urine")
    concepts = ["lactate", "heart_rate", "urine"]
    return store_of(cohort, pd.concat([measured, urine]), concepts=concepts)


def trained(store, name, variant, folder):
    settings = Settings("task", [name], folds=2)
    task = load_task(store, settings)
    model = build_models(settings, task.sequences)[name]
    rows, is_tested = model.rows(task), task.rows["fold"].to_numpy() == 0
    fitted = Federation(variant).learn(model.recipe, rows[~is_tested], name, folder)
    return fitted, rows[~is_tested], rows[is_tested]


def test_a_network_learns_from_averages_with_the_pooled_scaling(store, monkeypatch, tmp_path):
    monkeypatch.setattr(rounds, "MOST_ROUNDS", 4)
    fitted, learning, test = trained(store, "gru", None, tmp_path)
    assert roc_auc_score(test.label, fitted.risk(test.features)) > 0.9
    scaling = fitted.model.scaling_
    assert sorted(scaling.channels) == ["heart_rate", "lactate"]
    pooled = Scaling.fit(fitted.model.sequences, learning.features, scaling.channels, 0)
    assert scaling.mean == pytest.approx(pooled.mean, rel=0.01)
    assert scaling.deviation == pytest.approx(pooled.deviation, rel=0.01)


def test_fedprox_keeps_a_network_nearer_its_start(store, monkeypatch, tmp_path):
    monkeypatch.setattr("models_py.federation.averaging.sequences.UPDATES", 15)

    def weights(variant, most_rounds):
        monkeypatch.setattr(rounds, "MOST_ROUNDS", most_rounds)
        trained(store, "tcn", variant, folder := tmp_path / f"{variant}{most_rounds}")
        return load(folder / "state.npz")["latest"]

    start = weights(None, 1)
    free, pulled = (weights(variant, 2) - start for variant in (None, "fedprox"))
    is_moved = ~np.isclose(free, (rounds.UNMOVED_DECAY - 1) * start)
    assert 0 < np.median(np.abs(pulled[is_moved])) < np.median(np.abs(free[is_moved]))


def test_a_hospital_scores_a_network_from_its_plain_state(store, monkeypatch, tmp_path):
    from models_py.federation.flower import hospital, members, wire

    monkeypatch.setattr(rounds, "MOST_ROUNDS", 2)
    shared, learning, test = trained(store, "gru", None, tmp_path)
    recipe = build_models(Settings("task", ["gru"]))["gru"].recipe
    fitted = with_site_intercepts(shared, recipe, learning).at("a")
    node = hospital.Hospital(store, "a", "task", tmp_path, print)
    link = SimpleNamespace(exchange=lambda asked: {"a": node.answer(asked["a"])})
    request = wire.with_states({0: load(tmp_path / "state.npz")})
    request |= {"algorithm": "gru", "strategy": "federated", "train_sites": "", "has_trained": True}
    members.Remote(link, Settings("task", ["gru"], folds=2, holdout=True), ["a"], "gru").ask(
        "score", request
    )
    scored = pd.read_parquet(tmp_path / "predictions.parquet")["prediction"].to_numpy()
    assert scored == pytest.approx(fitted.risk(test.features)[test.facts["site"] == "a"], abs=1e-6)
