"""A date that is stored as a time reads the same in OMOP, CLIF and a local extract."""

from dataclasses import replace

import pandas as pd
import pytest

from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import rows, shared, write_raw, write_sites
from tests.warehouse.hospitals import CREATININE, MG_PER_DL, WRITERS, Stay, stamp

DAY = 24 * 60
ROUND_THE_CLOCK = [f"0{day} {hour:02}:00:00" for day in (2, 3, 4) for hour in range(24)]
FILLERS = {"midnight": "00:00:00", "last_second": "23:59:59", "local_midnight": "05:00:00"}


def minute(day, hour, minutes=0):
    """Since a stay that began on the first at 10:00."""
    return (day - 1) * DAY + (hour - 10) * 60 + minutes


def outcomes(filler):
    """Each stay, with died_in_unit, died_in_hospital and death_minute."""
    dated = f"05 {filler}"
    in_unit = Stay(dies="unit", discharged="05 15:00:00", death="05 14:40:00")
    on_ward = Stay(dies="ward", discharged="05 22:20:00", death="05 22:20:00", goes_to_ward=True)
    return {
        "a discharge by date loses no death": (
            replace(in_unit, discharged=dated),
            (True, True, minute(5, 14, 40)),
        ),
        "a death by date is at the discharge": (
            replace(in_unit, death=dated, destination="died"),
            (True, True, minute(5, 15)),
        ),
        "a death by date needs no destination": (
            replace(in_unit, death=dated),
            (True, True, minute(5, 15)),
        ),
        "a death by date can be on the ward that evening": (
            replace(on_ward, death=dated, destination="died"),
            (False, True, minute(5, 22, 20)),
        ),
        "a discharge by date does not move a death into the unit": (
            replace(on_ward, discharged=dated, destination="died"),
            (False, True, minute(5, 22, 20)),
        ),
        "a death on the hour is still a time": (
            replace(in_unit, death="05 14:00:00", destination="died"),
            (True, True, minute(5, 14)),
        ),
        "a death can be certified after the visit was closed": (
            replace(in_unit, death="05 17:20:00"),
            (True, True, minute(5, 15)),
        ),
        "a stay that opens after death has no outcome": (
            Stay(start="03 10:00:00", death="02 09:20:00", destination="home"),
            (None, None, -DAY - 40),
        ),
    }


def results(filler):
    days = [f"0{day} {filler}" for day in (2, 3, 4)]
    return [Stay(creatinines=days, destination="home") for _ in range(7)] + [
        Stay(pulses=ROUND_THE_CLOCK, destination="home")
    ]


DATED_ENDS = [
    Stay(left="05 00:00:00", pulses=["05 20:30:00", "06 00:30:00"], destination="home"),
    Stay(left="05 00:00:00", discharged="05 14:40:00", death="05 14:40:00", dies="unit"),
    Stay(start="05 16:00:00", left="05 00:00:00", destination="home"),
    Stay(left="05 15:07:00", destination="home"),
]


def write_separate_columns(home):
    """OMOP alone has a `_date` beside each `_datetime`."""
    lab = {"person_id": 1, "measurement_concept_id": CREATININE, "unit_concept_id": MG_PER_DL}
    lab["measurement_date"] = "2021-03-02"
    visit = {"visit_concept_id": 32037, "visit_start_datetime": "2021-03-01 10:00"}
    drug = {"person_id": 1, "drug_exposure_start_datetime": "2021-03-01 16:20"}
    write_raw(
        home / "columns",
        "omop",
        person=[{"person_id": number, "year_of_birth": 1960} for number in range(1, 5)],
        visit_occurrence=[
            visit | {"visit_occurrence_id": number, "person_id": number} | more
            for number, more in enumerate(
                [
                    {"visit_end_date": "2021-03-05", "visit_end_datetime": "1900-01-01 15:00"},
                    {"visit_end_datetime": "2021-03-05 15:00", "visit_type_concept_id": 32220},
                    {"visit_end_datetime": "9999-12-31 00:00"},
                    {"visit_start_datetime": None, "visit_start_date": "2021-03-01"}
                    | {"visit_end_date": "2021-03-04"},
                ],
                1,
            )
        ],
        death=[{"person_id": 1, "death_date": "2021-03-05", "death_datetime": "1900-01-01 14:40"}],
        measurement=[
            lab | {"value_as_number": 1, "measurement_datetime": "1900-01-01 08:15"},
            lab | {"value_as_number": 2, "measurement_datetime": "1900-01-01 00:00"},
            lab | {"value_as_number": 3, "measurement_time": "1900-01-01 09:15:00"},
            lab
            | {"value_as_number": 4, "measurement_datetime": "2021-03-02"}
            | {"measurement_time": "10:15"},
        ],
        drug_exposure=[
            drug | {"drug_source_value": "meropenem", "drug_exposure_end_datetime": "2021-03-01"}
        ],
    )
    return {"format": "omop", "path": "columns"}


