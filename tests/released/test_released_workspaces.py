"""What an earlier release stored opens whole. Every expected value is that release's own."""

import json
import tarfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from models_py import Store, api
from models_py.base.errors import WardhouseError
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.studies.findings import Findings
from tests.support import build, dbt, rows, wardhouse

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
TASK = "death_6h"
RESULT_KEY = ["model", "strategy", "train_sites", "test_site"]

pytestmark = pytest.mark.usefixtures("without_curves")


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name.partition(".")[0])
def archive(request):
    return request.param


def unpack(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def as_left(archive, tmp_path_factory):
    """The workspace after an upgrade, and before its next build."""
    return unpack(archive, tmp_path_factory.mktemp("as_left"))


@pytest.fixture(scope="module")
def rebuilt(archive, tmp_path_factory):
    home = unpack(archive, tmp_path_factory.mktemp("rebuilt"))
    first = dbt(home, "build")
    if first.returncode:  # the first attempt only replaces the project's copy of the SQL
        assert "has been replaced" in first.stdout, first.stdout[-4000:]
        build(home)
    return home


@pytest.fixture(params=["as_left", "rebuilt"])
def home(request, archive):
    return request.getfixturevalue(request.param)


def stored(home, query):
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as connection:
        return connection.sql(query).df()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder): file.read_bytes() for file in files}


def succeeds(*arguments, home):
    result = wardhouse(*map(str, arguments), home=home)
    assert result.exit_code == 0, result.output


def same_run():
    return Settings(
        TASK, models=["logistic"], strategies=["local", "external"], folds=3, answer=False
    )


@pytest.mark.parametrize(
    "table", ["core.stays", "core.measurements", f"cohorts.{TASK}", f"features.{TASK}"]
)
def test_a_table_has_the_rows_and_columns_that_it_had(as_left, home, table):
    before = stored(as_left, f"from {table} order by all")
    query = f"select {', '.join(before.columns)} from {table} order by all"
    assert len(before) >= 320
    pd.testing.assert_frame_equal(Store(home).sql(query), before)


def test_a_table_of_the_users_own_is_kept(home):
    assert rows(Store(home), "from main.reviewed") == [("north", 7)]


def test_a_build_changes_none_of_the_users_files(archive, rebuilt):
    with tarfile.open(archive) as packed:
        users = [
            member
            for member in packed
            if member.isfile() and not member.name.startswith(("warehouse.", "dbt_packages/"))
        ]
        assert {"profiles.yml", "ours.yml", "results/run/run.json"} <= {file.name for file in users}
        for member in users:
            assert (rebuilt / member.name).read_bytes() == packed.extractfile(member).read()


def test_the_same_run_gives_the_same_figures(home, tmp_path):
    evaluate(same_run(), home, tmp_path)
    before, now = (
        pd.read_csv(folder / "metrics.csv").set_index([*RESULT_KEY, "metric"]).sort_index()
        for folder in (home / "results" / "run", tmp_path)
    )
    # The changelog's statistics that move: cross-fitted intervals, and these three metrics.
    now = now.drop("auroc", level="metric").rename({"auroc_all_pairs": "auroc"}, level="metric")
    strategy, metric = (before.index.get_level_values(name) for name in ("strategy", "metric"))
    is_local = strategy == "local"
    is_new = is_local & metric.isin(["auroc_delong", "calibration_slope"])
    is_kept = ~is_new & (metric != "calibration_error")
    has_its_interval = is_kept & ~is_local & ~metric.str.contains("loss|net_benefit")
    for chosen, columns in (
        (is_kept, ["value", "n", "n_positive"]),
        (has_its_interval, list(before)),
    ):
        expected = before.loc[chosen, columns]
        pd.testing.assert_frame_equal(now.loc[expected.index, columns], expected, atol=1e-4)


def test_a_run_is_repeated_with_the_same_risks(home, tmp_path):
    verdict = api.rerun(home / "results" / "run", home=home, out=tmp_path, jobs=1)
    assert "Every risk that both runs have is the same" in verdict.text
    assert "Wardhouse's code is not that of the earlier run" in verdict.text
    estimates = verdict.differences.query("file == 'metrics.csv' and column == 'value'")
    assert "auroc" in set(estimates.query("strategy == 'local'")["metric"])  # as the changelog says
    assert not {"auroc", "brier"} & set(estimates.query("strategy == 'external'")["metric"])


def test_a_study_is_repeated_run_by_run(as_left, tmp_path):
    verdict = api.rerun(as_left / "results/studies/study", home=as_left, out=tmp_path, jobs=1)
    assert verdict.text.endswith("The numbers differ in 1 of 1 runs: transfer.")
    assert "Every risk that both runs have is the same" in verdict.text
    assert (tmp_path / "transfer" / "report.html").exists()


def test_a_run_is_left_alone(rebuilt):
    folder = rebuilt / "results" / "run"
    before = contents(folder)
    with pytest.raises(WardhouseError, match="holds an earlier run"):
        evaluate(same_run(), rebuilt, folder)
    assert contents(folder) == before


def test_a_run_a_bundle_and_a_validation_merge(as_left, tmp_path):
    results = as_left / "results"
    sources = [results / name for name in ("run", "logistic.json", "check/validation.json")]
    succeeds("model", "merge", *sources, "--out", tmp_path, home=as_left)
    matrix = pd.read_csv(tmp_path / "matrix.csv").query("metric in ('auroc', 'auroc_within_fold')")
    run = pd.read_csv(results / "run" / "metrics.csv")
    # That release's `auroc` of a cross-fitted result is biased.
    run = run[
        run["metric"] == run["strategy"].map({"local": "auroc_within_fold", "external": "auroc"})
    ]
    assert len(matrix) == len(run) + 2  # the bundle at home, and at the other site
    assert set(run["value"].round(2)) <= set(matrix["value"])


def test_a_studys_findings_load(as_left):
    folder = as_left / "results" / "studies" / "study" / "transfer"
    written = json.loads((folder / "findings.json").read_bytes())
    assert len(Findings.load(folder).results) == len(written["results"]) > 0


def test_a_study_file_runs(rebuilt, tmp_path):
    succeeds("study", rebuilt / "study.yml", "--out", tmp_path, home=rebuilt)
    before, now = (
        pd.read_csv(folder / "transfer" / "metrics.csv").query(f"metric == {metric!r}")
        for folder, metric in (
            (rebuilt / "results" / "studies" / "study", "auroc"),
            (tmp_path, "auroc_all_pairs"),
        )
    )
    assert now["value"].tolist() == pytest.approx(before["value"].tolist(), abs=1e-4)


@pytest.mark.parametrize("model", ["logistic", "xgboost"])
def test_a_bundle_gives_the_risks_that_it_gave(home, model, tmp_path):
    bundle, risks = home / "results" / f"{model}.json", tmp_path / "risks.csv"
    succeeds("model", "predict", bundle, "--sites", "south", "--out", risks, home=home)
    before = pd.read_csv(bundle.with_suffix(".csv"))
    assert before["prediction"].nunique() > 10
    pd.testing.assert_frame_equal(pd.read_csv(risks)[before.columns], before, rtol=1e-9)
