import json
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from typer.testing import CliRunner

from models_py import Store
from models_py.evaluate import app
from models_py.learning.estimators.ebm import AdditiveBoosting
from models_py.learning.estimators.logistic import RidgeLogistic
from tests.hand_made import auroc_within_folds

pytestmark = pytest.mark.usefixtures("small_models")

KEY = ["task", "model", "strategy", "train_sites", "test_site"]


def run(home, *arguments):
    defaults = ["--task", "mortality", "--models", "logistic", "--folds", "3", "--jobs", "1"]
    arguments = [*defaults, *map(str, arguments)]
    return CliRunner().invoke(
        app, arguments, env={"WARDHOUSE_HOME": str(home)}, catch_exceptions=False
    )


@pytest.fixture
def home(warehouse, site_rows):
    return warehouse(site_rows("a"), site_rows("b"))


def test_metrics_follow_from_the_predictions_file(home):
    result = run(home)
    (folder,) = (home / "results").iterdir()
    assert result.stdout.splitlines()[-1] == str(folder / "report.html")

    metrics = pd.read_csv(folder / "metrics.csv")
    assert list(metrics) == [*KEY, "metric", "value", "ci_low", "ci_high", "n", "n_positive"]
    metrics = metrics.set_index([*KEY, "metric"])
    references = {
        "auroc_all_pairs": roc_auc_score,
        "auprc": average_precision_score,
        "brier": brier_score_loss,
    }
    blocks = pd.read_parquet(folder / "predictions.parquet").groupby(KEY)
    assert blocks.ngroups == 8
    for key, block in blocks:
        for name, reference in references.items():
            row = metrics.loc[(*key, name)]
            assert row["value"] == pytest.approx(reference(block["label"], block["prediction"]))
            assert row["ci_low"] < row["value"] < row["ci_high"]
            assert (row["n"], row["n_positive"]) == (200, block["label"].sum())
        all_pairs = metrics["value"][*key, "auroc_all_pairs"]
        expected = auroc_within_folds(block) if block["by_fold"].all() else all_pairs
        assert metrics["value"][*key, "auroc"] == pytest.approx(expected)

    record = json.loads((folder / "run.json").read_text())
    assert [each["fingerprint"] for each in record["fingerprints"]] == ["of-a", "of-b"]


def test_the_seed_decides_the_numbers_and_the_jobs_do_not(home, tmp_path):
    def metrics(*arguments):
        run(home, "--sites", "a", "--out", tmp_path, "--overwrite", *arguments)
        return (tmp_path / "metrics.csv").read_text()

    assert metrics() == metrics("--jobs", 2) != metrics("--seed", 1)


def test_an_earlier_run_is_kept(home, tmp_path):
    (tmp_path / "metrics.csv").write_text("earlier")
    result = run(home, "--out", tmp_path)
    assert result.exit_code == 1
    assert "--overwrite" in result.output
    assert (tmp_path / "metrics.csv").read_text() == "earlier"

    run(home, "--sites", "a")
    run(home, "--sites", "a")
    assert len(list(home.glob("results/*/report.html"))) == 2


def test_one_failed_fit_is_reported_and_the_rest_finish(home, tmp_path, monkeypatch):
    fit, calls = AdditiveBoosting.fit, []

    def fail_once(self, X, y):
        calls.append(len(X))
        if len(calls) == 1:
            raise ValueError("cannot use patient-17")
        return fit(self, X, y)

    monkeypatch.setattr(AdditiveBoosting, "fit", fail_once)
    result = run(home, "--models", "logistic,ebm", "--strategies", "local", "--out", tmp_path)
    assert result.exit_code == 0
    metrics = pd.read_csv(tmp_path / "metrics.csv")
    assert set(metrics["model"] + " " + metrics["test_site"]) == {
        "logistic a",
        "logistic b",
        "ebm b",
    }
    assert "patient-17" in (tmp_path / "failures.txt").read_text()
    for shared in ("report.html", "run.json"):
        text = (tmp_path / shared).read_text()
        assert "ebm could not be fitted on a" in text
        assert "patient-17" not in text


def test_an_interrupted_run_resumes_unless_its_data_changed(home, tmp_path, monkeypatch):
    fit, calls = RidgeLogistic.fit, []

    def stop_at_the_fifth(self, X, y, groups):
        calls.append(len(X))
        if len(calls) == 5:
            raise KeyboardInterrupt
        return fit(self, X, y, groups)

    def fits_to_finish(name):
        before = len(calls)
        run(home, "--strategies", "local", "--threshold", "risk=0.3", "--out", tmp_path / name)
        return len(calls) - before

    monkeypatch.setattr(RidgeLogistic, "fit", stop_at_the_fifth)
    # Two sites have three folds each, and then a fit on all rows for their coefficients.
    assert [fits_to_finish(name) for name in ("resumed", "resumed", "whole")] == [5, 4, 8]
    resumed, whole = (
        (tmp_path / name / "metrics.csv").read_text() for name in ("resumed", "whole")
    )
    assert resumed == whole
    assert not list(home.rglob("*.npz"))

    calls.clear()
    fits_to_finish("changed")
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("update features.mortality set lactate = 0 where stay_id = 7000000")
    assert fits_to_finish("changed") == 8


