"""MIMIC-III 1.4, laid out as the full database is. Half of the patients are in each system."""

from pathlib import Path

import numpy as np
import pandas as pd

from models_py.synth.course import Course
from models_py.synth.formats.files import write_csv_gz
from models_py.synth.formats.mimic import carevue, hospital, metavision
from models_py.synth.formats.mimic.clock import on_calendar
from models_py.synth.formats.mimic.headers import MIMIC_III_HEADERS
from models_py.synth.formats.mimic.items import CAREVUE, LABORATORY, METAVISION
from models_py.synth.formats.rows import every, number_text, of_concept

SPECIMEN = {"itemid": 50800, "label": "SPECIMEN TYPE", "fluid": "BLOOD", "category": "BLOOD GAS"}
# MIMIC-III has no mixed and no step-down units.
CARE_UNITS = {"medical": "MICU", "surgical": "SICU", "cardiac": "CCU", "mixed": "MICU"}
WARD_IDS = {"MICU": 52, "SICU": 57, "CCU": 7}


def write(course: Course, folder: Path) -> None:
    course = on_calendar(course)
    stays = course.stays.assign(
        careunit=course.stays["unit_type"].map(CARE_UNITS),
        dbsource=np.where(course.stays["subject_id"] % 2 == 0, "carevue", "metavision"),
    )
    older = _only(course, stays[stays["dbsource"] == "carevue"])
    newer = _only(course, stays[stays["dbsource"] == "metavision"])
    tables = {
        "PATIENTS": _patients(stays),
        "ADMISSIONS": _admissions(stays),
        "ICUSTAYS": _icustays(stays),
        "TRANSFERS": _transfers(stays),
        "D_ITEMS": _items(),
        "D_LABITEMS": pd.concat([LABORATORY, pd.DataFrame([SPECIMEN])]),
        "CHARTEVENTS": pd.concat([carevue.chartevents(older), _flagged_chartevents(newer)]),
        "LABEVENTS": hospital.labevents(course, 50800, arterial="ART", venous="VEN"),
        "INPUTEVENTS_CV": carevue.inputevents(older),
        "INPUTEVENTS_MV": _with_rewritten_orders(metavision.inputevents(newer)),
        "OUTPUTEVENTS": pd.concat([carevue.outputevents(older), metavision.outputevents(newer)]),
        "PROCEDUREEVENTS_MV": _with_rewritten_orders(
            metavision.procedureevents(newer).assign(ordercategorydescription="Task")
        ),
        "PRESCRIPTIONS": _prescriptions(course),
        "MICROBIOLOGYEVENTS": hospital.microbiologyevents(course),
        "DIAGNOSES_ICD": hospital.diagnoses(stays).rename(columns={"icd9": "icd9_code"}),
    }
    for name, rows in tables.items():
        columns = MIMIC_III_HEADERS[name].split()
        write_csv_gz(
            folder / f"{name}.csv.gz",
            columns,
            rows.rename(columns={"stay_id": "icustay_id"}),
            numbered=True,
            header=",".join(f'"{column.upper()}"' for column in columns),
        )


def _only(course: Course, stays: pd.DataFrame) -> Course:
    measured, treated = course.measurements, course.treatments
    return Course(
        stays,
        measured[measured["stay_id"].isin(stays["stay_id"])],
        treated[treated["stay_id"].isin(stays["stay_id"])],
    )


def _patients(stays: pd.DataFrame) -> pd.DataFrame:
    """Anyone over 89 is born 300 years before their first admission."""
    rows = hospital.patients(stays)
    birth_year = rows["admittime"].dt.year - rows["age"].mask(rows["age"] > 89, 300)
    return rows.assign(
        dob=[f"{year}-01-15 00:00:00" for year in birth_year],
        dod_ssn=rows["dod"],
        expire_flag=rows["dod"].notna().astype(int),
    )


def _admissions(stays: pd.DataFrame) -> pd.DataFrame:
    rows = hospital.admissions(stays)
    elective = rows["admission_type"] == "elective"
    return rows.assign(
        admission_type=rows["admission_type"].str.upper(),
        admission_location=np.where(elective, "PHYS REFERRAL/NORMAL DELI", "EMERGENCY ROOM ADMIT"),
        discharge_location=np.where(rows["died_in_hospital"], "DEAD/EXPIRED", "HOME"),
        language="ENGL",
        diagnosis=rows["diagnosis"].str.upper().str.replace("_", " "),
        has_chartevents_data=1,
    )


def _icustays(stays: pd.DataFrame) -> pd.DataFrame:
    unit, ward = stays["careunit"], stays["careunit"].map(WARD_IDS)
    return stays.assign(
        first_careunit=unit, last_careunit=unit, first_wardid=ward, last_wardid=ward
    )


def _transfers(stays: pd.DataFrame) -> pd.DataFrame:
    rows = hospital.transfers(stays)
    return rows.assign(
        prev_careunit=rows.groupby("hadm_id")["careunit"].shift(),
        curr_careunit=rows["careunit"],
        curr_wardid=rows["careunit"].map(WARD_IDS).astype("Int64"),
        los=(pd.to_timedelta(rows["outtime"] - rows["intime"]).dt.total_seconds() / 3600).round(2),
    )


def _items() -> pd.DataFrame:
    renamed = {"inputevents": "inputevents_mv", "procedureevents": "procedureevents_mv"}
    return pd.concat(
        [
            CAREVUE.assign(dbsource="carevue", unitname=None),
            METAVISION.assign(
                dbsource="metavision", linksto=METAVISION["linksto"].replace(renamed)
            ),
        ]
    )


def _flagged_chartevents(course: Course) -> pd.DataFrame:
    """Only MetaVision sets `error`. The withdrawn values are plausible: only the flag tells."""
    rows = metavision.chartevents(course)
    rows = rows.assign(
        valueuom=rows["valueuom"].str.replace("°", "?"),
        warning=rows["warning"].astype("Int64"),
        error=pd.Series(0, index=rows.index, dtype="Int64"),
    )
    rates = of_concept(rows, "respiratory_rate")
    wrong = rates[every(200, rates)]
    slip = wrong["valuenum"] + 10
    withdrawn = wrong.assign(error=wrong["error"] + 1, valuenum=slip, value=number_text(slip))
    return pd.concat([rows, withdrawn])


def _with_rewritten_orders(orders: pd.DataFrame) -> pd.DataFrame:
    """Corrected orders stay in the table, some ending before they start, not all with a reason."""
    orders = orders.assign(
        cancelreason=0,
        statusdescription=orders["statusdescription"].replace("ChangeDose/Rate", "Changed"),
    )
    drafts = orders[every(25, orders)]
    backwards = every(2, drafts)
    hour = pd.Timedelta(hours=1)
    rewritten = drafts.assign(
        statusdescription="Rewritten",
        cancelreason=2 * backwards,
        orderid=drafts["orderid"] + len(orders),
        endtime=(drafts["endtime"] + hour).mask(backwards, drafts["starttime"] - hour),
    )
    return pd.concat([orders, rewritten])


def _prescriptions(course: Course) -> pd.DataFrame:
    rows = hospital.prescriptions(course)
    return rows.assign(
        startdate=rows["starttime"].dt.normalize(), enddate=rows["stoptime"].dt.normalize()
    )
