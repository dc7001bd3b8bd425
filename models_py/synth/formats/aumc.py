"""AmsterdamUMCdb 1.0.2, in Windows-1252."""

from pathlib import Path

import numpy as np
import pandas as pd

from models_py.synth.course import Course
from models_py.synth.formats.rows import (
    KPA_PER_MMHG,
    every,
    is_arterial,
    is_verbal_with_tube,
    of_concept,
    ticks,
)

HEADERS = {
    "admissions": """patientid admissionid admissioncount location urgency origin admittedat
        admissionyeargroup dischargedat lengthofstay destination gender agegroup dateofdeath
        weightgroup weightsource heightgroup heightsource specialty""",
    "numericitems": """admissionid itemid item tag value unitid unit comment measuredat registeredat
        registeredby updatedat updatedby islabresult fluidout""",
    "listitems": """admissionid itemid item valueid value measuredat registeredat registeredby
        updatedat updatedby islabresult""",
    "freetextitems": """admissionid itemid item value comment measuredat registeredat registeredby
        updatedat updatedby islabresult""",
    "drugitems": """admissionid orderid ordercategoryid ordercategory itemid item isadditive
        isconditional rate rateunit rateunitid ratetimeunitid doserateperkg dose doseunit
        doserateunit doseunitid doserateunitid administered administeredunit administeredunitid
        action start stop duration solutionitemid solutionitem solutionadministered
        solutionadministeredunit fluidin iscontinuous""",
    "processitems": "admissionid itemid item start stop duration",
    "procedureorderitems": """admissionid orderid ordercategoryid ordercategoryname itemid item
        registeredat registeredby""",
}
# concept -> item id, and how many of its unit make one of the concept's
NUMBERS = {
    "heart_rate": (6640, 1), "respiratory_rate": (8874, 1), "spo2": (6709, 1), "sbp": (6641, 1),
    "dbp": (6643, 1), "map": (6642, 1), "temperature": (13952, 1), "fio2": (12279, 1),
    "urine": (8794, 1), "sodium": (9924, 1), "potassium": (9927, 1), "chloride": (9930, 1),
    "bicarbonate": (9992, 1), "anion_gap": (9559, 1), "bun": (9943, 0.357),
    "creatinine": (9941, 88.4), "glucose": (9947, 0.0555), "calcium": (9933, 0.2495),
    "magnesium": (9952, 0.4114), "phosphate": (9935, 0.3229), "hemoglobin": (9960, 0.6206),
    "hematocrit": (11423, 0.01), "platelets": (9964, 1), "wbc": (9965, 1), "albumin": (9937, 10),
    "bilirubin": (9945, 17.1), "inr": (11894, 1), "ph": (12310, 1), "po2": (9996, 1),
    "pco2": (9990, 1), "lactate": (10053, 1),
}  # fmt: skip
# concept -> item id, and the text of each value
LISTS = {
    "gcs_eye": (6732, {
        1: "Geen reactie", 2: "Reactie op pijnprikkel", 3: "Reactie op verbale prikkel",
        4: "Spontane reactie",
    }),
    "gcs_motor": (6734, {
        1: "Geen reactie", 2: "Strekken", 3: "Decortatie reflex (abnormaal buigen)",
        4: "Spastische reactie (terugtrekken)", 5: "Localiseert pijn",
        6: "Volgt verbale commando's op",
    }),
    "gcs_verbal": (6735, {
        1: "Geen reactie (geen zichtbare poging tot praten)", 2: "Onbegrijpelijke geluiden",
        3: "Onduidelijke woorden (pogingen tot communicatie, maar onduidelijk)",
        4: "Verwarde conversatie", 5: "Helder en adequaat (communicatie mogelijk)",
    }),
    "code_status": (10673, {0: "I", 2: "II", 3: "III"}),
}  # fmt: skip
# grade of oxygen support -> item id and text
OXYGEN = {
    0: (8189, "B.Lucht"), 1: (8189, "O2-bril"), 2: (8189, "Non-Rebreathing masker"),
    3: (12290, "PS/CPAP in NIV"), 4: (12290, "PC "),
}  # fmt: skip
PROCESSES = {"invasive_ventilation": 9328, "dialysis": 12465}
PO2_IN_KPA, SKIN_TEMPERATURE, SPECIMEN, BLOOD_CULTURE, SCREENING = 21214, 13063, 11646, 9189, 9204
MILLISECONDS_PER_MINUTE = 60_000


def write(course: Course, folder: Path) -> None:
    stays = _admissions(course.stays)
    processes = of_concept(course.treatments, *PROCESSES)
    cultures = of_concept(course.measurements, "culture").assign(itemid=BLOOD_CULTURE)
    events = {
        "numericitems": _numeric_items(course),
        "listitems": _list_items(course),
        "freetextitems": _specimens(course),
        "drugitems": _drug_items(course),
        "processitems": processes.assign(itemid=processes["concept"].map(PROCESSES)),
        "procedureorderitems": pd.concat(
            [cultures, stays[["stay_id"]].assign(minute=0, itemid=SCREENING)]
        ),
    }
    tables = {"admissions": stays} | {name: _timed(rows, stays) for name, rows in events.items()}
    for name, rows in tables.items():
        rows.assign(admissionid=rows["stay_id"]).reindex(columns=HEADERS[name].split()).to_csv(
            folder / f"{name}.csv", index=False, encoding="cp1252"
        )


