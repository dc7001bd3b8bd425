"""The methods' words, and the TRIPOD+AI checklist."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from scipy.special import expit

from models_py import api
from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.methods import methods_sections
from models_py.analyses.report.methods.wording import within_sentence
from models_py.evaluation.record import run_record
from models_py.warehouse.descriptions import TaskDescription

# The last sub-item of those of the 27 that have any, from table 2 of Collins et al. (2024).
LAST_LETTERS = {3: "c", 5: "b", 6: "c", 8: "c", 9: "c", 12: "g", 18: "f", 20: "c", 23: "b", 27: "c"}


@pytest.fixture
def result(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 200), site_rows("b", 200, seed=1))
    return computed(home, folds=2, site_loss=False)


def written(result, others=None, **settings):
    result = replace(result, settings=replace(result.settings, **settings))
    sections = methods_sections(result, run_record(result, ""), others or {})
    (table,) = sections["checklist"].tables()
    methods = {part.heading: " ".join(part.blocks) for part in sections["methods"].blocks}
    return methods, table.cells.set_index("Item").set_axis(["topic", "run", "authors"], axis=1)


def with_a_table(heading):
    return Section(heading, [Table("", pd.DataFrame({"a": [1]}))])


def test_the_checklist_has_every_item_and_leaves_none_blank(result):
    _, items = written(result)
    letters = "abcdefg"
    expected = [
        f"{number}{letter}"
        for number in range(1, 28)
        for letter in letters[: letters.find(LAST_LETTERS.get(number, "none")) + 1] or [""]
    ]
    assert list(items.index) == expected and len(expected) == 52
    assert (items["run"] + items["authors"] != "").all()
    only_the_authors = ["1", "2", "3c", "5b", "8b", "17", "18a", "19", "25", "26"]
    assert (items.loc[only_the_authors, "run"] == "").all()


def test_the_checklist_points_only_to_what_the_page_shows(result):
    failed = {"subgroups": Section("Subgroups", ["The analysis subgroups failed."])}
    methods, items = written(result, failed)
    assert list(items.loc[["14", "22", "20b", "24"], "run"]) == [""] * 4
    assert "did not assess" in items.loc["14", "authors"]
    assert "not assessed" in methods["Fairness"]

    shown = {"fairness": with_a_table("Is it fair?"), "coefficients": with_a_table("Equations")}
    methods, items = written(result, shown)
    assert "“Is it fair?”" in items.loc["14", "run"] and "“Equations”" in items.loc["22", "run"]
    assert "not assess" not in methods["Fairness"] + items.loc["14", "authors"]
    quoted = set(items["run"].str.findall("“(.+?)”").explode().dropna())
    assert quoted <= {*methods, "Is it fair?", "Equations"}


def test_an_outcome_counts_as_reported_only_if_the_task_describes_it(result):
    def with_description(**words):
        return replace(result, task=replace(result.task, description=TaskDescription(**words)))

    methods, items = written(with_description())
    assert "the label of cohorts.mortality" in methods["Outcome"]
    assert items.loc["8a", "run"] == "" and "definition" in items.loc["8a", "authors"]

    methods, items = written(
        with_description(title="ICU death", outcome="Death in the unit", when="At 24 hours")
    )
    assert methods["Outcome"] == "The outcome was death in the unit. It was predicted at 24 hours."
    assert "“Outcome”" in items.loc["8a", "run"]


def test_an_option_is_stated_only_when_it_is_set(result):
    usual, _ = written(result)
    for settings, heading, words in [
        ({"holdout": True}, "Validation", "One fold was held out"),
        ({"repeats": 3}, "Validation", "done 3 times"),
        ({"test_from_year": 2020, "folds": 5}, "Validation", "Stays from 2020 on"),
        ({"max_missing": 0.0}, "Missing data and preprocessing", "over 0% of features"),
        ({"site_intercepts": False}, "Training", "no intercept for each"),
        ({"threshold": "specificity=0.9,risk=0.1"}, "Model output", "of 90% and a risk of 10%"),
    ]:
        assert words in written(result, **settings)[0][heading]
        assert words not in usual[heading]


def prose(evaluation, folder):
    evaluation.save(folder)
    entries = json.loads((folder / "exhibits.json").read_text("utf-8"))
    return " ".join(entry["text"] for entry in entries if entry["section"] == "methods")


@pytest.fixture
def frame(site_rows):
    rows = pd.concat([site_rows("a"), site_rows("b", seed=1)], ignore_index=True)
    return rows[["site", "patient_id", "label", "lactate"]].assign(
        patient_id=rows["site"] + rows["patient_id"]
    )


def test_a_validation_claims_no_training(frame, tmp_path):
    scored = frame.assign(risk=frame["lactate"].rank() / (len(frame) + 1))
    given = api.validate(scored, column="risk", strategies=["as_given"], answer=False)
    text = prose(given, tmp_path)
    assert "An existing prediction model was validated," in text and "cannot tell whether" in text
    for untrue in ("fold", "training rows", "No patient was scored", "developed", "schema"):
        assert untrue not in text


def test_folds_are_mentioned_only_where_a_model_used_them(warehouse, site_rows, computed):
    home = warehouse(site_rows("a"), site_rows("b", seed=1))
    external, local = (
        " ".join(written(computed(home, strategies=[name], site_loss=False))[0].values())
        for name in ("external", "local")
    )
    assert "fold" not in external and "trained on all their rows" in external
    assert "widened" in local and "trained on all their rows" not in local


def test_weights_and_repeated_predictions_are_stated(warehouse, site_rows, computed, result):
    rows = site_rows("a")
    hourly = rows.assign(stay_id=rows["stay_id"] // 2, prediction_minute=60 * (1 + rows.index % 2))
    sample = hourly.assign(sampling_weight=3.0 - 2 * rows["label"])
    text, usual = (
        " ".join(written(run)[0].values())
        for run in (computed(warehouse(sample), strategies=["local"]), result)
    )
    for words in ("several predictions", "weighted to the population", "population's outcome"):
        assert words in text and words not in usual


def test_each_model_says_what_became_of_missing_values(warehouse, site_rows, computed):
    home, options = warehouse(site_rows("a")), {"strategies": ["local"], "folds": 2}
    usual = computed(home, models=["logistic", "tree"], **options).models
    assert "median, and had indicators. Values were standardised" in usual["logistic"].description
    assert "not scaled" in usual["tree"].description
    changed = computed(home, scale=False, indicators=False, tune="random", trials=1, **options)
    text = written(changed)[0]["Models"]
    assert "median. Values were not scaled" in text and "were tuned" in text


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Heart rate.", "heart rate"),
        ("In-hospital death", "in-hospital death"),
        ("Blood pH", "blood pH"),
        ("Unplanned ICU readmission", "unplanned ICU readmission"),
        *((name, name) for name in ("Glasgow Coma Scale", "SpO2", "ICU death", "Sepsis-3")),
    ],
)
def test_a_name_keeps_its_capital_within_a_sentence(label, expected):
    assert within_sentence(label) == expected


def test_an_advised_correction_is_described_though_no_strategy_asked_for_it(frame, tmp_path):
    risk = expit(2 * frame["lactate"] + 0.5)  # the truth's intercept is -1.5
    scored = frame.drop(columns="lactate").assign(risk=risk)
    evaluation = api.validate(scored, column="risk", strategies=["as_given"])
    assert set(evaluation.answers["answer"]) <= {"correct_intercept", "recalibrate"}
    text = prose(evaluation, tmp_path)
    assert "only at the hospitals that were advised" in text and "the other folds only" in text
    items = pd.read_csv(tmp_path / "tables/tripod_ai.csv", index_col="Item")
    assert "“Training”" in items.loc["12f", "This run supplies"]
