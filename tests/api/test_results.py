"""What `api.evaluate` returns, beside what the command writes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from models_py import api
from models_py.evaluate import app

pytestmark = pytest.mark.usefixtures("small_models")


def test_python_and_the_command_give_the_same_files(warehouse, site_rows, tmp_path):
    home = warehouse(site_rows("a", 400), site_rows("b", 400))
    flags = [
        "--task",
        "mortality",
        "--models",
        "logistic",
        "--folds",
        "2",
        "--seed",
        "4",
        "--jobs",
        "1",
        "--out",
    ]
    CliRunner().invoke(app, [*flags, str(tmp_path / "command")], env={"WARDHOUSE_HOME": str(home)})
    result = api.evaluate("mortality", ["logistic"], folds=2, seed=4, jobs=1, home=home)
    assert not (home / "results").exists()
    assert not list(home.glob(".wardhouse/fits/*"))

    (home / "warehouse.duckdb").unlink()  # a later build must not change what is saved
    result.save(tmp_path / "python")
    for path in (tmp_path / "command").rglob("*.*"):
        twin = tmp_path / "python" / path.relative_to(tmp_path / "command")
        # A hint names an option as its reader would type it.
        hint = b"`analyses=['learning_curve']`", b"--analyses learning_curve"
        is_same = twin.read_bytes().replace(*hint) == path.read_bytes()
        assert is_same or path.name in ("run.json", "report.html")
    pd.testing.assert_frame_equal(result.metrics, pd.read_csv(tmp_path / "command/metrics.csv"))
    written = pd.read_parquet(tmp_path / "command/predictions.parquet")
    pd.testing.assert_frame_equal(
        result.predictions, written, check_dtype=False, check_categorical=False
    )
    with pytest.raises(api.WardhouseError, match="`overwrite=True`"):
        result.save(tmp_path / "python")


def test_metrics_explanations_and_plots_are_of_the_same_predictions(patients):
    result = api.evaluate(patients, ["logistic"], ["local", "external"], folds=3, jobs=1)
    for row in result.metrics.query("metric == 'auroc_all_pairs'").itertuples():
        rows = result.predictions.query("strategy == @row.strategy and test_site == @row.test_site")
        assert row.value == pytest.approx(roc_auc_score(rows["label"], rows["prediction"]))
    predicted = result.predictions.query("stay_id == 700").set_index("strategy")["prediction"]
    for strategy, parts in result.explain("south", 700).groupby("strategy"):
        total = parts["base"].iloc[0] + parts["contribution"].sum()
        assert total == pytest.approx(logit(predicted[strategy]), abs=1e-4)
        assert parts.set_index("feature")["value"]["age"] == np.float32(patients["age"][700])
    assert [panel.get_title("left").split()[1] for panel in result.plot().axes] == [
        "north",
        "south",
    ]
    with pytest.raises(api.WardhouseError, match="Did you mean 'calibration'"):
        result.plot("calibraton")


def test_the_notebook_view_keeps_names_as_text_and_cautions_are_logged(patients, caplog):
    patients["site"] = patients["site"].replace("north", "<b>north")
    result = api.evaluate(patients, ["logistic"], folds=2, jobs=1)
    assert "&lt;b&gt;north" in result._repr_html_()
    assert "<b>north" not in result._repr_html_()
    assert "At <b>north" in repr(result)
    assert caplog.messages == result.cautions != []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"folds": 1}, "`folds` must be 2 or more"),
        ({"fold": 3}, "Did you mean 'folds'"),
        ({"holdout": True, "five_by_five": True}, "one of `holdout`, `five_by_five`"),
        ({"impute": "knn", "scale": False}, "leave out `scale=False`"),
        ({"tune": "bayes"}, "Unknown `tune` 'bayes'"),
        ({"jobs": 0}, "`jobs`"),
        ({"features": ["lactat"]}, "Did you mean 'lactate'"),
        ({"sites": ["nort"]}, "Did you mean 'north'"),
        ({"test_from_year": 2020}, "`admission_year`"),
        ({"analyses": ["subgroups"], "subgroups": ["height > 2"]}, "`subgroups`"),
        ({"analyses": ["shift"], "hull_features": ["age", "x"]}, "`hull_features`"),
        ({"analyses": ["learning_curve"], "curve_sites": ["x"]}, "`curve_sites`"),
    ],
)
def test_errors_name_arguments_and_never_flags(patients, given, message):
    with pytest.raises(api.WardhouseError, match=message) as raised:
        api.evaluate(patients, ["logistic"], **given)
    assert "--" not in str(raised.value)


def test_a_curve_that_would_show_a_small_group_is_refused_with_that_reason(patients):
    few = pd.concat([patients.query("label == 1")[:8], patients.query("label == 0")[:100]])
    with pytest.raises(api.WardhouseError, match="would show a small group"):
        api.evaluate(few, ["logistic"], ["local"], jobs=1).plot()
