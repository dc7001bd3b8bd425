import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from models_py.base.settings_file import read_settings
from models_py.cli import app
from models_py.sources.drafting import extract
from models_py.sources.drafting.document import Entry
from models_py.sources.drafting.vocabulary import concepts
from models_py.sources.local.mapping import Mapping
from models_py.sources.units import conversions, spelling
from models_py.synth.formats import local
from models_py.synth.profiles import TEACHING
from models_py.synth.simulation import simulate

STAYS = """\
stay_id,patient_id,intime,outtime,age,sex,died_in_icu,weight_kg
1,10,2020-01-01 08:00,2020-01-03 08:00,70,F,0,80
2,20,2020-02-01 08:00,2020-02-03 08:00,60,M,1,70
"""
VITALS = "stay_id,time,hr\n1,2020-01-01 09:00,80\n1,2020-01-01 10:00,90\n"


def run(home, folder):
    return CliRunner().invoke(app, ["map", str(folder)], env={"WARDHOUSE_HOME": str(home)})


@pytest.fixture
def drafted(tmp_path):
    """Writes files, and gives their draft as checked settings, as text, and as printed."""

    def draft(files):
        for name, content in files.items():
            path = tmp_path / "ours" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = run(tmp_path, tmp_path / "ours")
        assert result.exit_code == 0, result.output
        path = tmp_path / "ours_mapping.yml"
        return read_settings(path, Mapping), path.read_text(encoding="utf-8"), result.output

    return draft


def labs(*rows, header="test,value,unit"):
    lines = [f"stay_id,time,{header}", *(f"1,2020-01-01 09:00,{row}" for row in rows)]
    return {"stays.csv": STAYS, "labs.csv": "\n".join(lines) + "\n"}


def test_the_german_export_is_drafted_as_its_true_mapping(tmp_path):
    folder = tmp_path / "klinik"
    folder.mkdir()
    local.write(simulate(60, 1, TEACHING), folder)
    assert run(tmp_path, folder).exit_code == 0
    draft = read_settings(tmp_path / "klinik_mapping.yml", Mapping)
    true = read_settings(folder / local.MAPPING, Mapping)

    assert (draft.stays.file, draft.stays.stay_id) == (true.stays.file, true.stays.stay_id)
    differing = {k for k, fact in true.stays.facts().items() if draft.stays.facts()[k] != fact}
    assert differing == {"is_step_down", "admission_type"}
    left_off = set()
    for ours, theirs in zip(draft.tables.values(), true.tables.values(), strict=True):
        layout = {"file", "stay_id", "time", "result_time", "end", "code", "value", "unit"}
        assert (
            ours.model_dump_json(include=layout).lower()
            == theirs.model_dump_json(include=layout).lower()
        )
        assert (ours.decimal, ours.date_order) == (true.decimal, true.date_order)
        true_rules = theirs.codes | theirs.columns
        for name, rule in (ours.codes | ours.columns).items():
            expected = true_rules.pop(name)
            assert (rule.concept, rule.value_set) == (expected.concept, expected.value_set)
            if expected.unit:
                factors = conversions(rule.concept, concepts()[rule.concept].unit)
                assert factors[spelling(rule.unit)] == factors[spelling(expected.unit)], name
        left_off |= {rule.concept for rule in true_rules.values()}
    assert left_off == {"gcs_unable", "oxygen_support", "code_status", "culture", "ignore"}


def test_a_tidy_extract_needs_only_its_line_in_sites_yml(drafted):
    mapping, _, printed = drafted({"stays.csv": STAYS, "vitals.csv": VITALS})
    assert mapping.stays.died_in_unit[0].recode == {"0": "false", "1": "true"}
    rules = [rule for table in mapping.tables.values() for rule in table.columns.values()]
    assert [(rule.concept, rule.unit) for rule in rules] == [
        ("heart_rate", "/min"),
        ("weight", "kg"),
    ]
    assert yaml.safe_load(printed.splitlines()[-1]) == {
        "ours": {"format": "local", "path": "ours", "mapping": "ours_mapping.yml"}
    }


@pytest.mark.parametrize(("lead", "pattern"), [("p", "p*.psv"), ("1", "[0-9]*.psv")])
def test_one_file_per_stay_with_outcomes_beside_them(drafted, lead, pattern):
    files = {f"{lead}{n}.psv": f"hour|HR|Age\n0|80|{50 + n}\n1|NaN|{50 + n}\n" for n in range(12)}
    outcomes = "stay_id|hospital_death\n" + "".join(f"{lead}{n}|{n % 2}\n" for n in range(12))
    mapping, _, _ = drafted(files | {"outcomes.psv": outcomes})
    table = mapping.tables[mapping.stays.table]
    assert (table.file, table.stay_id.origin, table.time.unit) == (pattern, "file_name", "hours")
    assert mapping.stays.observed_until[0].take == "max"
    assert mapping.stays.died_in_hospital[0].table == "outcomes"


@pytest.mark.parametrize(
    ("header", "times", "minutes"),
    [("hour", (0, 1), 59), ("minute", (60, 180), 59), ("day", (1, 2), 1439), ("hour", (1, 1.5), 0)],
)
def test_a_grids_rows_count_from_the_end_of_their_period(drafted, header, times, minutes):
    vitals = f"stay_id,{header},hr\n" + "".join(f"1,{time},80\n" for time in times)
    mapping, _, printed = drafted({"stays.csv": STAYS, "vitals.csv": vitals})
    assert mapping.tables["vitals"].time.add_minutes == minutes
    assert ("remove add_minutes" in printed) == (minutes > 0)