def test_every_option_reaches_the_record_and_every_table_loads_in_sql(home, tmp_path):
    options = {
        "repeats": 2,
        "impute": "knn",
        "trim": 2,
        "max_missing": 0.5,
        "select": "top",
        "top_features": 2,
        "max_correlation": 0.9,
        "tune": "random",
        "trials": 2,
        "recalibration": "isotonic",
        "threshold": "risk=0.3",
    }
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += ["--no-indicators", "--holdout", "--strategies=local,recalibrated"]
    run(home, *flags, "--out", tmp_path)
    record = json.loads((tmp_path / "run.json").read_text())
    assert record.items() >= (options | {"indicators": False, "scale": None}).items()
    assert all("lactate" in each["features"] and each["tuned"] for each in record["choices"])
    # Two sites and two repeats. A recalibrated model keeps the choices of the one it adapts.
    is_adapted = ["then recalibrated" in each["fit"] for each in record["choices"]]
    assert is_adapted.count(False) == is_adapted.count(True) == 2 * 2
    assert "five nearest training rows" in (tmp_path / "report.html").read_text()
    for path in tmp_path.glob("*.csv"):
        assert Store(home).sql(f"from '{path}'").shape == pd.read_csv(path).shape, path.name


def test_a_missing_extra_gets_an_install_hint(home, monkeypatch):
    monkeypatch.setattr("models_py.base.extras.find_spec", lambda name: None)
    (line,) = run(home, "--models", "igann").output.splitlines()
    assert 'pip install -e ".[deep]"' in line


def test_nothing_to_score_is_an_error_with_a_report(warehouse, site_rows, tmp_path):
    for rows in (site_rows("a", events=2), site_rows("a").iloc[:0]):
        result = run(warehouse(rows, sites={"a": {}}), "--out", tmp_path, "--overwrite")
        assert result.exit_code == 1
        assert "a is not scored" in result.output
        assert "a is not scored" in (tmp_path / "report.html").read_text()


def test_names_stay_text(warehouse, site_rows, tmp_path):
    name = "=1+1<i>[/x]"
    result = run(
        warehouse(site_rows(name), site_rows("b"), task="@t"), "--task", "@t", "--out", tmp_path
    )
    assert name in result.stdout
    metrics = pd.read_csv(tmp_path / "metrics.csv")
    assert set(metrics["test_site"]) == {f"'{name}", "b"}
    assert set(metrics["task"]) == {"'@t"}
    assert set(pd.read_parquet(tmp_path / "predictions.parquet")["test_site"]) == {name, "b"}
    page = (tmp_path / "report.html").read_text()
    assert "=1+1&lt;i&gt;" in page
    assert name not in page
    assert "criterion <i>" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "mortalty"], "Unknown task 'mortalty'. Did you mean 'mortality'?"),
        (["--sites", "a,c"], "Unknown site 'c'. Choices: a, b."),
        (["--models", "xgb"], "Unknown model 'xgb'"),
        (["--strategies", "pool"], "Did you mean 'pooled'?"),
        (["--sites", "a,a"], "each given once"),
        (["--models", ""], "one or more"),
        (["--folds", "1"], "2 or more"),
        (["--seed", "-1"], "--seed must be"),
        (["--impute", "mean"], "Choices: knn, median"),
        (["--holdout", "--five-by-five"], "Choose one of"),
        (["--five-by-five", "--repeats", "2"], "leave out --repeats"),
        (["--threshold", "specificity=90"], "as in specificity=0.9"),
        (["--net-benefit-at", "ten"], "--net-benefit-at: Input should be a valid number"),
        (["--trim", "50"], "below 50"),
        (["--site-by", "region"], "divides no site"),
        (["--test-from-year", "2015", "--folds", "5"], "needs admission years"),
    ],
)
def test_a_bad_option_gets_one_line(home, arguments, message):
    result = run(home, *arguments)
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    assert message in line
    assert not (home / "results").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": 2}, "a label other than 0 or 1 at site 'a'"),
        ({"label": np.nan}, "no label"),
        ({"patient_id": None}, "no patient_id"),
        ({"stay_id": 1}, "two rows for one stay"),
        ({"sampling_weight": 0.0}, "not a positive number"),
        ({"lactate": np.inf}, "lactate holds an infinite value"),
        ({"admitted": pd.Timestamp("2020-01-01")}, "admitted is timestamp"),
    ],
)
def test_a_malformed_task_is_refused(warehouse, site_rows, change, message):
    result = run(warehouse(site_rows("a").assign(**change)))
    assert result.exit_code == 1
    assert message in result.output


def test_features_that_lose_rows_of_the_cohort_are_refused(home):
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("delete from features.mortality where noise_0 is null")
    result = run(home)
    assert result.exit_code == 1
    assert "its cohort has 400" in result.output


def test_a_stale_task_is_refused(warehouse, site_rows):
    result = run(warehouse(site_rows("a"), stale=["features.mortality"]))
    assert result.exit_code == 1
    assert "Run `dbt build`" in result.output


@pytest.mark.parametrize(
    "program", [("-m", "models_py.evaluate"), ("-c", "from models_py.cli import main; main()")]
)
def test_help_loads_no_heavy_library(program):
    """`wardhouse --help` loads every subcommand."""
    command = [sys.executable, "-X", "importtime", *program, "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dbt", "duckdb", "numpy", "pandas", "sklearn"}
