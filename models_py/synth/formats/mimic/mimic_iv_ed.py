"""MIMIC-IV-ED 2.2, beside the table of MIMIC-IV that holds the ages."""

from pathlib import Path

import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.synth.course import Course, minutes
from models_py.synth.formats.files import write_csv_gz
from models_py.synth.formats.rows import (
    at_moments_of,
    every,
    fahrenheit,
    number_text,
    of_concept,
    with_times,
)

SHIFT = pd.DateOffset(years=140)
VITALS = {
    "temperature": "temperature",
    "heart_rate": "heartrate",
    "respiratory_rate": "resprate",
    "spo2": "o2sat",
    "sbp": "sbp",
    "dbp": "dbp",
}
DISPOSITIONS = {
    "ward": "ADMITTED",
    "home": "HOME",
    "other_hospital": "TRANSFER",
    "other": "LEFT WITHOUT BEING SEEN",
    "died": "EXPIRED",
}
HEADERS = {
    "ed/edstays": "subject_id hadm_id stay_id intime outtime gender race arrival_transport "
    "disposition",
    "ed/triage": "subject_id stay_id temperature heartrate resprate o2sat sbp dbp pain acuity "
    "chiefcomplaint",
    "ed/vitalsign": "subject_id stay_id charttime temperature heartrate resprate o2sat sbp dbp "
    "rhythm pain",
    "ed/pyxis": "subject_id stay_id charttime med_rn name gsn_rn gsn",
    "hosp/patients": "subject_id gender anchor_age anchor_year anchor_year_group dod",
}


def write(course: Course, folder: Path) -> None:
    if "arrival_mode" not in course.stays:
        raise WardhouseError("mimic_iv_ed holds emergency visits: use simulate_visits().")
    visits = course.stays.assign(
        subject_id=course.stays["patient_id"],
        admitted_at=course.stays["admitted_at"] + SHIFT,
        gender=course.stays["sex"].str[0].str.upper(),
    )
    charts = _charts(course.measurements, visits)
    tables = {
        "ed/edstays": _edstays(visits),
        "ed/triage": charts[charts["minute"] == 0],
        "ed/vitalsign": charts[charts["minute"] > 0],
        "ed/pyxis": _pyxis(course.treatments, visits),
        "hosp/patients": _patients(visits.drop_duplicates("patient_id")),
    }
    for name, rows in tables.items():
        write_csv_gz(folder / f"{name}.csv.gz", HEADERS[name].split(), rows, numbered=False)


def _edstays(visits: pd.DataFrame) -> pd.DataFrame:
    # Some who go home after observation have a hospital admission's id too.
    has_admission = (visits["discharged_to"] == "ward") | every(12, visits)
    return visits.assign(
        hadm_id=(visits["stay_id"] - 10_000_000).astype("Int64").where(has_admission),
        intime=visits["admitted_at"],
        outtime=visits["admitted_at"] + minutes(visits["los_minutes"]),
        race=visits["ethnicity"].str.upper(),
        arrival_transport=visits["arrival_mode"].str.upper().str.replace("_", " "),
        disposition=visits["discharged_to"].map(DISPOSITIONS),
    )


def _patients(first_visits: pd.DataFrame) -> pd.DataFrame:
    year = first_visits["admission_year"]
    return first_visits.assign(
        anchor_age=first_visits["age"].mask(first_visits["age"] > 89, 91),
        anchor_year=first_visits["admitted_at"].dt.year,
        anchor_year_group=(year - 1).astype(str) + " - " + (year + 1).astype(str),
    )


def _charts(measurements: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    wide = measurements.pivot(index=["stay_id", "minute"], columns="concept", values="value")
    rows = with_times(wide.reset_index().rename(columns=VITALS), visits, charttime="minute")
    pain = number_text(rows["pain_score"])
    return rows.assign(
        subject_id=rows["patient_id"],
        temperature=fahrenheit(rows["temperature"]).mask(every(40, rows), rows["temperature"]),
        pain=pain.mask(every(25, rows), pain + "/10"),
        acuity=rows["triage_level"],
    )


def _pyxis(treatments: pd.DataFrame, visits: pd.DataFrame) -> pd.DataFrame:
    treatments = treatments.rename(columns={"start_minute": "minute"})
    doses = of_concept(treatments, "drug_dispensed")
    is_antibiotic = at_moments_of(doses, of_concept(treatments, "antibiotic"))
    doses = doses.assign(name="Ketorolac 15mg/1mL 1mL VIAL", gsn_rn=1)
    # The cabinet cuts long names short.
    doses.loc[is_antibiotic & ~doses.duplicated(["stay_id", "minute"]), "name"] = (
        "Vancomyci 1000mg/200mL 200mL BAG"
    )
    rows = pd.concat(
        [
            doses,
            doses[every(5, doses)].assign(gsn_rn=2),
            doses[every(20, doses)].assign(name="Erythromycin 0.5% Ophth Oint"),
        ]
    )
    rows = with_times(rows, visits, charttime="minute")
    return rows.assign(subject_id=rows["patient_id"])
