"""One build of a hospital's extract, the challenges' layouts, and a site with overrides."""

import pytest
import yaml

from models_py.base.project import PROJECT_ROOT
from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import rows, write_raw, write_sites

MAPPING = """
time_zone: Europe/Berlin
stays:
  file: faelle.csv
  stay_id: Nr
  joined:
    people: {file: patienten.csv, patient_id: Patient}
    houses: {file: kliniken.csv, hospital_id: Klinik}
  region: {table: houses, column: Land}
  hospital_id: {value: K1}
  patient_id: Patient
  admission_id: Fall
  start: {column: Tag, clock: Uhr}
  end: Ende
  birth_date: {table: people, column: Geboren}
  sex: {table: people, column: Geschlecht, recode: {w: female, m: male}}
  unit_type: {value: mixed}
  died_in_unit: {column: Status, recode: {tot: true, lebend: false}, missing: "?"}
  attributes: {km: km}
tables:
  vitals:
    file: monitor/*.csv
    stay_id: {from: file_name}
    time: {column: min, unit: minutes}
    columns:
      "Puls'; --": {concept: heart_rate, unit: /min, missing: 998}
      Temp: {concept: temperature, unit: degF, multiply: 0.1}
      Pflege: {concept: workload, recode: {hoch: 3}}
  labs:
    file: labor.csv
    patient_id: Patient
    time: Zeit
    result_time: Befund
    code: Test
    value: Wert
    unit: Einheit
    codes:
      Krea: creatinine
      TnT: {concept: troponin_t, unit: ng/mL, force_unit: true}
      Text: ignore
  drugs:
    file: drugs.csv
    stay_id: Nr
    time: Von
    end: Bis
    code: Mittel
    value: Rate
    unit: Einheit
    codes:
      "~^nora": norepinephrine
      Meropenem: {concept: antibiotic, value_set: present}
concepts:
  workload: {unit: Stufe, min_value: 1, max_value: 3, scale: grade}
"""
# The clocks went forward on 29 March 2020 at 02:00.
FILES = {
    "faelle.csv": """\
        Nr;Patient;Fall;Tag;Uhr;Ende;Status;km
        007;P1;F1;28.03.2020;20:00;29.03.2020 08:00;lebend;12,5
        7;P1;F1;20.04.2020;10:00;20.04.2020 12:00;tot;
        8;P2;F2;01.05.2020;10:00;02.05.2020 10:00;?;3
        8;P2;F2;01.05.2020;10:00;02.05.2020 10:00;?;3
        """,
    "patienten.csv": "Patient;Geboren;Geschlecht\nP1;28.03.2002;w\nP2;01.05.1970;m\nP3;;m\n",
    "kliniken.csv": "Klinik;Land\nK0;Bayern\nK1;Hessen\n",
    "monitor/007.csv": "min,Puls'; --,Temp,Pflege\n5,80,986,hoch\n6,998,,\n7,81,,\n9000,82,,\n",
    "monitor/99.csv": "Temp,min,Pflege,Puls'; --\n,1,,70\n",
    "labor.csv": """\
        Patient;Zeit;Befund;Test;Wert;Einheit
        P1;29.03.2020 03:00;29.03.2020 03:30;KREA;88,4;µmol/l
        P1;20.04.2020 10:10;;TnT;<0,01;falsch
        P1;20.04.2020 10:10;;Text;gut;
        P1;20.04.2020 10:10;;Zink;1;
        """,
    "drugs.csv": """\
        Nr;Von;Bis;Mittel;Rate;Einheit
        8;01.05.2020 10:00;;Noradrenalin;0,1;µg/kg/min
        8;01.05.2020 11:00;;Noradrenalin;0,2;µg/kg/min
        8;01.05.2020 12:00;01.05.2020 12:30;Meropenem;1;g
        """,
}