PUMPS = """
stays: {file: stays.csv, stay_id: id, start: start, end: end, died_in_unit: died}
tables:
  pumps:
    {file: pumps.csv, stay_id: id, time: start, end: end, code: what, value: rate, codes: {
      nora: {concept: norepinephrine, unit: mcg/kg/min},
      tube: {concept: invasive_ventilation, value_set: present}}}
  changes:
    {file: changes.csv, stay_id: id, time: time,
      columns: {rate: {concept: dobutamine, unit: mcg/kg/min}}}
"""
CUT_AT_MIDNIGHT = [
    ("nora", "01 20:10", "02 00:00"),
    ("nora", "02 00:00", "02 23:59"),
    ("nora", "03 00:00", "03 09:30"),
    ("tube", "02 00:00", "02 09:30"),
    ("tube", "02 14:10", "03 08:10"),
    ("tube", "04 16:20", ""),
]


def write_pumps(home):
    ends = ["2021-03-05 15:07"] * 4 + ["2100-01-01 00:00"]
    files = {
        "stays.csv": ["id,start,end,died"]
        + [f"{stay},2021-03-01 10:00,{end},0" for stay, end in enumerate(ends, 1)],
        "pumps.csv": ["id,what,start,end,rate"]
        + [
            f"{stay},{what},{stamp(start)},{stamp(end)},0.1"
            for stay in range(1, 5)
            for what, start, end in CUT_AT_MIDNIGHT
        ],
        "changes.csv": ["id,time,rate"]
        + [f"1,{stamp(time)},{rate}" for time, rate in (("02 00:00", 5), ("02 03:10", 0))],
    }
    return write_extract(home, "pumps", PUMPS, {name: "\n".join(files[name]) for name in files})


@pytest.fixture(scope="module")
def store(shared_home):
    def prepare(home):
        histories = {"ends": DATED_ENDS, "anchored": [Stay(start="01 00:00:00")] * 4}
        for name, filler in FILLERS.items():
            histories[name] = [stay for stay, _ in outcomes(filler).values()] + results(filler)
        sites = {
            f"{layout}_{name}": write(home, f"{layout}_{name}", stays)
            for layout, write in WRITERS.items()
            for name, stays in histories.items()
        }
        sites |= {"columns": write_separate_columns(home), "pumps": write_pumps(home)}
        write_sites(home, sites)

    return Store(shared_home("dates", prepare, "--select", "+stays", "+treatments"))


def of_stay(store, site, number, query):
    stay_id = number * 1000 + 1 if site.startswith("clif") else number
    return rows(store, f"{query} where site = '{site}' and stay_id = {stay_id} order by all")


@pytest.mark.parametrize("layout", WRITERS)
@pytest.mark.parametrize("filler", FILLERS)
@pytest.mark.parametrize("case", outcomes(""))
def test_outcome(store, layout, filler, case):
    cases = outcomes(FILLERS[filler])
    query = "select died_in_unit, died_in_hospital, death_minute from core.stays"
    found = of_stay(store, f"{layout}_{filler}", list(cases).index(case) + 1, query)
    assert found == [cases[case][1]]


@pytest.mark.parametrize("layout", WRITERS)
@pytest.mark.parametrize("filler", FILLERS)
def test_a_result_by_date_is_at_noon_and_known_when_its_day_ends(store, layout, filler):
    query = "select minute, known_minute from core.measurements"
    midnight = 5 if filler == "local_midnight" else 0
    assert of_stay(store, f"{layout}_{filler}", len(outcomes("")) + 1, query) == [
        (minute(day, midnight + 12), minute(day, midnight + 24)) for day in (2, 3, 4)
    ]


@pytest.mark.parametrize("layout", WRITERS)
def test_hourly_charting_keeps_its_midnights(store, layout):
    query = "select minute, known_minute from core.measurements"
    charted = [minute(day, hour) for day in (2, 3, 4) for hour in range(24)]
    found = of_stay(store, f"{layout}_midnight", len(outcomes("")) + 8, query)
    assert found == [(each, each) for each in charted]


