"""A data frame as the task."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from models_py import api

pytestmark = pytest.mark.usefixtures("small_models")


def evaluated(frame, **options):
    small = {"models": ["logistic"], "folds": 2, "jobs": 1, "answer": False}
    return api.evaluate(frame, **small | options)


def test_a_frame_gives_a_warehouses_numbers(warehouse, site_rows):
    frames = [site_rows(site, 400) for site in "ab"]
    frames[1]["patient_id"] += "b"
    home = warehouse(*frames, sites={site: {"database": "data frame"} for site in "ab"})
    shuffled = pd.concat(frames).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(
        evaluated(shuffled).metrics.drop(columns="task"),
        evaluated("mortality", home=home).metrics.drop(columns="task"),
    )


def test_names_and_types_do_not_change_the_result_or_the_frame(patients, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients.loc[::7, "lactate"] = np.nan
    typed = patients.convert_dtypes(dtype_backend="pyarrow").assign(
        site=patients["site"].astype("category"),
        patient_id=patients["patient_id"].astype(float),
        label=patients["label"].astype(bool),
        age=patients["age"].astype(object),
        sex=patients["sex"].astype("category"),
    )
    keys = {"site": "hospital", "patient_id": "person", "label": "died"}
    renamed = typed.rename(columns=keys).set_axis(["x"] * len(typed))
    before = renamed.copy()
    result = evaluated(renamed, site="hospital", patient="person", label="died")
    pd.testing.assert_frame_equal(result.metrics, evaluated(patients).metrics)
    pd.testing.assert_frame_equal(renamed, before)
    assert not list(tmp_path.iterdir())
    at = result.predictions["stay_id"]
    assert patients["label"].iloc[at].tolist() == result.predictions["label"].tolist()


def test_a_patient_at_two_sites_is_never_learnt_from_and_tested():
    """The label is noise that only the patient's own feature can recall."""
    generator = np.random.default_rng(1)
    people = pd.DataFrame({"patient": range(1000), "label": generator.integers(2, size=1000)})
    people["mark"] = generator.normal(size=1000)
    visits = pd.concat(
        people.assign(
            site=site, **{f"lab{n}": generator.normal(size=1000) * 1e-9 for n in range(3)}
        )
        for site in "ab"
    )
    recall = make_pipeline(KNeighborsClassifier(1))
    result = evaluated(visits, models=[recall], strategies=["external", "pooled"])
    aurocs = result.metrics.query("metric == 'auroc'")["value"]
    assert len(aurocs) == 4
    assert aurocs.between(0.44, 0.56).all()
    assert any("ids occur at several sites" in caution for caution in result.cautions)


def test_a_copy_of_a_site_under_new_ids_is_not_external(patients):
    north = patients.query("site == 'north'")
    copy = north.assign(site="copy", patient_id=north["patient_id"] + 5000)
    result = evaluated(pd.concat([north, copy.sample(frac=1, random_state=0)]))
    assert set(result.metrics["strategy"]) == {"local"}