def _timed(rows: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    """Every time counts from the patient's first admission, not from this one."""
    rows = rows.merge(stays[["stay_id", "admittedat"]], on="stay_id")
    sources = {
        "measuredat": "minute",
        "registeredat": "minute",
        "start": "start_minute",
        "stop": "end_minute",
    }
    for column, minute in sources.items():
        if minute in rows:
            rows[column] = rows["admittedat"] + rows[minute].astype(int) * MILLISECONDS_PER_MINUTE
    return rows


def _decade(values: pd.Series, lowest: int, highest: int) -> pd.Series:
    return (values // 10 * 10).clip(lowest, highest).astype(int)


def _band(values: pd.Series, lowest: int, highest: int, first: str) -> pd.Series:
    names = {start: f"{start}-{start + 9}" for start in range(lowest, highest, 10)}
    return _decade(values, lowest, highest).map(names | {lowest: first, highest: f"{highest}+"})


def _admissions(stays: pd.DataFrame) -> pd.DataFrame:
    first_admitted = stays.groupby("patient_id")["admitted_at"].transform("min")
    admitted = (stays["admitted_at"] - first_admitted) // pd.Timedelta(milliseconds=1)
    return stays.assign(
        patientid=stays["patient_id"],
        admissioncount=stays.groupby("patient_id").cumcount() + 1,
        location=np.where(stays["is_step_down"], "MC", "IC"),
        urgency=(stays["admission_type"] != "elective").astype(int),
        admittedat=admitted,
        admissionyeargroup=np.where(stays["admission_year"] < 2010, "2003-2009", "2010-2016"),
        dischargedat=admitted + stays["los_minutes"].astype(int) * MILLISECONDS_PER_MINUTE,
        lengthofstay=stays["los_minutes"] // 60,
        destination=stays["discharged_to"].map(
            {"died": "Overleden", "icu": "8", "step_down": "16", "ward": "41"}
        ),
        dateofdeath=admitted + stays["any_death_minute"] * MILLISECONDS_PER_MINUTE,
        gender=stays["sex"].map({"female": "Vrouw", "male": "Man"}),
        agegroup=_band(stays["age"], 30, 80, "18-39"),
        weightgroup=_band(stays["weight"], 50, 110, "59-"),
        heightgroup=_band(stays["height"], 150, 190, "159-"),
    )


def _numeric_items(course: Course) -> pd.DataFrame:
    entries = []
    for concept, (itemid, factor) in NUMBERS.items():
        rows = of_concept(course.measurements, concept).assign(itemid=itemid, tag="NUL")
        rows["value"] *= factor
        if concept == "po2":
            in_kpa = every(4, rows)
            rows.loc[in_kpa, "itemid"] = PO2_IN_KPA
            rows.loc[in_kpa, "value"] *= KPA_PER_MMHG
        elif concept == "urine":
            rows.loc[every(10, rows) & (rows["value"] > 250), "value"] *= 10
        elif concept == "temperature":
            entries.append(rows.assign(itemid=SKIN_TEMPERATURE, value=rows["value"] - 5))
        entries.append(rows)
    return pd.concat(entries).round({"value": 4})


def _list_items(course: Course) -> pd.DataFrame:
    entries = []
    for concept, (itemid, texts) in LISTS.items():
        rows = of_concept(course.measurements, concept)
        has_tube = is_verbal_with_tube(rows, course.measurements)
        text = rows["value"].map(texts).mask(has_tube, "Geïntubeerd")
        entries.append(rows.assign(itemid=itemid, value=text))
    support = of_concept(course.measurements, "oxygen_support")
    for grade, (itemid, device) in OXYGEN.items():
        entries.append(support[support["value"] == grade].assign(itemid=itemid, value=device))
    return pd.concat(entries)


def _specimens(course: Course) -> pd.DataFrame:
    gases = of_concept(course.measurements, "po2")
    arterial = is_arterial(gases, course.measurements)
    spelling = np.where(every(2, gases), "ART.", "Art.")
    return gases.assign(itemid=SPECIMEN, value=np.where(arterial, spelling, "Ven."))


def _drug_items(course: Course) -> pd.DataFrame:
    weights = course.stays[["stay_id"]].assign(weight=_decade(course.stays["weight"], 50, 110) + 5)
    pumps = of_concept(course.treatments, "norepinephrine").merge(weights, on="stay_id")
    per_kg = every(3, pumps)
    mg_per_hour = pumps["value"] * pumps["weight"] * 60 / 1000
    pumps = pumps.assign(
        itemid=7229,
        ordercategoryid=65,
        rate=(mg_per_hour / 0.2).round(2),
        doserateperkg=per_kg.astype(int),
        dose=pumps["value"].where(per_kg, mg_per_hour.round(6)),
        doseunit=np.where(per_kg, "µg", "mg"),
        doserateunit=np.where(per_kg, "min", "uur"),
    )
    open_lines = pumps[every(9, pumps)].assign(
        rate=0.1, doserateperkg=0, dose=0.02, doseunit="mg", doserateunit="uur"
    )
    doses = ticks(of_concept(course.treatments, "antibiotic"), 12 * 60)
    vancomycin = doses.assign(
        start_minute=doses["minute"], end_minute=doses["minute"] + 1, itemid=7064,
        ordercategoryid=15, dose=1.0, doseunit="g", administered=1.0, administeredunit="g",
    )  # fmt: skip
    by_mouth = course.stays.loc[every(20, course.stays), ["stay_id"]].assign(
        start_minute=30, end_minute=31, itemid=7064, ordercategoryid=21
    )
    bags = of_concept(course.treatments, "red_cell_transfusion")
    red_cells = bags.assign(itemid=8429, ordercategoryid=61, fluidin=bags["value"])
    rows = pd.concat([pumps, open_lines, vancomycin, by_mouth, red_cells], ignore_index=True)
    return rows.drop(columns="minute").assign(orderid=rows.index + 1, isadditive=0)
