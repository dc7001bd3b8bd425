"""Real processes on loopback: a SuperLink, and SuperNodes that each have one warehouse."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from tests.support import needs_modules

needs_modules("flwr")

from models_py import Store
from models_py.base.errors import WardhouseError
from models_py.comparison.models import build_models
from models_py.comparison.task import load_task
from models_py.evaluation.settings import Settings
from models_py.federation.averaging import rounds as averaging
from models_py.federation.flower import wire
from models_py.federation.flower.hospital import Hospital
from models_py.federation.flower.keys import CERTIFICATE, Keys
from models_py.federation.flower.link import superlink
from models_py.federation.flower.members import Remote, cautions, introduce
from models_py.federation.flower.node import serve
from models_py.federation.flower.outputs import load_model
from models_py.federation.messages import digest, load
from models_py.federation.server import train
from models_py.federation.strategy import Federation
from models_py.learning.estimators import xgboost

pytestmark = pytest.mark.usefixtures("small_models")

PATIENCE_SECONDS = 300
MODELS = ["logistic"]
STRATEGIES = ["federated", "federated_leave_one_out"]


@pytest.fixture
def address():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{free.getsockname()[1]}"


@pytest.fixture
def start():
    """Starts `wardhouse federation ...` in a workspace."""
    processes = []

    def run(home, *arguments):
        command = [sys.executable, "-c", "from models_py.cli import main; main()", "federation"]
        processes.append(
            subprocess.Popen(
                [*command, *arguments, "--task", "mortality"],
                cwd=Path(__file__).parents[2],
                env=os.environ | {"WARDHOUSE_HOME": str(home), "OMP_NUM_THREADS": "1"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        )
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


def ended(process):
    return process.communicate(timeout=PATIENCE_SECONDS)[0], process.returncode


def sent(home):
    logs = sorted(home.glob("results/*/sent.jsonl"))
    return [json.loads(line) for log in logs for line in log.read_text().splitlines()]


def test_a_run_that_loses_a_site_resumes_and_gives_the_in_process_result(
    site_rows, warehouse, computed, tmp_path, address, start
):
    frames = {"a": site_rows("a", 500), "b": site_rows("b", 300).eval("lactate = lactate + 1")}
    homes = {site: warehouse(frame) for site, frame in frames.items()}
    certificate = Keys(tmp_path / "keys").make_certificate("127.0.0.1")
    for site, home in homes.items():
        shutil.copy(Keys(home / "keys").make_node_key(site), tmp_path / "keys")
        shutil.copy(certificate, home / "keys")
    command = ["superlink", "--listen", address, "--sites", "a,b", "--folds", "2", "--seed", "3"]
    command += ["--models", ",".join(MODELS), "--strategies", ",".join(STRATEGIES)]
    command += ["--out", tmp_path / "run"]
    link = start(tmp_path, *command)
    nodes = {site: start(home, "supernode", address) for site, home in homes.items()}

    deadline = time.monotonic() + PATIENCE_SECONDS
    while not list(tmp_path.glob(".wardhouse/federations/*/*.npz")):
        assert link.poll() is None, ended(link)
        assert time.monotonic() < deadline
        time.sleep(0.01)
    nodes["b"].terminate()
    said, status = ended(link)
    assert status and "Error: b dropped out." in said
    assert not (tmp_path / "run" / "metrics.csv").exists()

    nodes["b"] = start(homes["b"], "supernode", address)
    said, status = ended(start(tmp_path, *command))
    assert status == 0, said
    assert "Training logistic at a+b, without fold 0" not in said
    assert [ended(node)[1] for node in nodes.values()] == [0, 0]
    rounds = [line["sha256"] for line in sent(homes["a"]) if line["step"].startswith("logistic.")]
    assert len(rounds) - len(set(rounds)) <= 1  # only the round that was cut short is repeated

    together = warehouse(*frames.values())
    expected = computed(together, models=MODELS, strategies=STRATEGIES, folds=2, seed=3)
    key = ["model", "strategy", "train_sites", "test_site"]
    metrics = pd.read_csv(tmp_path / "run" / "metrics.csv")
    both = metrics.merge(expected.metrics, on=[*key, "metric"])
    assert len(both) == len(metrics) and len(both.query("metric == 'auroc'")) == 4
    for column in ("value", "ci_low", "ci_high", "n", "n_positive"):
        assert both[f"{column}_x"].tolist() == pytest.approx(both[f"{column}_y"].tolist(), abs=1e-4)
    kept = [path for home in homes.values() for path in home.glob("results/*/predictions.parquet")]
    both = pd.concat(map(pd.read_parquet, kept)).merge(expected.predictions, on=[*key, "stay_id"])
    assert len(both) == len(expected.predictions)
    assert both["prediction_x"].tolist() == pytest.approx(both["prediction_y"].tolist(), abs=1e-6)

    settings = Settings("mortality", MODELS, seed=3)
    task = load_task(Store(together), settings)
    for name, model in build_models(settings).items():
        final = Federation().learn(model.recipe, model.rows(task), name).risk(task.features)
        saved = load_model(tmp_path / "run" / f"{name}.npz").risk(task.features)
        assert saved == pytest.approx(final, abs=1e-6)

    (copies,) = homes["a"].glob("results/*/sent")
    for line in sent(homes["a"]):
        assert digest(message := load(copies / f"{line['sha256']}.npz")) == line["sha256"]
        assert "patient-" not in repr(message)


def test_unknown_nodes_and_other_superlinks_are_refused(tmp_path, address):
    known, stranger = Keys(tmp_path / "known"), Keys(tmp_path / "stranger")
    known.make_certificate("127.0.0.1")
    for keys in (known, stranger):
        keys.make_node_key("a")
    assert (known.folder / "a.key").stat().st_mode & 0o077 == 0
    with superlink(address, known, ["a"], timeout=1) as link:
        stranger.make_certificate("127.0.0.1")
        with pytest.raises(WardhouseError, match="SuperLink is not the one"):
            serve(address, stranger, "a", bytes, print)
        shutil.copy(known.folder / CERTIFICATE, stranger.folder)
        with pytest.raises(WardhouseError, match="does not know this key"):
            serve(address, stranger, "a", bytes, print)
        with pytest.raises(WardhouseError, match="a did not join"):
            link.wait_for_nodes(print)
    with pytest.raises(WardhouseError, match=r"a\.key exists"):
        known.make_node_key("a")


def test_telemetry_is_off_whatever_the_environment_says():
    code = "import models_py.federation.flower.node, flwr.supercore.telemetry as t; "
    environment = os.environ | {"FLWR_TELEMETRY_ENABLED": "1"}
    command = [sys.executable, "-c", code + "print(t.FLWR_TELEMETRY_ENABLED)"]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "0"


class Direct(dict):
    """A link without a network, to hospitals by name."""

    def exchange(self, requests):
        return {site: self[site].answer(payload) for site, payload in requests.items()}


@pytest.fixture
def remote(site_rows, warehouse, tmp_path):
    def make(task="mortality", events=None, **options_at_b):
        homes = {
            "a": warehouse(site_rows("a", 300)),
            "b": warehouse(site_rows("b", 300, events), **options_at_b),
        }
        link = Direct(
            (site, Hospital(Store(home), site, "mortality", tmp_path / site, print))
            for site, home in homes.items()
        )
        return Remote(link, Settings(task, ["logistic"], folds=2), list(homes), "logistic")

    return make


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"sites": {"b": {"population": "a"}}}, "a and b may share patients"),
        ({"sites": {"b": {"population": "unknown"}}}, "a and b may share patients"),
        ({"excluded": (5,)}, "differ in their cohort's steps"),
        ({"task": "sepsis"}, "a could not .* serves only the task mortality"),
        ({"events": 19}, "b could not .* fewer than 10 of its patients"),
    ],
)
def test_sites_that_must_not_train_together_are_refused(remote, options, reason):
    with pytest.raises(WardhouseError, match=reason):
        introduce(remote(**options))


def test_the_coordinator_says_what_one_hospital_lacks(remote):
    a, b = introduce(remote(sites={"b": {"empty_tables": ["lab"]}}))
    assert a.unmeasured == b.unmeasured == ["never_recorded"]
    empty, lacking = cautions([a, replace(b, unmeasured=["lactate", "never_recorded"])])
    assert empty.startswith("At b: The files of lab are empty.")
    assert lacking.startswith("No test row at b has a value of lactate.")


@pytest.mark.parametrize("name", ["xgboost", "ebm", "mlp"])
def test_hospitals_train_the_in_process_model(name, remote, site_rows, warehouse, monkeypatch):
    monkeypatch.setattr(xgboost, "MOST_TREES", 2)
    monkeypatch.setattr(xgboost, "FEWEST_TREES", 3)
    monkeypatch.setattr(averaging, "MOST_ROUNDS", 3)
    settings = Settings("mortality", [name], folds=2)
    task = load_task(Store(warehouse(site_rows("a", 300), site_rows("b", 300))), settings)
    model = build_models(settings)[name]
    rows = model.rows(task)[task.rows["fold"].to_numpy() != 1]
    expected = Federation().learn(model.recipe, rows, name).risk(task.features)
    found = train(replace(remote(), settings=settings, model=name, fold=1), name, model.recipe)
    assert expected.std() > 0 and found.risk(task.features) == pytest.approx(expected, abs=1e-6)


def test_the_text_of_an_error_stays_at_the_hospital(remote, monkeypatch, tmp_path, capsys):
    def fail(*arguments):
        raise ValueError("lactate 7.31")

    monkeypatch.setattr("models_py.federation.site.Site.answer", fail)
    with pytest.raises(WardhouseError, match="a could not answer step size") as error:
        remote().ask("size", {})
    log = (tmp_path / "a" / "sent.jsonl").read_text()
    assert "7.31" in capsys.readouterr().out and "7.31" not in log + str(error.value)
    assert json.loads(log)["step"] == "error"


def test_a_site_scores_all_its_rows_or_none(remote):
    with pytest.raises(WardhouseError, match="all of its test rows"):
        remote().ask("score", wire.with_states({}))
