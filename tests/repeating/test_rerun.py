"""A repeated run says that it is the same, or names what was changed on purpose, and no more."""

import json
import shutil

import duckdb
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from models_py import api
from models_py.base.errors import WardhouseError
from models_py.base.files import files_in
from tests.support import wardhouse

pytestmark = pytest.mark.usefixtures("without_curves")

QUICK = {"strategies": ["external"], "answer": False, "site_loss": False, "jobs": 1}


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


def execute(home, statement):
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute(statement)


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def auroc(folder, site):
    metrics = pd.read_csv(folder / "metrics.csv")
    return metrics.query("metric == 'auroc' and test_site == @site")["value"].item()


def texts(verdict):
    return [str(change) for change in verdict.changes]


@pytest.fixture
def home(warehouse, site_rows):
    return warehouse(site_rows("a"), site_rows("b"), site_rows("c"))


@pytest.fixture
def run(home):
    options = {"sites": ["a", "b"], "features": ["lactate", "noise_0"], "seed": 7, "trim": 1}
    result = api.evaluate("mortality", {"logistic": {"C": 0.5}}, home=home, **QUICK, **options)
    return result.save(home / "first").parent


def test_nothing_changed(home, run):
    before = contents(run)
    result = wardhouse("rerun", str(run), "--exact", "--jobs", "1", home=home)
    assert result.exit_code == 0, result.output
    assert "The numbers are the same" in result.output
    assert "Changed since" not in result.output
    (again,) = (home / "results").iterdir()
    assert (again / "metrics.csv").read_bytes() == before["metrics.csv"]
    assert (again / "report-PRIVATE.html").exists()
    assert contents(run) == before


@pytest.mark.parametrize(
    "split", [{"five_by_five": True}, {"site_by": "region", "repeats": 2, "folds": 2}], ids=str
)
def test_rows_that_are_tested_several_times_or_in_parts(warehouse, site_rows, split):
    home = warehouse(site_rows("a", 400).assign(region=["east"] * 200 + ["west"] * 200))
    options = QUICK | split | {"strategies": ["local"]}
    run = api.evaluate("mortality", ["logistic"], home=home, **options).save(home / "first").parent
    assert api.rerun(run, home=home, jobs=1).is_same


def test_one_sites_inputs_changed(home, run):
    execute(home, "update features.mortality set lactate = -lactate where site = 'b' and label = 1")
    result = wardhouse("rerun", str(run), "--out", str(home / "again"), "--jobs", "1", home=home)
    assert result.exit_code == 3
    assert "outcomes are the same at b. What differs is the inputs" in result.output
    assert "differ at a" not in result.output
    change = auroc(home / "again", "b") - auroc(run, "b")
    assert f"{change:+.2g}" in result.output
    listed = pd.read_csv(home / "again" / "rerun_differences.csv").query(
        "file == 'metrics.csv' and metric == 'auroc' and column == 'value' and test_site == 'b'"
    )
    assert listed["change"].item() == pytest.approx(change)


def test_rows_and_outcomes_are_counted(home, run):
    for table in ("cohorts", "features"):
        execute(home, f"delete from {table}.mortality where site = 'a' and stay_id < 7000003")
        execute(home, f"update {table}.mortality set label = 1 - label where stay_id = 7000005")
    assert texts(api.rerun(run, home=home, jobs=1)) == [
        "Task: the cohort differs at a. Of its tested rows: 3 gone, 1 with another outcome.",
        "Task: the cohort differs at b. Of its tested rows: 1 with another outcome.",
    ]


def test_a_version_is_named_whether_or_not_a_figure_moves(home, run):
    edit_json(run / "definition/versions.json", lambda versions: versions.update(scipy="0.1"))
    same = api.rerun(run, home=home, jobs=1)
    assert same.is_same
    assert "no effect on them:\n- Version: scipy was 0.1, and is" in same.text

    metrics = pd.read_csv(run / "metrics.csv")
    is_brier = (metrics["metric"] == "brier") & (metrics["test_site"] == "a")
    metrics.loc[is_brier, "ci_low"] -= 1e-4
    metrics[metrics["metric"] != "auprc"].to_csv(run / "metrics.csv", index=False)
    (run / "predictions.parquet").unlink()
    moved = api.rerun(run, home=home, jobs=1)
    assert not moved.is_same
    assert set(moved.differences["metric"]) == {"brier", "auprc"}
    assert moved.differences["change"].dropna().tolist() == pytest.approx([1e-4])
    assert "What differs:\n- Version: scipy" in moved.text
    assert "features are the same at every site" in moved.text


