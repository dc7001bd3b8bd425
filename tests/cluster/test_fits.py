"""Fits on a cluster equal those in one process."""

import json
import os

import pandas as pd
import pytest

from models_py.analyses import analyse
from models_py.base.errors import ClusterError
from models_py.evaluation import computing
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.studies.run import run_study
from tests.hand_made import _site_rows, _write_warehouse
from tests.support import needs_modules, wardhouse

pytestmark = pytest.mark.usefixtures("without_curves")
STUDY = """
title: Ours
settings: {task: mortality, models: logistic, strategies: local, folds: 2, answer: false}
runs: {first: {}, second: {seed: 1}}
"""


@pytest.fixture
def home(tmp_path):
    return _write_warehouse(tmp_path, [_site_rows("a"), _site_rows("b")])


def assert_same_run(folder, reference):
    assert (folder / "metrics.csv").read_text() == (reference / "metrics.csv").read_text()
    found, expected = (
        pd.read_parquet(each / "predictions.parquet") for each in (folder, reference)
    )
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def logged(folder):
    lines = {path.relative_to(folder): path.read_text() for path in folder.rglob("*.jsonl")}
    return {
        name: {json.loads(x)["sha256"] for x in text.splitlines()} for name, text in lines.items()
    }


def test_evaluate_survives_the_worker_that_holds_the_rows(home, cluster, processes, monkeypatch):
    strategies = ["local", "external", "pooled", "federated"]
    settings = Settings("mortality", ["logistic"], strategies, folds=3)
    alone = evaluate(settings, home, jobs=1).parent
    sent, submit = [], cluster.client.submit

    def recording(work, *arguments, key):
        sent.append((key.partition("-")[0], sum(len(x) for x in arguments if isinstance(x, bytes))))
        return submit(work, *arguments, key=key)

    def killing(items, total, activity):
        for number, item in enumerate(items):
            if number == 0 and len(processes.workers()) == 2:
                held = cluster.client.who_has()
                holder = next(held[key][0] for key in held if key.startswith("rows"))
                pid = cluster.client.run(os.getpid)[holder]
                next(each for each in processes.workers() if each.pid == pid).kill()
            yield item

    monkeypatch.setattr(cluster.client, "submit", recording)
    monkeypatch.setattr(computing, "show_progress", killing)
    spread = evaluate(settings, home, jobs=cluster).parent
    assert len(processes.workers()) == 1
    assert_same_run(spread, alone)
    assert logged(spread) == logged(alone) != {}
    (rows,) = (size for kind, size in sent if kind == "rows")
    assert max(size for kind, size in sent if kind == "job") < rows


def test_analyses_come_back_in_order(home, cluster):
    options = {"folds": 2, "analyses": ["learning_curve"], "curve_sizes": [20, 40]}
    settings = Settings("mortality", ["logistic"], ["local", "external"], **options)
    alone, spread = (analyse(settings, home, jobs)["learning_curve"].data for jobs in (1, cluster))
    assert alone
    for name, table in alone.items():
        pd.testing.assert_frame_equal(spread[name], table, check_exact=True)


def test_a_study_runs_there_and_stops_if_the_cluster_fails(home, cluster, monkeypatch):
    monkeypatch.setattr("models_py.studies.run.standings", lambda *_: [])  # it reads more tables
    (study := home / "ours.yml").write_text(STUDY)
    alone = run_study(str(study), home, out=home / "alone", jobs=1).parent
    result = wardhouse("study", str(study), "--scheduler", cluster.address, home=home)
    assert result.exit_code == 0, result.output
    for run in ("first", "second"):
        assert_same_run(home / "results" / "studies" / "ours" / run, alone / run)
    monkeypatch.setitem(cluster.needs.software, "numpy", "0.1")
    with pytest.raises(ClusterError):
        run_study(str(study), home, out=home / "failed", jobs=cluster)


def test_a_worker_reads_the_sequences(tmp_path, cluster):
    needs_modules("torch")
    from tests.learning.sequences.conftest import make_courses, write_store

    write_store(tmp_path, *make_courses(stays=60, sites=["a"]))
    settings = Settings("task", ["gru"], ["local"], folds=2, answer=False)
    alone, spread = (evaluate(settings, tmp_path, jobs=jobs).parent for jobs in (1, cluster))
    assert_same_run(spread, alone)
