"""Scores and onsets on the MIMIC demos against other tools. docs/peers.md has the figures."""

import shutil

import pytest
from sklearn.metrics import roc_auc_score

from models_py.warehouse.store import Store
from tests.support import dbt, rows, scalar, shared
from tests.warehouse.peers import agreement
from tests.warehouse.test_no_look_ahead import check_every_score_and_derived_concept

MODELS = [
    *("definition_options", "record_starts", "urine_rate", "suspicions", "suspected_infection"),
    *("ventilation+,+sepsis3", "ventilation_episodes", "sofa", "kdigo", "definitions"),
    "first_days",
    "features_mortality_24h",
]


@pytest.fixture(scope="module")
def under(demos, shared_home):
    """`under(variable, value)` gives the demos, built with that setting."""

    def get(variable, value):
        if value == "wardhouse":
            return demos

        def prepare(home):
            shutil.copytree(demos.workspace.home, home, dirs_exist_ok=True)
            (home / "built").unlink()

        options = ["--vars", f"{variable}: {value}", "--indirect-selection", "empty"]
        return Store(shared_home(f"demos_{value}", prepare, "--select", *MODELS, *options))

    return get


def share(store, peer, measure, site="mimic_iv"):
    files = shared(f"reference/{peer.replace('_', '-')}")
    equal, compared = agreement(store, peer, measure, files, site, within=int(measure == "SOFA"))
    print(f"{measure}: {equal} of {compared}")
    assert compared >= (66 if measure in ("Sepsis-3", "Suspected infection", "KDIGO") else 1800)
    return equal / compared


@pytest.mark.parametrize(
    ("definitions", "peer", "least"),
    [
        ("mimic_code", "mimic_code", {"Sepsis-3": 0.95, "Suspected infection": 0.95, "SOFA": 0.95}),
        ("mimic_code", "mimic_code", {"GCS": 0.99, "Ventilation": 0.95, "KDIGO": 0.95}),
        ("ricu", "ricu", {"Sepsis-3": 0.9, "Suspected infection": 0.95, "SOFA": 0.95}),
        ("ricu", "ricu", {"GCS": 0.99, "Ventilation": 0.99}),
        ("wardhouse", "mimic_code", {"Sepsis-3": 0.8, "Suspected infection": 0.85, "SOFA": 0.8}),
        ("wardhouse", "mimic_code", {"GCS": 0.7, "Ventilation": 0.95, "KDIGO": 0.9}),
        ("wardhouse", "ricu", {"Sepsis-3": 0.8, "Suspected infection": 0.85, "SOFA": 0.7}),
        ("wardhouse", "ricu", {"GCS": 0.7, "Ventilation": 0.95}),
    ],
)
def test_agreement_in_mimic_iv(under, definitions, peer, least):
    shared("reference")
    store = under("definitions", definitions)
    shares = {measure: share(store, peer, measure) for measure in least}
    assert {measure: each for measure, each in shares.items() if each < least[measure]} == {}


@pytest.mark.parametrize(
    ("measure", "least"),
    [("Sepsis-3", 0.85), ("Suspected infection", 0.9), ("SOFA", 0.85), ("GCS", 0.99)],
)
def test_agreement_with_ricu_in_mimic_iii(under, measure, least):
    shared("reference")
    assert share(under("definitions", "ricu"), "ricu", measure, "mimic_iii") >= least


def test_the_rule_for_a_tube_can_be_set_alone(under):
    store = under("intubated_gcs", "normal")
    assert share(store, "mimic_code", "SOFA") >= 0.9
    choice = "select distinct named_set, choice from derived.definitions where definition = 'gcs'"
    assert [(name, "intubated_gcs=normal" in text) for name, text in rows(store, choice)] == [
        ("wardhouse", True)
    ]


@pytest.mark.parametrize("definitions", ["wardhouse", "ricu"])
def test_the_choices_are_recorded(under, definitions):
    query = """select definition, count(*), list(distinct named_set), count(distinct choice)
        from derived.definitions group by all order by all"""
    # The eICU demo has too few cultures for Sepsis-3.
    differing = {"sepsis3", "suspected_infection"}
    assert rows(under("definitions", definitions), query) == [
        (name, 3, [definitions], 1 + (name in differing))
        for name in sorted({"gcs", "kdigo", "sofa", "ventilation", *differing})
    ]


@pytest.mark.parametrize("definitions", ["mimic_code", "ricu"])
def test_no_option_looks_ahead(under, definitions, tmp_path):
    check_every_score_and_derived_concept(under("definitions", definitions), tmp_path)


def test_an_unknown_name_is_refused(tmp_path):
    result = dbt(tmp_path, "parse", "--vars", "definitions: mimic")
    assert result.returncode
    assert "'mimic' is not a set of definitions. Choices: wardhouse, mimic_code" in result.stdout


def test_those_whom_mimic_code_finds_septic_at_once_are_marked(demos):
    marked = rows(
        demos,
        f"""select present_on_admission
        from '{shared("reference/mimic-code")}/sepsis3.parquet'
        join staging.staged_stays using (stay_id)
        semi join derived.suspected_infection using (site, stay_id)
        left join derived.sepsis3 using (site, stay_id)
        where site = 'mimic_iv'
            and epoch(greatest(sofa_time, antibiotic_time, culture_time)) < start_second + 6 * 3600
        """,
    )
    assert len(marked) >= 10
    assert marked.count((True,)) >= 0.9 * len(marked)


def test_the_task_has_one_definition_and_nobody_who_arrived_septic(demos):
    assert rows(demos, "select distinct label_definition from cohorts.sepsis_6h") == [
        ("antibiotics_only",)
    ]
    query = """select count(*) from cohorts.sepsis_6h
        join derived.sepsis_onsets using (site, stay_id)
        where present_on_admission and definition = label_definition"""
    assert scalar(demos, query) == 0


def test_the_first_hours_do_not_hold_the_cases(demos):
    """With first values as rises, the hour alone had an AUROC of 0.75 to 0.89."""
    task = demos.sql("select site, prediction_minute, label from cohorts.sepsis_6h")
    assert task.site.nunique() == 3
    for _, own in task.groupby("site"):
        assert roc_auc_score(own.label, -own.prediction_minute) < 0.7