UNTIDY_MAPPING = """
stays:
  {file: visits.csv, stay_id: id, patient_id: {value: p}, setting: {value: ed}, start: start,
   observed_until: {value: 1, unit: hours}, end: {value: 2, unit: hours}, age: age, hospital_id: at,
   region: at, attributes: {at: at}, ethnicity: race, discharged_to: went, unit_type: unit}
tables:
  pulses:
    {file: visits.csv, stay_id: id, time: start, columns: {hr: {concept: heart_rate, unit: /min}}}
"""
UNTIDY = """\
    id,start,age,at,race,went,unit,hr
    1,2021-03-01 10:00,999,NORTH  GENERAL,Non-Hispanic White,Admitted,HDU,80
    2,2021-03-02 10:00,200,North General,Declined,Still a patient,MICU,80
    3,2021-03-03 10:00,-1,North General,R7,Discharged,,80
    4,2021-03-04 10:00,300,\uff2eorth\u3000General,R7,,,80
    5,2021-03-05 10:00,104,South General,,,,80
    6,2150-03-06 10:00,300,,,,,80
    """


def example(home, name, files):
    mapping = (PROJECT_ROOT / "examples" / name / "mapping.yml").read_text()
    return write_extract(home, name, mapping, files)


def challenge_2019(path):
    mapping = yaml.safe_load((PROJECT_ROOT / "examples/physionet2019/mapping.yml").read_text())
    others = [name for name in mapping["tables"]["hours"]["columns"] if name != "Lactate"]
    header = "Lactate|ICULOS|SepsisLabel|Age|Gender|Unit1|Unit2|HospAdmTime|" + "|".join(others)
    hours = [f"2.5|{hour}|{int(hour > 2)}|70|0|0|1|-1.5" for hour in (2, 3, 4)]
    path.write_text("\n".join([header, *(hour + "|NaN" * len(others) for hour in hours)]))


def prepare(home):
    lab = {"patientunitstayid": 1, "labresultoffset": 10, "labmeasurenamesystem": "mg/dL"}
    write_raw(
        home / "eicu",
        "eicu",
        patient=[{"patientunitstayid": 1, "unitdischargeoffset": 600}],
        lab=[
            lab | {"labname": "creatinine", "labresult": 176.8},
            lab | {"labname": "glucose", "labresult": 100},
            lab | {"labname": "BUN", "labresult": 20},
            lab | {"labname": "zinc", "labresult": 0.1},
        ],
    )
    overrides = {
        "Creatinine": {"concept": "creatinine", "unit": "umol/L", "force_unit": True},
        "glucose": "ignore",
        "zinc": "zinc",
    }
    zinc = {"unit": "mg/dL", "min_value": 0, "max_value": 1}
    files_2012 = {
        "set-a/12.txt": "Time,Parameter,Value\n00:00,Age,54\n00:00,Gender,-1\n47:59,HR,73\n",
        "Outcomes-a.txt": "RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death\n"
        "12,6,1,5,4,1\n",
    }
    sites = {
        "ours": write_extract(home, "ours", MAPPING, FILES),
        "untidy": write_extract(home, "untidy", UNTIDY_MAPPING, {"visits.csv": UNTIDY}),
        "c19": example(home, "physionet2019", {"p01.psv": challenge_2019}),
        "c12": example(home, "physionet2012", files_2012),
        "us": {"format": "eicu", "path": "eicu", "codes": {"lab": overrides}},
    }
    sites["us"]["concepts"] = {"zinc": zinc}
    sites["c19"] |= {"lab_delay_minutes": 0, "database": "mimic_iv"}
    write_sites(home, sites)


@pytest.fixture(scope="module")
def store(shared_home):
    return Store(shared_home("local", prepare))


def stays(store, site, columns):
    return rows(store, f"select {columns} from core.stays where site = '{site}' order by all")


def measured(store, site):
    query = "select concept, minute, known_minute, value, comparator from core.measurements"
    return rows(store, f"{query} where site = '{site}' order by all")


def test_stays(store):
    columns = "source_stay_id, stay_number, los_minutes, died_in_unit, death_minute"
    assert stays(store, "ours", f"{columns}, floor(age), sex, unit_type, attributes['km']") == [
        ("007", 1, 11 * 60, False, None, 18, "female", "mixed", "12.5"),
        ("7", 2, 120, True, 120, 18, "female", "mixed", None),
        ("8", 1, 24 * 60, None, None, 50, "male", "mixed", "3"),
    ]