def test_a_site_that_came_later_is_left_out_and_one_that_is_gone_is_named(warehouse, site_rows):
    home = warehouse(site_rows("a"), site_rows("b"))
    run = api.evaluate("mortality", ["logistic"], home=home, **QUICK).save(home / "first").parent
    assert api.rerun(run, home=warehouse(*map(site_rows, "abc")), jobs=1).is_same
    with pytest.raises(WardhouseError, match="had the site 'b'"):
        api.rerun(run, home=warehouse(site_rows("a")))


def test_no_run_is_ever_replaced_and_other_folders_are_refused(home, run):
    other = shutil.copytree(run, home / "other")
    for out, message in ((run, "stays as it is"), (run / "in", "stays as"), (other, "holds a run")):
        with pytest.raises(WardhouseError, match=message):
            api.rerun(run, home=home, out=out)
    for record, message in (("{", "Cannot read"), ("[]", "not as a run"), ("{}", "is no run of")):
        (other / "run.json").write_text(record)
        with pytest.raises(WardhouseError, match=message):
            api.rerun(other, home=home)
    with pytest.raises(WardhouseError, match=r"There is no run\.json"):
        api.rerun(home, home=home)
    with pytest.raises(WardhouseError, match="takes no data frame"):
        api.rerun(run, pd.DataFrame(), home=home)


def test_a_data_frame_and_a_classifier_are_asked_for(site_rows, tmp_path):
    frame = pd.concat(map(site_rows, "ab"), ignore_index=True)[
        ["site", "patient_id", "label", "lactate"]
    ].rename(columns={"site": "hospital", "label": "died"})[::-1]
    keys = {"site": "hospital", "label": "died"}
    plain = api.evaluate(frame, ["logistic"], **keys, **QUICK).save(tmp_path / "plain").parent
    assert "Give them with --frame" in str(wardhouse("rerun", str(plain), home=tmp_path).exception)
    frame.to_csv(tmp_path / "rows.csv")
    given = ["--frame", str(tmp_path / "rows.csv"), "--jobs", "1"]
    assert wardhouse("rerun", str(plain), *given, home=tmp_path).exit_code == 0
    with pytest.raises(WardhouseError, match="label in a column called 'died'"):
        api.rerun(plain, frame.drop(columns="died"), home=tmp_path)
    renumbered = frame.sort_values("patient_id", kind="stable")[::-1].reset_index(drop=True)
    assert "with another outcome" not in api.rerun(plain, renumbered, home=tmp_path, jobs=1).text

    own = api.evaluate(frame, {"mine": LogisticRegression()}, **keys, **QUICK)
    folder = own.save(tmp_path / "own").parent
    with pytest.raises(WardhouseError, match=r"estimators=\{'mine': \.\.\.\}"):
        api.rerun(folder, frame, home=tmp_path)
    other = {"mine": LogisticRegression(C=0.01)}
    verdict = api.rerun(folder, frame, estimators=other, home=tmp_path, jobs=1)
    assert not verdict.is_same
    assert texts(verdict) == [
        "Your code: mine was LogisticRegression(), and is LogisticRegression(C=0.01)."
    ]


def test_a_validation_reads_its_model_again(home):
    equation = home / "rule.yml"
    equation.write_text("inputs: {x: {feature: lactate}}\nlog_odds: 2 * x - 1.5\n")
    options = QUICK | {"strategies": ["as_given"], "sites": ["a"]}
    run = api.validate("mortality", equation=equation, home=home, **options).save(home / "first")
    moved = shutil.move(home, home.with_name(f"{home.name}_moved"))
    run, equation = moved / "first", moved / "rule.yml"
    assert api.rerun(run, home=moved, jobs=1).is_same

    equation.write_text(equation.read_text().replace("1.5", "2.5"))
    verdict = api.rerun(run, home=moved, jobs=1)
    assert "-log_odds: 2 * x - 1.5\n    +log_odds: 2 * x - 2.5" in verdict.text
    assert "auroc" not in set(verdict.differences["metric"])  # no patient changes rank

    equation.unlink()
    with pytest.raises(WardhouseError, match=r"rule\.yml, which is gone"):
        api.rerun(run, home=moved)
    assert api.rerun(run, home=moved, equation=run / "definition/given/rule.yml", jobs=1).is_same
