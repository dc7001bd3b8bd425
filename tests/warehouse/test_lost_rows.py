"""A table that loses most of its rows stops the build, and the message names the likely cause."""

import re
from datetime import date, timedelta

import duckdb
import pytest

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.manifest import land_sites
from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import build, dbt, write_raw, write_sites
from tests.warehouse.clif_traps import clif_stay
from tests.warehouse.traps import Trap, at, write_traps

MAPPING = """
stays:
  file: stays.csv
  stay_id: id
  patient_id: id
  start: start
  end: end
  joined:
    deaths: {{file: deaths.csv, stay_id: id}}
  died_in_unit: [{{table: deaths, column: died}}, {{value: false}}]
tables:
  pulses:
    file: pulses.csv
    {key}: id
    time: time
    columns: {{hr: {{concept: heart_rate, unit: /min}}}}
"""
IDS = [f"{number:03}" for number in range(1, 11)]
HOURS = range(11, 16)


def pulses(ids=IDS, day="01", first_only=None):
    def cell(column, hour, text):
        return "" if column == first_only and hour > HOURS[0] else text

    return [
        f"{cell('id', hour, stay)},{cell('time', hour, f'2021-03-{day} {hour}:10')},{60 + hour}"
        for stay in ids
        for hour in HOURS
    ]


UNPADDED = [stay.lstrip("0") for stay in IDS]
OTHERS = [str(number) for number in range(100, 130)]
# What differs from a sound extract, and the words that the message must have.
STOPPED = {
    "first_row": ({"rows": pulses(first_only="id")}, "40 of 50 .*merged cells.*fill_down"),
    "first_row_by_patient": ({"rows": pulses(first_only="id"), "key": "patient_id"}, "no id"),
    "no_time": ({"rows": pulses(first_only="time")}, "40 of 50 .*no time"),
    "other_ids": ({"rows": pulses(OTHERS[:10])}, "50 of 50 .*another kind of id"),
    "other_patients": ({"rows": pulses(OTHERS), "key": "patient_id"}, "leading zeros"),
    "other_dates": ({"rows": pulses(day="20")}, "outside every stay.*day and month"),
    "other_deaths": ({"dead": OTHERS[:6]}, "deaths loses 6 of 6 rows.*no stay has"),
    "swapped": ({"end": "2021-02-03 10:00"}, "stays loses 10 of 10 .*end before they start"),
}
BUILT = {
    "sound": {},
    "whole_hospital": {"rows": pulses(IDS + OTHERS)},
    "after_discharge": {"rows": pulses() + 3 * pulses(day="20"), "key": "patient_id"},
    "stated": {"rows": pulses(IDS[:2] + OTHERS), "wider_tables": "Pulses"},
}


def site(home, name, rows=None, key="stay_id", dead=IDS[:1], end="2021-03-03 10:00", **settings):
    files = {
        "stays.csv": ["id,start,end", *(f"{stay},2021-03-01 10:00,{end}" for stay in IDS)],
        "deaths.csv": ["id,died", *(f"{stay},1" for stay in dead)],
        "pulses.csv": ["id,time,hr", *(rows or pulses())],
    }
    texts = {file: "\n".join(lines) for file, lines in files.items()}
    return write_extract(home, name, MAPPING.format(key=key), texts) | settings


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    home = tmp_path_factory.mktemp("lost")
    differences = {name: case[0] for name, case in STOPPED.items()} | BUILT
    sites = {name: site(home, name, **differs) for name, differs in differences.items()}
    pulse = {"vital_category": "heart_rate", "vital_value": 80}
    years_later = [pulse | {"recorded_dttm": at(10**6 + hour)} for hour in HOURS]
    write_traps(home / "clif", "clif", [Trap("", {"vitals": years_later})], clif_stay)
    write_raw(
        home / "eicu",
        "eicu",
        patient=[{"patientunitstayid": 1, "unitdischargeoffset": 600}],
        lab=[{"patientunitstayid": 2, "labresultoffset": hour, "labname": "BUN"} for hour in HOURS],
    )
    write_sites(home, sites | {name: {"format": name, "path": name} for name in ("clif", "eicu")})
    result = dbt(home, "build", "--select", "+measurements")
    assert result.returncode
    return result.stdout


