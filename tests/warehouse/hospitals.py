"""One small hospital's history, written as OMOP, as CLIF or as a local extract."""

from dataclasses import dataclass, field

from tests.sources.local.extracts import write_extract
from tests.support import write_raw

HEART_RATE, CREATININE, MG_PER_DL, HOME, DIED = 3027018, 3016723, 8840, 581476, 4216643
MAPPING = """
stays:
  file: stays.csv
  stay_id: id
  start: start
  end: left
  hospital_discharge: discharged
  death: death
  died_in_unit: in_unit
  died_in_hospital: in_hospital
tables:
  labs:
    file: labs.csv
    stay_id: id
    time: time
    code: code
    value: value
    codes: {crea: {concept: creatinine, unit: mg/dL}, pulse: {concept: heart_rate, unit: /min}}
"""


@dataclass
class Stay:
    """Times are days of March 2021 with a time of day, such as `05 15:00:00`."""

    start: str = "01 10:00:00"
    left: str = "05 15:00:00"
    discharged: str = "09 11:10:00"
    death: str | None = None
    destination: str | None = None  # home or died
    goes_to_ward: bool = False
    dies: str | None = None  # unit or ward: what a local extract says in so many words
    creatinines: list = field(default_factory=list)
    pulses: list = field(default_factory=list)


def stamp(time):
    return time and f"2021-03-{time}"


def _values(stays):
    for number, stay in enumerate(stays, 1):
        for code, times in (("crea", stay.creatinines), ("pulse", stay.pulses)):
            for at, time in enumerate(times, 1):
                yield number, code, stamp(time), at if code == "crea" else 60 + at


def _moves(stay):
    yield True, stamp(stay.start), stamp(stay.left)
    if stay.goes_to_ward:
        yield False, stamp(stay.left), "2021-03-28 12:00:00"


def write_omop(home, name, stays):
    numbered = list(enumerate(stays, 1))
    write_raw(
        home / name,
        "omop",
        person=[{"person_id": number, "year_of_birth": 1960} for number, _ in numbered],
        visit_occurrence=[
            {
                "visit_occurrence_id": number,
                "person_id": number,
                "visit_concept_id": 9201,
                "visit_start_datetime": stamp("01 00:10:00"),
                "visit_end_datetime": stamp(stay.discharged),
                "discharged_to_concept_id": {"home": HOME, "died": DIED}.get(stay.destination),
            }
            for number, stay in numbered
        ],
        visit_detail=[
            {
                "visit_detail_id": number if is_icu else -number,
                "visit_occurrence_id": number,
                "visit_detail_concept_id": 32037 if is_icu else 9201,
                "visit_detail_start_datetime": start,
                "visit_detail_end_datetime": end,
            }
            for number, stay in numbered
            for is_icu, start, end in _moves(stay)
        ],
        death=[
            {"person_id": number, "death_datetime": stamp(stay.death)}
            for number, stay in numbered
            if stay.death
        ],
        measurement=[
            {
                "person_id": number,
                "measurement_concept_id": CREATININE if code == "crea" else HEART_RATE,
                "unit_concept_id": MG_PER_DL if code == "crea" else None,
                "measurement_datetime": time,
                "value_as_number": value,
            }
            for number, code, time, value in _values(stays)
        ],
    )
    return {"format": "omop", "path": name}


def write_clif(home, name, stays):
    numbered, values = list(enumerate(stays, 1)), list(_values(stays))
    write_raw(
        home / name,
        "clif",
        patient=[{"patient_id": n, "death_dttm": stamp(stay.death)} for n, stay in numbered],
        hospitalization=[
            {
                "patient_id": number,
                "hospitalization_id": number,
                "age_at_admission": 60,
                "admission_dttm": stamp("01 00:10:00"),
                "discharge_dttm": stamp(stay.discharged),
                "discharge_category": {"home": "Home", "died": "Expired"}.get(stay.destination),
            }
            for number, stay in numbered
        ],
        adt=[
            {
                "hospitalization_id": number,
                "location_category": "icu" if is_icu else "ward",
                "in_dttm": start,
                "out_dttm": end,
            }
            for number, stay in numbered
            for is_icu, start, end in _moves(stay)
        ],
        labs=[
            {
                "hospitalization_id": number,
                "lab_category": "creatinine",
                "reference_unit": "mg/dL",
                "lab_collect_dttm": time,
                "lab_value_numeric": value,
            }
            for number, code, time, value in values
            if code == "crea"
        ],
        vitals=[
            {
                "hospitalization_id": number,
                "vital_category": "heart_rate",
                "recorded_dttm": time,
                "vital_value": value,
            }
            for number, code, time, value in values
            if code == "pulse"
        ],
    )
    return {"format": "clif", "path": name}


def write_local(home, name, stays):
    """In UTC, as the other two are."""

    def utc(time):
        return f"{time}Z" if time else ""

    rows = [
        [str(number)]
        + [utc(stamp(time)) for time in (stay.start, stay.left, stay.discharged, stay.death)]
        + [str(stay.dies == "unit"), str(stay.dies is not None)]
        for number, stay in enumerate(stays, 1)
    ]
    labs = [[str(n), code, utc(time), str(value)] for n, code, time, value in _values(stays)]
    files = {
        "stays.csv": ["id,start,left,discharged,death,in_unit,in_hospital", *map(",".join, rows)],
        "labs.csv": ["id,code,time,value", *map(",".join, labs)],
    }
    return write_extract(home, name, MAPPING, {file: "\n".join(files[file]) for file in files})


WRITERS = {"omop": write_omop, "clif": write_clif, "local": write_local}