@pytest.mark.parametrize(
    "leak",
    [
        lambda label: label * 3.0,
        lambda label: label.map({0: "home", 1: "mortuary"}),
        lambda label: label.map({0: np.nan, 1: 1.0}) * np.arange(len(label)),
    ],
)
def test_a_column_that_gives_the_label_away_is_named(patients, leak):
    assert not any("can be read" in caution for caution in evaluated(patients).cautions)
    cautions = evaluated(patients.assign(later=leak(patients["label"]))).cautions
    assert any("can be read from later alone" in caution for caution in cautions)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="label"), "with `label`"),
        (lambda rows: rows.assign(label=rows["label"].where(rows.index > 0)), "no label"),
        (lambda rows: rows.assign(label=rows["label"] + 1), "0 and 1"),
        (lambda rows: rows.assign(label=rows["label"].map({0: "no", 1: "yes"})), "0 and 1"),
        (lambda rows: rows.assign(site=rows["site"].replace("north", " ")), "no site"),
        (lambda rows: rows.assign(age=rows["age"].round(1).astype(str)), "numbers as text"),
        (lambda rows: rows.assign(seen=pd.Timestamp("2020-01-01")), "'seen' is datetime"),
        (lambda rows: rows.assign(age=np.inf), "infinite"),
        (lambda rows: rows.assign(stay_id=1), "two rows for one stay"),
        (lambda rows: rows.rename(columns={"age": "sex"}), "two columns called 'sex'"),
        (lambda rows: rows[["site", "patient_id", "label"]], "no features"),
        (lambda rows: rows[:0], "no rows"),
        (lambda rows: rows.assign(label=0), "Nothing could be scored"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(patients, change, message):
    with pytest.raises(api.WardhouseError, match=message):
        evaluated(change(patients))


def test_every_analysis_runs_or_says_why_not(patients, tmp_path):
    small = {"curve_sizes": [50, 100], "curve_repeats": 1, "missing_draws": 1, "wards": 5}
    small["instability_refits"] = 5
    result = evaluated(patients, analyses=["all"], answer=True, **small)
    report = result.save(tmp_path).read_text()
    assert not (tmp_path / "failures.txt").exists()
    assert any(caution.startswith("trend. Not run") for caution in result.cautions)
    assert "mapped to one schema" not in report
    by_sex = result.analyses["subgroups_metrics"].query(
        "grouping == 'sex' and test_site == 'north'"
    )
    counted = patients.query("site == 'north'")["sex"].value_counts().to_dict()
    assert dict(zip(by_sex["level"], by_sex["n"], strict=True)) == counted


def test_spellings_of_one_id_site_or_level_give_the_clean_result(patients):
    twice = pd.concat([patients, patients], ignore_index=True).astype({"patient_id": str})
    untidy, late = twice.copy(), twice.index >= 2000
    untidy.loc[late, "patient_id"] = "00" + untidy["patient_id"] + ".0"
    untidy.loc[late, ["site", "sex"]] = untidy[["site", "sex"]].map(lambda text: f" {text.upper()}")
    clean, found = (evaluated(rows).predictions for rows in (twice, untidy))
    assert found.groupby(found["stay_id"] % 1200)["fold"].nunique().max() == 1
    assert set(found["test_site"]) == {"north", "south"}
    untidy["patient_id"] = twice["patient_id"]
    pd.testing.assert_frame_equal(evaluated(untidy).predictions, clean)


def test_levels_that_one_site_spells_otherwise_are_refused_or_pointed_out(patients):
    is_south = patients["site"] == "south"
    patients.loc[is_south, "sex"] = patients["sex"].str[0]
    with pytest.raises(api.WardhouseError, match="No value of 'sex' at site 'north'"):
        evaluated(patients)
    cautions = evaluated(patients.astype({"sex": "category"})).cautions
    assert any("At north, south, many values of sex" in caution for caution in cautions)


def test_a_pipeline_gets_the_features_in_the_order_given_also_inside_a_search(patients):
    first = make_pipeline(make_column_transformer(("passthrough", [0])), LogisticRegression())
    named = make_pipeline(
        make_column_transformer(("passthrough", ["lactate"])), LogisticRegression()
    )
    models = {"first": first, "searched": GridSearchCV(named, {}, cv=2)}
    rows = evaluated(patients, models=models, features=["lactate", "age"]).predictions
    risks = rows.groupby("model")["prediction"].agg(list)
    assert risks["first"] == pytest.approx(risks["searched"])


def test_an_explanation_is_of_the_row_with_that_index(patients):
    why = evaluated(patients.sample(frac=1, random_state=0), site=None).explain("all", 242)
    assert why.query("feature == 'age'")["value"].item() == np.float32(patients.loc[242, "age"])
    assert set(why["patient_id"]) == {"242"}


def test_the_report_says_the_same_of_a_tiny_site_whoever_its_patients_are(patients, tmp_path):
    def said(**values):
        tiny = patients[:2].assign(site="Cottage", patient_id=[5000, 5001], **values)
        rows = pd.concat([patients, tiny], ignore_index=True)
        result = evaluated(rows, strategies=["local"], analyses=["table_one"])
        page = result.save(tmp_path, overwrite=True).read_text()
        assert "Cottage" not in page + (tmp_path / "run.json").read_text()
        tables = re.findall(r"<table.*?</table>", page, re.S)
        return result.cautions, [table for table in tables if "(small 1)" in table][:2]

    assert said(sex="male", label=0) == said(sex="female", label=1, lactate=np.nan)


def test_no_caution_describes_the_levels_of_two_patients_with_many_rows(patients):
    tiny = patients[:40].assign(site="Cottage", patient_id=[5000, 5001] * 20, sex="f")
    cautions = evaluated(pd.concat([patients, tiny], ignore_index=True)).cautions
    assert not any("many values of sex" in caution for caution in cautions)