def test_measurements(store):
    assert measured(store, "ours") == [
        ("creatinine", 6 * 60, 6 * 60 + 30, 1, None),
        ("heart_rate", 5, 5, 80, None),
        ("heart_rate", 7, 7, 81, None),
        ("temperature", 5, 5, 37, None),
        ("troponin_t", 10, 70, 0.01, "<"),
        ("workload", 5, 5, 3, None),
    ]
    assert rows(store, "select max(workload) from derived.hourly") == [(3,)]


def test_a_rate_holds_until_the_next_entry(store):
    query = "select start_minute, end_minute, concept, value from core.treatments order by all"
    assert rows(store, query) == [
        (0, 60, "norepinephrine", 0.1),
        (60, 300, "norepinephrine", 0.2),
        (120, 150, "antibiotic", 1),
    ]


def test_every_row_is_in_the_ledger(store):
    query = "select source_table, outcome, row_count from quality.ledger where site = 'ours'"
    assert sorted(rows(store, query)) == [
        ("drugs", "kept", 3),
        ("houses", "kept", 1),
        ("houses", "no_stay", 1),
        ("labs", "excluded_code", 1),
        ("labs", "kept", 2),
        ("labs", "unmapped_code", 1),
        ("people", "kept", 2),
        ("people", "no_stay", 1),
        ("stays", "duplicate_stay", 1),
        ("stays", "kept", 3),
        ("vitals", "kept", 2),
        ("vitals", "no_mapped_value", 1),
        ("vitals", "outside_stay", 1),
        ("vitals", "unknown_stay", 1),
    ]


def test_an_hours_row_is_known_just_before_that_hour_ends(store):
    minutes = [60 * hour - 1 for hour in (2, 3, 4)]
    assert measured(store, "c19") == [("lactate", each, each, 2.5, None) for each in minutes]
    columns = "los_minutes, observed_minutes, hospital_admission_minute, unit_type"
    assert stays(store, "c19", f"{columns}, outcomes['sepsis_label_minute']") == [
        (None, 240, -90, "surgical", "180")
    ]


def test_facts_come_from_long_rows_and_joined_files(store):
    columns = "stay_id, age, sex, died_in_hospital, died_in_unit, los_minutes, observed_minutes"
    assert stays(store, "c12", columns) == [(12, 54, None, True, None, None, 48 * 60)]
    assert measured(store, "c12") == [("heart_rate", 2879, 2879, 73, None)]


def test_a_hospitals_facts_reach_each_of_its_stays(store):
    assert stays(store, "ours", "hospital_id, region") == [("K1", "Hessen")] * 3


def test_a_sites_rules_replace_the_shipped_ones(store):
    found = {concept: value for concept, _, _, value, _ in measured(store, "us")}
    assert found == {"creatinine": 2, "bun": 20, "zinc": 0.1}


def test_a_local_site_has_its_own_patients_unless_stated(store):
    assert rows(store, "select site, population from core.sites order by site") == [
        ("c12", "beth_israel"),
        ("c19", "beth_israel"),
        ("ours", "local:ours"),
        ("untidy", "local:untidy"),
        ("us", "eicu"),
    ]


def untidy(store, columns):
    return [row[1:] for row in stays(store, "untidy", f"stay_id, {columns}")]


def test_impossible_ages_are_unknown_but_for_mimics(store):
    assert untidy(store, "age, age_is_top_coded") == [(None, None)] * 4 + [(90, True)] * 2


def test_a_name_has_its_commonest_spelling(store):
    assert untidy(store, "hospital_id, region, attributes['at']") == [
        *[("North General",) * 3] * 4,
        ("South General",) * 3,
        ("untidy", None, None),
    ]


def test_an_unknown_destination_is_not_counted_as_no_admission(store):
    assert untidy(store, "discharged_to, earlier_admissions, is_step_down")[:3] == [
        ("ward", 0, True),
        (None, 1, False),
        ("home", None, False),
    ]


def test_every_word_is_listed(store):
    query = "select word, category, is_known, stay_count from quality.words"
    assert rows(store, f"{query} where site = 'untidy' and attribute = 'ethnicity' order by 1") == [
        ("Declined", None, True, 1),
        ("Non-Hispanic White", "white", True, 1),
        ("R7", "other", False, 2),
    ]
    assert untidy(store, "ethnicity")[:3] == [("white",), (None,), ("other",)]
