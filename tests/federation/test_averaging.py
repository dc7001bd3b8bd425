import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.federation.averaging import rounds
from models_py.federation.averaging.perceptron import AveragedPerceptron
from models_py.federation.gate import Gate
from models_py.federation.server import InProcess, train
from models_py.federation.site import Participant
from models_py.learning.estimators.mlp import BATCH_ROWS, NETWORK
from models_py.learning.recipe import CAUTION
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")

RECIPE = build_models(Settings("mortality", ["mlp"]))["mlp"].recipe


def rows_of(seed, size, centre=0.0, **more):
    generator = np.random.default_rng(seed)
    features = pd.DataFrame({"x": generator.normal(centre, size=size), **more}, dtype="float32")
    label = (generator.random(size) < true_risk(features)).astype(int)
    return Rows(features, pd.DataFrame({"label": label, "patient": np.arange(size)}))


def true_risk(features):
    return expit(features["x"].to_numpy() ** 2 - 2)  # no straight line ranks this


class Recording(InProcess):
    def ask(self, step, request):
        replies = super().ask(step, request)
        vars(self).setdefault(step.rpartition(".")[2], []).append((request, replies))
        return replies


@pytest.fixture
def two_rounds(monkeypatch):
    monkeypatch.setattr(rounds, "MOST_ROUNDS", 2)


def test_sites_that_each_see_one_side_of_a_curve_learn_all_of_it_despite_sampling():
    left, right = rows_of(0, 3000, -1), rows_of(1, 6000, 1)
    right = right[(right.label == 1) | (np.arange(6000) % 2 == 0)]
    right = Rows(right.features, right.facts.assign(sampling_weight=2.0 - right.label))
    fitted = train(InProcess([Participant("a", left), Participant("b", right)]), "mlp", RECIPE)
    test = rows_of(2, 5000)
    risk, truth = fitted.risk(test.features), true_risk(test.features)
    assert roc_auc_score(test.label, risk) > roc_auc_score(test.label, truth) - 0.02
    assert risk.mean() == pytest.approx(truth.mean(), abs=0.03)
    assert CAUTION not in fitted.choices


def test_a_network_that_keeps_its_first_weights_says_so(monkeypatch):
    monkeypatch.setattr(rounds, "MOST_ROUNDS", 1)
    sites = InProcess([Participant("a", rows_of(0, 300)), Participant("b", rows_of(1, 300))])
    assert "random start" in train(sites, "mlp", RECIPE).choices[CAUTION]


def test_the_average_weighs_sites_by_size_and_fedprox_moves_less(two_rounds):
    moved = {}
    for algorithm in ("mlp", "mlp_fedprox"):
        sites = Recording([Participant("a", rows_of(0, 900)), Participant("b", rows_of(1, 300))])
        train(sites, algorithm, RECIPE)
        (first, replies), (second, _) = sites.update
        change = 0.75 * replies["a"]["change"] + 0.25 * replies["b"]["change"]
        expected = first["weights"] + change
        assert second["weights"][change != 0] == pytest.approx(expected[change != 0], abs=1e-6)
        moved[algorithm] = np.linalg.norm(change)
    assert 0 < moved["mlp_fedprox"] < moved["mlp"]


def test_a_round_trains_as_scikit_learn_does():
    rows = rows_of(0, 400, noise=np.random.default_rng(1).normal(size=400))
    site = SimpleNamespace(
        matrix=rows.features.to_numpy(),
        label=rows.label,
        patient=np.arange(400),
        is_held=np.zeros(400, dtype=bool),
        weight=np.ones(400),
        agreement={"rows": 400},
        cached=lambda name, make: make(),
    )
    batches = np.random.default_rng(2).choice(400, (10, BATCH_ROWS))
    draws_those = SimpleNamespace(choice=lambda *arguments, p: batches)

    def weights_of(network):
        layers = zip(network.coefs_, network.intercepts_, strict=True)
        return np.concatenate([np.append(*layer) for layer in layers])

    # A step too small to move any weight shows where the library starts.
    unmoved = MLPClassifier(**NETWORK, learning_rate_init=1e-30, random_state=0)
    start = weights_of(unmoved.partial_fit(site.matrix, site.label, classes=[0, 1]))
    peer = MLPClassifier(**NETWORK, shuffle=False, random_state=0)
    for batch in batches:
        peer.partial_fit(site.matrix[batch], site.label[batch], classes=[0, 1])
    trained, _ = AveragedPerceptron().trained(site, {"weights": start, "sites": 1}, draws_those)
    assert np.abs(trained - start).max() > 1e-3
    assert trained == pytest.approx(weights_of(peer), abs=1e-6)


def test_the_perceptron_federates_without_torch():
    program = (
        "import sys; from models_py.federation.algorithms import ALGORITHMS;"
        "ALGORITHMS['mlp']; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_recalibration_matches_the_outcome_rate_of_the_held_back_patients(two_rounds):
    site = Participant("a", rows := rows_of(0, 1000))
    risk = train(InProcess([site]), "mlp", RECIPE).risk(rows.features)
    held = site._prepared[1].is_held
    assert risk[held].mean() == pytest.approx(rows.label[held].mean(), abs=1e-4)


def test_weights_that_few_patients_moved_are_not_sent(two_rounds, tmp_path):
    """Ten patients have the drug, but some of them are held back. Each has many rows."""
    patient = np.arange(2000) // 10
    rows = rows_of(0, 2000, drug=patient < 10)
    site = Participant(
        "a", Rows(rows.features, rows.facts.assign(patient=patient)), Gate(tmp_path / "log")
    )
    train(sites := Recording([site]), "mlp", RECIPE)
    assert site._prepared[1].is_held[patient < 10].any()
    of_x, of_drug = sites.update[0][1]["a"]["change"][:100].reshape(2, 50)
    assert of_x.any() and not of_drug.any()
    last = json.loads((tmp_path / "log").read_text().splitlines()[-1])
    assert last["sent"]["gradient"]["fewest_patients"] == 40
