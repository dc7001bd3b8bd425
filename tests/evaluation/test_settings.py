"""What a user gives is followed or refused, never ignored."""

import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from typer.testing import CliRunner
from xgboost import XGBClassifier

from models_py.base.errors import WardhouseError
from models_py.commands.flags import models_with
from models_py.comparison.models import build_models
from models_py.comparison.provenance import run_key
from models_py.evaluate import app
from models_py.evaluation.settings import Settings
from models_py.learning.tuning import with_settings
from models_py.studies.protocol import plan_runs, read_study
from tests.support import needs_modules

pytestmark = pytest.mark.usefixtures("small_models")

X, Y = np.arange(40.0).reshape(20, 2), np.arange(20) % 2


def classifiers():
    yield LogisticRegression()
    yield XGBClassifier(n_estimators=1, n_jobs=1)
    yield ExplainableBoostingClassifier(max_rounds=1, outer_bags=1, interactions=0, n_jobs=1)
    if find_spec("lightgbm"):
        from lightgbm import LGBMClassifier

        yield LGBMClassifier(n_estimators=1, n_jobs=1, verbose=-1)


def holders(classifier):
    steps = FunctionTransformer(), Normalizer().fit(X)  # neither has a state
    return [
        classifier,
        make_pipeline(*steps, classifier),
        CalibratedClassifierCV(make_pipeline(StandardScaler(), classifier)),
        GridSearchCV(classifier, {}),
        GridSearchCV(make_pipeline(LogisticRegression()), {"logisticregression": [classifier]}),
    ]


def build(own):
    return build_models(Settings("t", [], estimators={"own": own}))


def test_a_fitted_model_is_refused_wherever_it_is_held():
    fitted = [make_pipeline(StandardScaler().fit(X), LogisticRegression())]
    for classifier in classifiers():
        assert all(map(build, holders(classifier)))
        fitted += holders(classifier.fit(X, Y)) + holders(FrozenEstimator(classifier))
    for each in fitted:
        with pytest.raises(WardhouseError, match="already fitted"):
            build(each)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seed": "a"}, "`seed`: .*integer, not 'a'"),
        ({"seed": True}, "`seed`: "),
        ({"folds": 2.5}, "`folds`: .*integer, not 2.5"),
        ({"holdout": "no"}, "`holdout`: "),
        ({"sites": "abc"}, "`sites`: .*a list, not 'abc'"),
        ({"models": "ebm"}, "`models`: .*a list"),
        ({"strategies": {"local": {}}}, "`strategies`: .*a list"),
        ({"nurses": [3, "5"]}, "`nurses`: "),
        ({"estimators": [LogisticRegression()]}, "`estimators`: "),
        ({"models": {"logistic": LogisticRegression()}}, "goes in `estimators`"),
        ({"models": {"xgboost": {"depth": 1}}}, "setting 'depth'.*Choices: .*max_depth"),
        ({"models": {"xgboost": {"max_depth": "1"}}}, "xgboost.max_depth: "),
        ({"models": {"xgboost": {"max_depth": 0}}}, "xgboost.max_depth: "),
        ({"models": {"sofa": {"C": 1}}}, "Choices: none"),
    ],
)
def test_a_wrong_setting_is_named(given, message):
    with pytest.raises(WardhouseError, match=message):
        Settings("t", **given)


def test_numpys_numbers_and_lists_are_taken():
    settings = Settings("t", seed=np.int64(3), sites=np.array(["a"]), nurses=range(2, 4), trim=2)
    record = json.loads(json.dumps(settings.record()))
    assert (record["seed"], record["sites"], record["nurses"]) == (3, ["a"], [2, 3])


def test_text_gives_the_same_settings_as_python(tmp_path):
    models = {"ebm": {}, "mlp": {"hidden_layer_sizes": [8, 4]}, "tree": {"max_depth": None}}
    assert (
        models_with(["ebm", "mlp", "tree"], ["mlp.hidden_layer_sizes=8,4", "tree.max_depth=none"])
        == models
    )
    (tmp_path / "ours.yml").write_text(
        "title: x\nruns:\n  one:\n    task: t\n"
        "    models: {ebm: {}, mlp: {hidden_layer_sizes: [8, 4]}, tree: {max_depth: none}}"
    )
    assert plan_runs(read_study(tmp_path / "ours.yml"))["one"] == Settings("t", models)
    with pytest.raises(WardhouseError, match="--set names tree"):
        models_with(["ebm"], ["tree.max_depth=1"])


def test_one_stump_gives_two_risks_under_every_way_of_training(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 300), site_rows("b", 300))
    result = computed(
        home,
        models={"xgboost": {"max_depth": 1, "n_estimators": 1}, "tree": {"max_depth": 1}},
        strategies=["local", "pooled", "refit", "federated"],
        holdout=True,
    )
    risks = result.predictions.groupby(["model", "strategy", "test_site"])["prediction"].nunique()
    assert risks.tolist() == [2] * (4 + 3) * 2  # a tree cannot be federated
    stump = Settings("mortality", {"tree": {"max_depth": 1}})
    assert run_key(result.task, stump, "") != run_key(
        result.task, Settings("mortality", ["tree"]), ""
    )


def test_a_federation_follows_a_penalty_and_refuses_what_it_cannot(warehouse, site_rows, computed):
    result = computed(
        warehouse(site_rows("a", 300), site_rows("b", 300)),
        models={"logistic": {"C": 0.001}, "mlp": {"alpha": 1}},
        strategies=["federated"],
        holdout=True,
    )
    assert result.predictions.groupby("test_site")["prediction"].agg(np.ptp).max() < 0.15
    assert "No federated result for mlp: a federation cannot set alpha." in result.left_out


def test_tuning_searches_only_the_rest_and_the_run_records_both(
    warehouse, site_rows, tmp_path, without_curves
):
    arguments = "--task mortality --models tree --set tree.max_depth=1 --strategies local --jobs 1"
    arguments += " --holdout --tune random --trials 2 --no-answer --out"
    env = {"WARDHOUSE_HOME": str(warehouse(site_rows("a")))}
    CliRunner().invoke(app, [*arguments.split(), str(tmp_path)], env=env, catch_exceptions=False)
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["models"], record["model_settings"]) == (["tree"], {"tree": {"max_depth": 1}})
    assert "max_depth" not in record["choices"][0]["tuned"]
    assert "max_depth = 1" in (tmp_path / "report.html").read_text()
    assert pd.read_parquet(tmp_path / "predictions.parquet")["prediction"].nunique() <= 2


def test_settings_reach_a_network_and_keep_through_tuning():
    needs_modules("torch")
    given = {"units": 8, "layers": 1, "dropout": 0.1, "epochs": 3}
    recipe = build_models(Settings("t", {"gru": given}))["gru"].recipe
    assert [list(each) for each in recipe.grid] == [["learning_rate"]]
    tuned = with_settings(recipe.estimator, {"learning_rate": 0.5})
    assert tuned.new_network(2, 0).units == 8
    assert (tuned.training().epochs, tuned.training().learning_rate) == (3, 0.5)
