"""The hospital-wide tables, as far as MIMIC-III and MIMIC-IV agree on them."""

import numpy as np
import pandas as pd

from models_py.synth.course import Course
from models_py.synth.formats.diagnoses import DIAGNOSES
from models_py.synth.formats.mimic.clock import at
from models_py.synth.formats.mimic.items import LABORATORY, with_item_ids
from models_py.synth.formats.rows import every, number_text, of_concept

SENTINEL = 999999.0
ETHNICITIES = {
    "white": "WHITE",
    "black": "BLACK/AFRICAN AMERICAN",
    "hispanic": "HISPANIC OR LATINO",
    "asian": "ASIAN",
    "other": "OTHER",
}


def patients(stays: pd.DataFrame) -> pd.DataFrame:
    """Each patient's first stay, with the date of a death in hospital."""
    died_at = stays.groupby("subject_id")["deathtime"].transform("max")
    rows = stays.assign(gender=stays["sex"].str[0].str.upper(), dod_hosp=died_at.dt.normalize())
    return rows.drop_duplicates("subject_id")


def admissions(stays: pd.DataFrame) -> pd.DataFrame:
    rows = stays.drop_duplicates("hadm_id")
    return rows.assign(
        ethnicity=rows["ethnicity"].map(ETHNICITIES),
        insurance=np.where(rows["age"] >= 65, "Medicare", "Medicaid"),
        hospital_expire_flag=rows["died_in_hospital"].astype(int),
    )


def transfers(stays: pd.DataFrame) -> pd.DataFrame:
    """Every unit stay, the time on the ward after it, and the discharge."""
    next_intime = stays.groupby("hadm_id")["intime"].shift(-1)
    outside = stays.drop(columns=["stay_id", "careunit"])
    ward = outside.assign(
        eventtype="transfer",
        intime=stays["outtime"],
        outtime=next_intime.fillna(stays["dischtime"]),
    )
    discharge = outside.drop(columns="outtime").assign(
        eventtype="discharge", intime=stays["dischtime"]
    )
    unit = stays.assign(
        eventtype=np.where(stays["arrived_by"] == "admission", "admit", "transfer"),
        stay_id=stays["stay_id"].astype("Int64"),
    )
    moves = [unit, ward[stays["discharged_to"] == "ward"], discharge[next_intime.isna()]]
    return pd.concat(moves).sort_values(["subject_id", "intime"], ignore_index=True)


def diagnoses(stays: pd.DataFrame) -> pd.DataFrame:
    rows = stays.drop_duplicates("hadm_id").merge(DIAGNOSES, on="diagnosis")
    return rows.assign(
        seq_num=1,
        icd9=rows["icd9"].str.replace(".", ""),
        icd10=rows["icd10"].str.replace(".", ""),
    )


def labevents(course: Course, specimen_item: int, arterial: str, venous: str) -> pd.DataFrame:
    """Results, with the row that says which blood a gas was run on."""
    measured = course.measurements
    results = with_item_ids(measured.assign(item=measured["concept"]), LABORATORY)
    routine = of_concept(results, "glucose", "sodium", "platelets")
    sentinels = routine[every(300, routine)]
    results = pd.concat([results, sentinels.assign(value=SENTINEL, minute=sentinels["minute"] - 5)])
    results = results.assign(valuenum=results["value"], value=number_text(results["value"]))

    arterial_draws = of_concept(measured, "pao2")[["stay_id", "minute"]].assign(value=arterial)
    gases = of_concept(measured, "po2").drop(columns="value").merge(arterial_draws, how="left")
    specimens = gases.assign(itemid=specimen_item, value=gases["value"].fillna(venous))

    rows = pd.concat([results, specimens], ignore_index=True)
    return rows.assign(
        charttime=at(rows, "minute"),
        storetime=at(rows, "known_minute"),
        specimen_id=rows.groupby(["stay_id", "minute"]).ngroup() + 1,
        # Blood drawn in the emergency department belongs to no admission.
        hadm_id=rows["hadm_id"]
        .astype("Int64")
        .mask(rows["minute"] < rows["hospital_admission_minute"]),
    )


def microbiologyevents(course: Course) -> pd.DataFrame:
    """Blood cultures. One that grows has a row for each antibiotic tried on it."""
    cultures = of_concept(course.measurements, "culture")
    taken = at(cultures, "minute")
    reported = taken + pd.Timedelta(days=2)
    cultures = cultures.assign(
        micro_specimen_id=range(1, len(cultures) + 1),
        charttime=taken,
        chartdate=taken.dt.normalize(),
        storetime=reported,
        storedate=reported.dt.normalize(),
        spec_itemid=70012,
        spec_type_desc="BLOOD CULTURE",
        test_seq=1,
        test_itemid=90201,
        test_name="Blood Culture, Routine",
    )
    sensitivities = pd.DataFrame(
        {
            "org_itemid": 80155,
            "org_name": "STAPHYLOCOCCUS, COAGULASE NEGATIVE",
            "isolate_num": 1,
            "ab_itemid": [90015, 90012],
            "ab_name": ["VANCOMYCIN", "GENTAMICIN"],
            "interpretation": "S",
        }
    ).convert_dtypes()
    grows = every(12, cultures)
    return pd.concat([cultures[~grows], cultures[grows].merge(sensitivities, how="cross")])


def prescriptions(course: Course) -> pd.DataFrame:
    """Antibiotic courses, and ulcer prophylaxis for the ventilated."""
    treated = course.treatments
    antibiotics = of_concept(treated, "antibiotic").assign(
        drug="CefePIME", dose_val_rx=2, dose_unit_rx="g", doses_per_24_hrs=2
    )
    antacids = of_concept(treated, "invasive_ventilation").assign(
        drug="Pantoprazole", dose_val_rx=40, dose_unit_rx="mg", doses_per_24_hrs=1
    )
    rows = pd.concat([antibiotics, antacids], ignore_index=True)
    return rows.assign(
        pharmacy_id=rows.index + 1,
        starttime=at(rows, "start_minute"),
        stoptime=at(rows, "end_minute"),
        drug_type="MAIN",
        route="IV",
    )
