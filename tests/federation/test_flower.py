"""Real processes on loopback: a SuperLink, and SuperNodes that each have one warehouse."""

import io
import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.support import needs_modules

needs_modules("cryptography", "grpc")

from models_py import Store
from models_py.base.errors import WardhouseError
from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.federation.averaging import rounds as averaging
from models_py.federation.flower import wire
from models_py.federation.flower.hospital import Hospital
from models_py.federation.flower.keys import Keys
from models_py.federation.flower.link import superlink
from models_py.federation.flower.members import Remote, cautions, introduce
from models_py.federation.flower.outputs import load_model
from models_py.federation.messages import digest, load, save
from models_py.federation.server import train
from models_py.federation.strategy import Federation
from models_py.learning.estimators import xgboost

pytestmark = pytest.mark.usefixtures("small_models")

PATIENCE_SECONDS = 300
RELEASED = Path(__file__).parent / "released"
MODELS = ["logistic"]
STRATEGIES = ["federated", "federated_leave_one_out"]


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


def share_keys(coordinator, homes):
    certificate = Keys(coordinator / "keys").make_certificate("127.0.0.1")
    for site, home in homes.items():
        shutil.copy(Keys(home / "keys").make_node_key(site), coordinator / "keys")
        shutil.copy(certificate, home / "keys")


def endpoints(process):
    """The addresses at which it listens, and those that it has dialled or been dialled from."""
    listening, peers = set(), set()
    for connection in psutil.Process(process.pid).net_connections():
        is_listening = not connection.raddr
        host, port = connection.laddr if is_listening else connection.raddr
        (listening if is_listening else peers).add(f"{host.removeprefix('::ffff:')}:{port}")
    return listening, peers


def test_a_run_that_loses_a_site_resumes_and_gives_the_in_process_result(
    site_rows, warehouse, computed, tmp_path, address, start
):
    frames = {"a": site_rows("a", 500), "b": site_rows("b", 300).eval("lactate = lactate + 1")}
    homes = {site: warehouse(frame) for site, frame in frames.items()}
    share_keys(tmp_path, homes)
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
    psutil.Process(nodes["a"].pid).suspend()  # or the run might end before b is stopped
    assert endpoints(link)[0] == {address}
    assert [endpoints(node) for node in nodes.values()] == [(set(), {address})] * 2
    assert not any(psutil.Process(process.pid).children() for process in (link, *nodes.values()))
    nodes["b"].terminate()
    said, status = ended(link)
    psutil.Process(nodes["a"].pid).resume()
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


def test_a_killed_superlink_leaves_no_process_or_port(tmp_path, address, start):
    share_keys(tmp_path, {site: tmp_path / site for site in "ab"})
    link = start(tmp_path, "superlink", "--listen", address, "--sites", "a,b")
    assert link.stdout.readline() == f"SuperLink listening on {address}\n"
    assert not psutil.Process(link.pid).children()
    link.kill()
    link.wait()
    host, port = address.split(":")
    socket.create_server((host, int(port))).close()  # fails if anything still listens


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """A file that appears if the module `offered` is imported, here or in a new process."""
    (folder := tmp_path / "importable").mkdir()
    (folder / "offered.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    subprocess.run([sys.executable, "-c", "import offered"], check=True)
    (tmp_path / "ran").unlink()  # fails unless the import made it
    return tmp_path / "ran"


class ImportsWhenUnpickled:
    def __reduce__(self):
        return __import__, ("offered",)


def test_a_node_runs_nothing_that_a_coordinator_offers_or_names(
    site_rows, warehouse, tmp_path, address, start, marker
):
    def request(step="size", model="logistic", message=(), **changed):
        options = {"task": "mortality", "models": ["logistic"], "seed": 0, "folds": 2}
        options |= {"holdout": False, "site_intercepts": True} | changed
        return wire.StepRequest(options, model, 0, step, dict(message)).packed()

    with zipfile.ZipFile(app := io.BytesIO(), "w") as archive:  # as Flower sends an app
        archive.writestr("pyproject.toml", '[tool.flwr.app.components]\nclientapp = "app:app"')
        archive.writestr("app.py", "import offered")
    np.savez(objects := io.BytesIO(), weights=np.array([ImportsWhenUnpickled()]))
    name, state = "offered:anything", load(RELEASED / "logistic.npz")
    offers = [
        app.getvalue(),
        objects.getvalue(),
        pickle.dumps(ImportsWhenUnpickled()),
        request(models=[name]),
        request(models={name: {}}),
        request(model=name),
        request(step=f"{name}.step"),
        request("score", message={"algorithm": name} | wire.with_states({0: state})),
    ]
    home = warehouse(site_rows("a", 300))
    share_keys(tmp_path, {"a": home})
    node = start(home, "supernode", address)
    with superlink(address, Keys(tmp_path / "keys"), ["a"], PATIENCE_SECONDS) as link:
        link.wait_for_nodes(print)
        for offer in offers:
            assert list(wire.unpacked(link.exchange({"a": offer})["a"])) == ["error"]
        with_others = request("describe", strategies=[name], metrics=[name], analyses=[name])
        assert list(wire.unpacked(link.exchange({"a": with_others})["a"])) == ["facts"]
        link.dismiss()
    said, status = ended(node)
    assert status == 0, said
    assert not marker.exists()
    assert [line["step"] for line in sent(home)] == ["error"] * len(offers) + ["describe"]


@pytest.mark.parametrize("entry", ["(model)", "(algorithm)"])
def test_a_stored_model_names_nothing_to_import(entry, tmp_path, marker):
    save(load(RELEASED / "logistic.npz") | {entry: "offered:anything"}, tmp_path / "model.npz")
    with pytest.raises(WardhouseError, match="offered:anything"):
        load_model(tmp_path / "model.npz")
    assert not marker.exists()


@pytest.mark.parametrize("name", ["logistic", "xgboost", "ebm", "mlp"])
def test_a_model_from_the_first_release_gives_the_risks_that_it_gave(name):
    """That release trained these on `site_rows`, and wrote risks.csv. They fix a file format."""
    rows = pd.read_csv(RELEASED / "risks.csv")
    features = rows.filter(regex="^(?!risk_)")
    features = features.astype(dict.fromkeys(features, "float32") | {"sex": "category"})
    risk = load_model(RELEASED / f"{name}.npz").risk(features)
    assert risk == pytest.approx(rows[f"risk_{name}"].to_numpy(), abs=1e-6)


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
    fitted = train(replace(remote(), settings=settings, model=name, fold=1), name, model.recipe)
    assert expected.std() > 0 and fitted.risk(task.features) == pytest.approx(expected, abs=1e-6)


def test_the_text_of_an_error_stays_at_the_hospital(remote, monkeypatch, tmp_path, capsys):
    def fail(*arguments):
        raise ValueError("lactate 7.31")

    monkeypatch.setattr("models_py.federation.site.Participant.answer", fail)
    with pytest.raises(WardhouseError, match="a could not answer step size") as error:
        remote().ask("size", {})
    log = (tmp_path / "a" / "sent.jsonl").read_text()
    assert "7.31" in capsys.readouterr().out and "7.31" not in log + str(error.value)
    assert json.loads(log)["step"] == "error"


def test_a_site_scores_all_its_rows_or_none(remote):
    with pytest.raises(WardhouseError, match="all of its test rows"):
        remote().ask("score", wire.with_states({}))
