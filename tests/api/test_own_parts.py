"""A user's own models, strategies, metrics and analyses, named as `module:name`."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from typer.testing import CliRunner

from models_py import api
from models_py.base import registry
from models_py.comparison import fitting
from models_py.evaluate import app
from models_py.studies.run import run_study

pytestmark = pytest.mark.usefixtures("small_models")

MODULE = """
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from models_py import api
from our_helper import DEPTH

shallow = DecisionTreeClassifier(max_depth=DEPTH)
fitted = LogisticRegression().fit([[0], [1]], [0, 1])
# A tree that may not split is the worse candidate.
searched = api.ModelSpec("Ours", lambda seed: shallow, grid={"min_samples_leaf": [10_000, 20]})
piped = api.ModelSpec(
    "Piped",
    lambda seed: make_pipeline(make_column_transformer(("passthrough", ["lactate"])), shallow),
    grid={"decisiontreeclassifier__min_samples_leaf": [10_000, 20]},
)

def made(seed):
    return DecisionTreeClassifier(max_depth=DEPTH, random_state=seed)

def first_other(test_site, sites):
    return [[site for site in sites if site != test_site][:1]]

first = api.StrategySpec("First other", first_other)
auroc = api.MetricSpec(lambda rows: {"auroc": rows.ratio(rows.risk)})
counts = api.AnalysisSpec(
    "Counts", lambda bench: api.Section("Counts", [], {"all": bench.result.metrics[["n"]]})
)
"""


@pytest.fixture
def home(warehouse, site_rows, monkeypatch, without_curves):
    home = warehouse(site_rows("a", 300), site_rows("b", 300))
    (home / "ours.py").write_text(MODULE)
    (home / "our_helper.py").write_text("DEPTH = 2")
    monkeypatch.chdir(home)
    monkeypatch.setenv("WARDHOUSE_HOME", str(home))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield home
    forget_modules()


def forget_modules():
    for name in ("ours", "our_helper"):
        sys.modules.pop(name, None)


def evaluated(models, strategies=("local",), **options):
    small = {"holdout": True, "answer": False, "jobs": 1}
    return api.evaluate("mortality", models, strategies, **small | options)


def test_the_command_takes_own_models_with_settings_and_tuning(home):
    flags = "--task mortality --strategies local --holdout --jobs 2 --tune grid --out run"
    flags += " --models ours:shallow,ours:searched,ours:piped --set ours:shallow.max_depth=1"
    printed = CliRunner().invoke(app, flags.split(), catch_exceptions=False).output
    assert "Not tuned, for want of a grid to search: ours:shallow." in printed
    rows = pd.read_parquet("run/predictions.parquet").query("test_site == 'a'")
    risks = rows.groupby("model")["prediction"].nunique()
    assert risks["ours:shallow"] == 2 < min(risks["ours:searched"], risks["ours:piped"])
    choices = json.loads((home / "run/run.json").read_text())["choices"]
    assert [list(choice["tuned"].values()) for choice in choices] == [["20"]] * 4


def test_an_object_a_function_and_an_entry_point_are_the_same_model(home, monkeypatch):
    package = home / "ours-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: ours\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[wardhouse.models]\ninstalled = ours:shallow\nlogistic = ours:shallow\n"
    )
    monkeypatch.syspath_prepend(home)
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)
    import ours

    result = evaluated(["ours:shallow", "ours:made", "installed", "logistic", ours.shallow])
    risks = result.predictions.groupby("model")["prediction"].agg(tuple)
    assert risks.drop("logistic").nunique() == 1 < risks.nunique()


@pytest.mark.parametrize(("depth", "fits"), [(2, 1), (3, 2)])
def test_a_run_resumes_unless_the_users_code_has_changed(home, monkeypatch, depth, fits):
    run_job, done = fitting.run_job, []

    def stopped_at_the_second(*arguments):
        done.append(1)
        if len(done) == 2:
            raise KeyboardInterrupt
        return run_job(*arguments)

    monkeypatch.setattr(fitting, "run_job", stopped_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        evaluated(["ours:shallow"])
    (home / "our_helper.py").write_text(f"DEPTH = {depth}")
    forget_modules()
    evaluated(["ours:shallow"])
    assert len(done) - 2 == fits


def test_a_study_takes_an_own_model_and_keeps_its_finished_run(home, monkeypatch, capsys):
    monkeypatch.setattr("models_py.studies.run.standings", lambda *_: {})
    (home / "study.yml").write_text(
        "title: Ours\nruns:\n  one: {task: mortality, models: ['ours:searched'], holdout: true}"
    )
    assert "<th>Ours</th>" in run_study("study.yml", jobs=1).read_text().replace(' scope="col"', "")
    run_study("study.yml", jobs=1)
    assert "Finished earlier" in capsys.readouterr().out


def test_an_own_strategy_metric_and_analysis(home):
    result = evaluated(
        ["logistic"],
        ["external", "ours:first"],
        metrics=["sklearn.metrics:log_loss"],
        analyses=["ours:counts"],
    )
    risks = result.predictions.groupby("strategy")["prediction"].agg(tuple)
    assert risks["ours:first"] == risks["external"]
    rows = result.predictions.query("strategy == 'external' and test_site == 'a'")
    loss = result.metrics.query("metric == 'log_loss' and test_site == 'a'").iloc[0]
    assert loss["value"] == pytest.approx(log_loss(rows["label"], rows["prediction"]))
    by_patient = (
        -np.log(abs(1 - rows["label"] - rows["prediction"])).groupby(rows["patient_id"]).mean()
    )
    assert loss["ci_high"] - loss["ci_low"] == pytest.approx(2 * 1.96 * by_patient.sem(), rel=0.15)
    assert list(result.analyses) == ["ours:counts_all"]
    assert "First other" in result.save("run").read_text()


def test_an_own_strategy_cannot_train_on_a_site_that_may_share_patients(home, warehouse, site_rows):
    same = warehouse(site_rows("a"), site_rows("b"), sites={"b": {"population": "a"}})
    with pytest.raises(api.WardhouseError, match="may share patients"):
        evaluated(["logistic"], ["ours:first"], home=same)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"models": ["ours:absent"]}, "Cannot load the model ours:absent. AttributeError"),
        ({"models": ["theirs:model"]}, "No module named 'theirs'"),
        ({"models": ["ours:fitted"]}, "already fitted"),
        ({"models": ["ours:DEPTH"]}, "must be a scikit-learn classifier"),
        ({"models": {"ours:shallow": {"depth": 1}}}, "Did you mean 'max_depth'"),
        ({"strategies": ["ours:shallow"]}, "must be an api.StrategySpec"),
        ({"metrics": ["ours:made"]}, "`sample_weight`"),
        ({"metrics": ["sklearn.metrics:f1_score"]}, "labels and risks, not classes"),
        ({"metrics": [log_loss]}, "module:name"),
        ({"metrics": ["ours:auroc"]}, "Two metrics are called auroc"),
    ],
)
def test_a_part_that_cannot_be_used_is_named(home, given, message):
    with pytest.raises(api.WardhouseError, match=message):
        evaluated(**{"models": ["logistic"]} | given)