@pytest.mark.parametrize("layout", WRITERS)
def test_an_end_by_date(store, layout):
    site = f"{layout}_ends"
    query = f"select los_minutes, died_in_unit from core.stays where site = '{site}'"
    assert rows(store, f"{query} order by stay_id") == [
        (minute(5, 12), False),
        (minute(5, 14, 40), True),
        (4 * 60, False),  # midway between 16:00 and the end of that day
        (minute(5, 15, 7), False),
    ]
    kept = of_stay(store, site, 1, "select minute from core.measurements")
    assert kept == [(minute(5, 20, 30),)]


@pytest.mark.parametrize("layout", WRITERS)
def test_one_midnight_for_every_start_is_an_anchor(store, layout):
    found = of_stay(store, f"{layout}_anchored", 1, "select los_minutes from core.stays")
    assert found == [(4 * DAY + 15 * 60,)]


def test_a_time_of_day_can_be_apart_from_its_date(store):
    query = "select value, minute, known_minute from core.measurements"
    assert of_stay(store, "columns", 1, query) == [
        (1, minute(2, 8, 15), minute(2, 9, 15)),
        (2, minute(2, 12), minute(2, 24)),
        (3, minute(2, 9, 15), minute(2, 10, 15)),
        (4, minute(2, 10, 15), minute(2, 11, 15)),
    ]


def test_a_drug_that_ends_by_date_runs_until_that_day_ends(store):
    query = "select start_minute, end_minute from core.treatments"
    assert of_stay(store, "columns", 1, query) == [(minute(1, 16, 20), minute(1, 24))]


def test_treatments_can_really_start_and_end_at_midnight(store):
    query = "select concept, start_minute, end_minute from core.treatments"
    assert of_stay(store, "pumps", 1, query) == [
        ("dobutamine", minute(2, 0), minute(2, 3, 10)),
        ("invasive_ventilation", minute(2, 0), minute(2, 9, 30)),
        ("invasive_ventilation", minute(2, 14, 10), minute(3, 8, 10)),
        ("invasive_ventilation", minute(4, 16, 20), minute(5, 15, 7)),  # never stopped
        ("norepinephrine", minute(1, 20, 10), minute(2, 0)),
        ("norepinephrine", minute(2, 0), minute(2, 23, 59)),
        ("norepinephrine", minute(3, 0), minute(3, 9, 30)),
    ]


def test_an_end_decades_away_is_a_patient_who_is_still_there(store):
    query = "select los_minutes, died_in_unit from core.stays"
    assert of_stay(store, "pumps", 5, query) == [(None, None)]


def test_visits_that_are_not_over_or_have_only_dates(store):
    query = "select los_minutes, observed_minutes, died_in_unit, death_minute, age from core.stays"
    assert rows(store, f"{query} where site = 'columns' order by stay_id") == [
        (minute(5, 15), minute(5, 15), True, minute(5, 14, 40), 61),
        (None, minute(5, 15), None, None, 61),
        (None, None, None, None, 61),
        (3 * DAY, 3 * DAY, False, None, 61),
    ]


def test_the_omop_demo_keeps_its_deaths_without_destinations_or_times(shared_home):
    demo = shared("data/mimic-iv-demo-omop")

    def prepare(home):
        sites = {"whole": {"format": "omop", "path": str(demo)}}
        for name, clock in FILLERS.items():
            (home / name).mkdir()
            for file in demo.glob("*.csv"):
                (home / name / file.name).symlink_to(file)
            visits = pd.read_csv(demo / "visit_occurrence.csv", dtype=str)
            visits[["discharge_to_concept_id", "discharge_to_source_value"]] = None
            visits["visit_end_datetime"] = visits["visit_end_date"] + f" {clock}"
            (home / name / "visit_occurrence.csv").unlink()
            visits.to_csv(home / name / "visit_occurrence.csv", index=False)
            sites[name] = {"format": "omop", "path": name}
        write_sites(home, sites)

    store = Store(shared_home("omop_by_date", prepare, "--select", "+stays"))
    query = "select list(stay_id order by stay_id) from core.stays where died_in_unit group by site"
    whole, *others = rows(store, query)
    assert len(whole[0]) == 12
    assert others == [whole] * len(FILLERS)
