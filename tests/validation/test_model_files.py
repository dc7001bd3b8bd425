"""A fitted model gives the risks that its own library does."""

import json
import pickle
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from models_py import api
from tests.support import needs_modules

INPUTS = ["lactate", "age"]  # not in the order of the frame's columns


def fitted(model, stays, inputs=INPUTS):
    """With its risks."""
    return model.fit(stays[inputs], stays["label"]), model.predict_proba(stays[inputs])[:, 1]


def with_text():
    columns = make_column_transformer((OneHotEncoder(), ["sex"]), (StandardScaler(), INPUTS))
    return make_pipeline(columns, LogisticRegression())


def test_an_estimator_gets_its_inputs_exactly_as_they_are(stays, risks_of):
    # Fitted to the opposite outcome, so that fitting it again would show.
    model, expected = fitted(LogisticRegression(), stays.assign(label=1 - stays["label"]))
    for given in (model, FrozenEstimator(model)):
        assert risks_of(stays, model=given).tolist() == expected.tolist()
    model, expected = fitted(with_text(), stays, ["sex", *INPUTS])
    assert risks_of(stays, model=model).tolist() == expected.tolist()
    halved = risks_of(stays, model=lambda rows: rows["theirs"].sort_values() / 2, inputs=["theirs"])
    assert halved.tolist() == (stays["theirs"] / 2).tolist()


@pytest.mark.parametrize("suffix", [".json", ".ubj"])
def test_xgboost_stops_at_its_best_tree(stays, risks_of, tmp_path, suffix):
    stays.loc[::5, "lactate"] = np.nan
    model = xgboost.XGBClassifier(n_estimators=60, early_stopping_rounds=20, n_jobs=1)
    rows, label = stays[INPUTS], stays["label"]
    model.fit(rows[:700], label[:700], eval_set=[(rows[700:], label[700:])], verbose=False)
    model.save_model(path := tmp_path / f"trees{suffix}")
    assert model.best_iteration < 20
    assert risks_of(stays, model=path) == pytest.approx(model.predict_proba(rows)[:, 1])


def test_lightgbm_keeps_its_categories(stays, risks_of, tmp_path):
    needs_modules("lightgbm")
    import lightgbm

    stays["label"] = stays["label"] | ((stays["sex"] == "male") & (stays.index % 3 == 0))
    training = stays.astype({"sex": "category"})
    training["sex"] = training["sex"].cat.reorder_categories(["male", "female"])
    model = lightgbm.LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1)
    model, expected = fitted(model, training, ["sex", *INPUTS])
    model.booster_.save_model(tmp_path / "trees.txt")
    assert risks_of(stays, model=tmp_path / "trees.txt") == pytest.approx(expected)


@pytest.mark.parametrize("zipmap", [True, False])
def test_onnx_takes_its_inputs_in_the_bindings_order(stays, risks_of, tmp_path, zipmap):
    needs_modules("onnxruntime")
    from skl2onnx import to_onnx

    matrix = np.column_stack([stays["lactate"], stays["sex"] == "male"]).astype("float32")
    model = LogisticRegression().fit(matrix, stays["label"])
    path = tmp_path / "model.onnx"
    path.write_bytes(to_onnx(model, matrix[:1], options={"zipmap": zipmap}).SerializeToString())
    with pytest.raises(api.WardhouseError, match=r"does not name its inputs.*model\.yml"):
        risks_of(stays, model=path)
    path.with_suffix(".yml").write_text("inputs: {lac: lactate, male: sex}")
    with pytest.raises(api.WardhouseError, match="male is text"):
        risks_of(stays, model=path)
    (binding := tmp_path / "bound.yml").write_text(
        "file: model.onnx\n"
        "inputs: {lac: lactate, male: {feature: sex, recode: {Male: 1, Female: 0}}}"
    )
    assert risks_of(stays, model=binding) == pytest.approx(model.predict_proba(matrix)[:, 1], 1e-4)


@pytest.mark.parametrize(
    "model",
    [
        with_text(),
        RandomForestClassifier(5, max_depth=3),
        HistGradientBoostingClassifier(max_iter=5),
    ],
)
def test_skops(stays, risks_of, tmp_path, model):
    needs_modules("skops")
    import skops.io

    model, expected = fitted(model, stays, ["sex", *INPUTS] if hasattr(model, "steps") else INPUTS)
    skops.io.dump(model, tmp_path / "model.skops")
    assert risks_of(stays, model=tmp_path / "model.skops").tolist() == expected.tolist()