@pytest.mark.parametrize("name", STOPPED)
def test_the_cause_is_named(said, name):
    assert re.search(f"Site '{name}': .*{STOPPED[name][1]}", said)


def test_other_formats_stop_too(said):
    assert "Site 'clif': vitals loses 5 of 5" in said
    assert "Site 'eicu': lab loses 5 of 5" in said


@pytest.mark.parametrize("name", BUILT)
def test_an_export_can_be_wider_than_its_stays(said, name):
    assert f"Site '{name}'" not in said


def test_no_value_is_published(said):
    assert re.search(r"SKIP relation core\.measurements", said)


def test_a_site_that_loses_its_rows_keeps_the_values_that_it_had(tmp_path):
    def values_after_build(**rows_by_site):
        sites = {name: site(tmp_path, name, rows) for name, rows in rows_by_site.items()}
        write_sites(tmp_path, sites)
        result = dbt(tmp_path, "build", "--select", "+measurements")
        with duckdb.connect(tmp_path / "warehouse.duckdb", read_only=True) as warehouse:
            counts = "select site, count(*) from core.measurements group by site"
            return result.returncode, dict(warehouse.execute(counts).fetchall())

    assert values_after_build(a=pulses(), b=pulses()) == (0, {"a": 50, "b": 50})
    assert values_after_build(a=pulses(day="20"), b=pulses(IDS[:9])) == (1, {"a": 50, "b": 45})
    with pytest.raises(WardhouseError, match="out of date"):
        Store(tmp_path).pandas("core.measurements")


@pytest.mark.parametrize(
    "differs",
    [
        {"rows": pulses(IDS[1:] + UNPADDED[:1])},
        {"rows": pulses(UNPADDED), "key": "patient_id"},
        {"rows": pulses(["0001", *IDS[1:]])},
        {"dead": UNPADDED[:1]},
    ],
)
def test_one_id_without_its_zeros_is_enough(tmp_path, differs):
    write_sites(tmp_path, {"ours": site(tmp_path, "ours", **differs)})
    with pytest.raises(WardhouseError, match=r"the stays have '001'.*leading zeros"):
        land_sites(Workspace.locate(tmp_path), 1, print)


def test_a_table_of_treatments_must_cover_the_stays_period(tmp_path):
    mapping = """
    stays: {file: stays.csv, stay_id: id, start: start, end: {value: 48, unit: hours}}
    tables:
      drugs:
        {file: drugs.csv, stay_id: id, time: {value: 1, unit: hours}, code: drug,
          codes: {meropenem: antibiotic}}
    """
    starts = [f"{n},{date(2020, 1, 1) + timedelta(n)} 10:{n % 60:02}" for n in range(300)]

    def treating(name, stays):
        files = {
            "stays.csv": "\n".join(["id,start", *starts]),
            "drugs.csv": "\n".join(["id,drug", *(f"{n},meropenem" for n in stays)]),
        }
        return write_extract(tmp_path, name, mapping, files)

    sound = {"spread": treating("spread", range(0, 300, 3)), "rare": treating("rare", [150, 290])}
    sound["stated"] = treating("stated", range(150, 300, 2)) | {"wider_tables": "drugs"}
    write_sites(tmp_path, sound)
    build(tmp_path, "--select", "+staged_presence")
    write_sites(tmp_path, {"late": treating("late", range(150, 300, 2))})
    result = dbt(tmp_path, "build", "--select", "+staged_presence")
    assert result.returncode
    assert "drugs has no row for the first 150 and the last 1 of the 300 stays" in result.stdout
