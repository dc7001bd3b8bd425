"""A mapping that could give a wrong number stops with a message."""

import re

import pytest

from models_py.base.errors import WardhouseError
from models_py.base.project import PROJECT_ROOT
from models_py.base.settings_file import read_settings
from models_py.sources.local.mapping import Mapping, Stays
from models_py.sources.local.vocabulary import Vocabulary
from tests.sources.local.extracts import land

FILES = {
    "stays.csv": "id,patient,case,los,sex,status\n1,p,7,5,w,dead\n2,q,7,6,m,transferred\n",
    "vitals.csv": "id,t,HR\n1,0,80\n1,1,90\n",
}
MAPPING = """
stays: {{file: stays.csv, stay_id: id, end: {{column: los, unit: hours}}, {stays}}}
tables:
  vitals:
    {{file: vitals.csv, stay_id: id, time: {{column: t, unit: hours}}, columns: {{HR: {rule}}}}}
"""
RULE = "{concept: heart_rate, unit: /min}"


@pytest.mark.parametrize(
    ("stays", "message"),
    [
        ("died_in_unit: {column: status, recode: {dead: true}}", "status holds 'transferred'"),
        ("outcomes: {x: {column: status, recode: {dead: 1}}}", "status holds 'transferred'"),
        ("died_in_unit: status", "'dead', which is not true or false"),
        ("sex: sex", "'w', which is not one of female, male"),
        ("discharged_to: case", "'7', which is not one of .*ward.*`recode`"),
        ("age: status", "'dead', which is not a number"),
        (
            "joined: {more: {file: vitals.csv, stay_id: id}}, age: {table: more, column: HR}",
            "'80' and '90' for '1', which can have only one age",
        ),
        (
            "patient_id: patient, admission_id: case, hospital_admission: {value: 0, unit: days}",
            "Two patients have one admission_id",
        ),
        ("joined: {more: {file: vitals.csv, hospital_id: id}}", "`stays` needs `hospital_id`"),
        ("died_in_unt: status", "Did you mean 'died_in_unit'"),
    ],
)
def test_stays(tmp_path, stays, message):
    with pytest.raises(WardhouseError, match=message):
        land(tmp_path, MAPPING.format(stays=stays, rule=RULE), FILES)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("hart_rate", "Did you mean 'heart_rate'"),
        ("heart_rate", "give its `unit`"),
        ("{concept: glucose, unit: mmol/lt}", "Did you mean 'mmol/l'"),
        ("{concept: antibiotic, value_set: presnt}", "Did you mean 'present'"),
    ],
)
def test_rules(tmp_path, rule, message):
    with pytest.raises(WardhouseError, match=f"Site 'ours': the rule for 'HR'.*{message}"):
        land(tmp_path, MAPPING.format(stays="", rule=rule), FILES)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"codes": {"vitls": {"HR": "ignore"}}}, "Did you mean 'vitals'"),
        ({"skip_tables": "vitls"}, "Did you mean 'vitals'"),
        ({"concepts": {"ph": {"unit": "pH", "min_value": 0, "max_value": 14}}}, "'ph' is taken"),
    ],
)
def test_site_settings(tmp_path, settings, message):
    with pytest.raises(WardhouseError, match=message):
        land(tmp_path, MAPPING.format(stays="", rule=RULE), FILES, **settings)


def test_a_skipped_table_needs_no_file(tmp_path):
    files = {"stays.csv": FILES["stays.csv"]}
    query = land(tmp_path, MAPPING.format(stays="", rule=RULE), files, skip_tables="vitals")
    assert query("select (select count(*) from stays), (select count(*) from vitals)") == [(2, 0)]


def test_the_manual_has_a_valid_mapping(tmp_path):
    manual = (PROJECT_ROOT / "docs" / "local.md").read_text(encoding="utf-8")
    (tmp_path / "ours.yml").write_text(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    mapping, vocabulary = read_settings(tmp_path / "ours.yml", Mapping), Vocabulary()
    vocabulary.add(mapping.concepts)
    assert "nems" in {row["concept"] for row in vocabulary.mapping_rows(mapping)}


def test_an_attribute_cannot_be_the_outcomes_column():
    stays = {"file": "a.csv", "stay_id": "id", "end": {"value": "9", "unit": "hours"}}
    with pytest.raises(ValueError, match="attribute status reads a column that also says"):
        Stays.model_validate(stays | {"died_in_unit": "Dead", "attributes": {"status": "dead"}})