def test_a_file_that_could_run_code_is_not_opened(stays, as_given, tmp_path):
    needs_modules("skops")
    import skops.io

    (tmp_path / "model.pkl").write_bytes(pickle.dumps(LogisticRegression()))
    (tmp_path / "renamed.ubj").write_bytes(pickle.dumps(LogisticRegression()))
    skops.io.dump(FunctionTransformer(json.loads), tmp_path / "model.skops")
    causes = {"model.pkl": "any code", "model.skops": "json.loads", "renamed.ubj": "cannot be read"}
    for name, cause in causes.items():
        with pytest.raises(api.WardhouseError, match=cause):
            as_given(stays, model=tmp_path / name)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        RandomForestClassifier(5, max_depth=4, random_state=0),
        xgboost.XGBClassifier(n_estimators=5, n_jobs=1),
    ],
)
def test_an_input_in_another_unit_is_named(stays, as_given, model):
    model, _ = fitted(model, stays)

    def beyond(rows):
        return [text for text in as_given(rows, model=model).cautions if "range" in text]

    assert not beyond(stays)
    assert ": lactate (higher)." in beyond(stays.assign(lactate=9 * stays["lactate"] + 9))[0]


def test_a_models_faults_are_named(stays, as_given, tmp_path):
    model, _ = fitted(LogisticRegression(), stays)
    words, _ = fitted(LogisticRegression(), stays.replace({"label": {0: "lived", 1: "died"}}))
    xgboost.XGBRegressor(n_estimators=2).fit(stays[INPUTS], stays["label"]).save_model(
        tmp_path / "amounts.json"
    )
    for rows, given, cause in [
        (stays, LogisticRegression(), "is not fitted"),
        (stays, words, "which is the outcome is unclear"),
        (stays, tmp_path / "amounts.json", "reg:squarederror, which gives no risks"),
        (stays.drop(columns="age"), model, "no features for: age"),
        (stays.assign(age=np.nan), model, "no value of the input age"),
        (stays.assign(age=stays["age"].shift()), model, "missing values: age"),
    ]:
        with pytest.raises(api.WardhouseError, match=cause):
            as_given(rows, model=given)


def with_grades(stays):
    """Whole numbers that a model takes as categories, and which are not their own codes."""
    grade = pd.Series(np.where(stays["label"] & (stays.index % 2), 4, 1 + stays.index % 3))
    return stays.assign(grade=grade, is_old=stays["age"] > 70)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_boosters_categories_and_flags_are_given_as_in_training(
    stays, risks_of, tmp_path, library
):
    needs_modules(library)
    stays, inputs = with_grades(stays), ["is_old", "grade", "sex", "lactate"]
    if library == "xgboost":
        model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True)
    else:
        model = import_module(library).LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)
    model, expected = fitted(model, stays.astype({"grade": "category", "sex": "category"}), inputs)
    path = tmp_path / ("trees.json" if library == "xgboost" else "trees.txt")
    getattr(model, "booster_", model).save_model(path)
    without_first = stays["grade"] > 1
    for given in (model, path):
        assert risks_of(stays[without_first], model=given) == pytest.approx(expected[without_first])
        with pytest.raises(
            api.WardhouseError, match=r"sex holds '(FE)?MALE', and .* knows 'female'"
        ):
            risks_of(stays.assign(sex=stays["sex"].str.upper()), model=given)
    path.with_suffix(".yml").write_text(
        "inputs: {sex: {feature: sex, recode: {F: female, M: male}}}"
    )
    assert risks_of(stays.assign(sex=stays["sex"].str[0]), model=path) == pytest.approx(expected)
    path.with_suffix(".yml").write_text("output: log_odds")
    with pytest.raises(api.WardhouseError, match="risks, not log-odds"):
        risks_of(stays, model=path)


def test_a_category_that_a_pipeline_would_ignore_is_named(stays, as_given):
    encoder = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    columns = make_column_transformer((StandardScaler(), INPUTS), (encoder, ["sex"]))
    model, _ = fitted(make_pipeline(columns, LogisticRegression()), stays, ["sex", *INPUTS])
    with pytest.raises(api.WardhouseError, match="sex holds 'Male'"):
        as_given(stays.replace({"sex": {"male": "Male"}}), model=model)
    stays.loc[:50, "sex"] = "other"
    assert "sex has categories that Pipeline never saw" in str(
        as_given(stays, model=model).cautions
    )


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("classes", [{0: "survived", 1: "died"}, {0: 2, 1: 1}])
def test_onnx_must_say_which_class_is_the_outcome(stays, as_given, tmp_path, zipmap, classes):
    needs_modules("onnxruntime")
    from skl2onnx import to_onnx

    matrix = stays[INPUTS].to_numpy("float32")
    model = LogisticRegression().fit(matrix, stays["label"].map(classes))
    path = tmp_path / "model.onnx"
    path.write_bytes(to_onnx(model, matrix[:1], options={"zipmap": zipmap}).SerializeToString())
    path.with_suffix(".yml").write_text("inputs: {lactate: lactate, age: age}")
    with pytest.raises(api.WardhouseError, match="which is the outcome is unclear"):
        as_given(stays, model=path)