def test_durations_with_files_of_patients_and_hospitals_beside_them(drafted):
    times = pd.to_timedelta([5, 65], unit="min")
    vitals = pd.DataFrame({"stay_id": [1, 2], "time": times, "hr": [80, 90]})
    mapping, _, printed = drafted(
        {
            "vitals.parquet": vitals.to_parquet(),
            "people.csv": "stay_id,mrn,hospital,los\n1,a,7,3000\n2,b,7,4000\n",
            "centres.csv": "hospital,region\n7,North\n8,South\n",
        }
    )
    assert mapping.tables["vitals"].time.column == "time"
    assert mapping.stays.joined["centres"].hospital_id.column == "hospital"
    assert (mapping.stays.region[0].table, mapping.stays.patient_id[0].column) == ("centres", "mrn")
    assert mapping.stays.end == []
    assert "stays > end: give its unit" in printed


def test_unsure_codes_are_off_and_unmapped_ones_ranked(drafted):
    mapping, text, printed = drafted(labs("Hb,8.2,", "rare,1,", "usual,1,", "usual,2,", "Na,140,"))
    assert list(mapping.tables["labs"].codes) == ["Na"]
    assert "labs > codes > Hb: the median 8.2 fits" in printed
    assert text.index("# Hb:") < text.index("# usual:") < text.index("# rare:")
    assert "Hb" in yaml.safe_load(text.replace("# Hb:", "Hb:"))["tables"]["labs"]["codes"]


def test_a_code_shared_with_another_specimen_is_not_mapped(drafted):
    rows = ["Sodium,140,Serum", "Sodium,139,Serum", "Sodium,40,Urine", "Potassium,4,Serum"]
    mapping, _, _ = drafted(labs(*rows, header="test,value,specimen"))
    assert list(mapping.tables["labs"].codes) == ["Potassium"]


def test_a_laboratorys_saturation_is_not_taken_for_pulse_oximetry(drafted):
    mapping, _, _ = drafted(labs("O2 saturation,96,%", "Lactate,2,mmol/L"))
    assert list(mapping.tables["labs"].codes) == ["Lactate"]


def test_labels_come_from_a_list_of_codes(drafted):
    items = {"items.csv": "itemid,label\n007,Sodium\n8,Other\n"}
    mapping, _, _ = drafted(labs("007,140", header="itemid,value") | items)
    assert mapping.tables["labs"].codes["007"].concept == "sodium"


def test_codes_beyond_the_sample_are_found(drafted, monkeypatch):
    monkeypatch.setattr(extract, "SAMPLE_CELLS", 100)
    mapping, _, _ = drafted(labs(*["Kalium,4.1,mmol/l"] * 50, "Natrium,140,mmol/l"))
    assert list(mapping.tables["labs"].codes) == ["Kalium", "Natrium"]


@pytest.mark.parametrize(
    ("date", "number", "order", "mark"),
    [
        ("01/02/2020", "1,234", None, None),
        ("20/01/31", "1.234", None, None),
        ("01/13/2020", "0,234", "mdy", ","),
    ],
)
def test_only_the_data_settle_dates_and_decimals(drafted, date, number, order, mark):
    vitals = f"stay_id;time;hr;x\n1;{date} 09:00;80;{number}\n"
    mapping, _, printed = drafted({"stays.csv": STAYS, "vitals.csv": vitals})
    assert (mapping.tables["vitals"].date_order, mapping.tables["vitals"].decimal) == (order, mark)
    assert ("vitals > date_order" in printed) == ("vitals > decimal" in printed) == (not order)


def test_coded_sex_and_a_vague_outcome_are_left_to_the_user(drafted):
    stays = STAYS.replace(",F,", ",1,").replace(",M,", ",2,").replace("died_in_icu", "died")
    mapping, _, printed = drafted({"stays.csv": stays, "vitals.csv": VITALS})
    assert mapping.stays.sex == mapping.stays.died_in_unit == []
    assert "The stays have no sex, died_in_unit yet." in printed


def test_other_encodings_are_found_and_broken_files_named(drafted):
    vitals = VITALS.replace("hr", "Fréquence cardiaque").encode("cp1252")
    broken = {"a.parquet": "not one", "b.xlsx": "not one", "c.csv": ""}
    mapping, _, printed = drafted({"stays.csv": STAYS, "vitals.csv": vitals} | broken)
    assert mapping.tables["vitals"].encoding == "cp1252"
    assert all(name in printed.partition("Not read")[2] for name in broken)


def test_an_existing_file_is_left_alone(tmp_path):
    (tmp_path / "ours_mapping.yml").write_text("mine")
    assert "left alone" in run(tmp_path, tmp_path / "ours").output
    assert (tmp_path / "ours_mapping.yml").read_text() == "mine"


@given(st.text(min_size=1, max_size=60), st.text(min_size=1), st.text())
def test_any_text_stays_text(key, value, comment):
    entries = [Entry(key, {value: [value]}, comment), Entry(key + "2", value, doubt=comment + "?")]
    text = "\n".join(line for entry in entries for line in entry.lines())
    assert yaml.load(text.encode(), yaml.BaseLoader) == {key: {value: [value]}}
