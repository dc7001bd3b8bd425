from tests.warehouse.diagnosis_traps import EICU_DIAGNOSES
from tests.warehouse.traps import DOSES, EPISODES, Trap


def eicu_stay(number):
    return {
        "patient": {
            "patientunitstayid": number,
            "patienthealthsystemstayid": number,
            "uniquepid": f"002-{number}",
            "hospitalid": 1,
            "age": "60",
            "hospitaladmitoffset": -100,
            "unitdischargeoffset": 3000,
            "unitdischargestatus": "Alive",
        }
    }


def lab(name, minute, value, entered, unit="mg/dL", **more):
    return {
        "labname": name,
        "labresultoffset": minute,
        "labresultrevisedoffset": entered,
        "labresult": value,
        "labresulttext": value,
        "labmeasurenamesystem": "mg/dL",
        "labmeasurenameinterface": unit,
        **more,
    }


def pump(name, minute, rate, **more):
    return {"drugname": name, "infusionoffset": minute, "drugrate": rate, **more}


def nurse(label, name, value):
    return {
        "nursingchartoffset": 5,
        "nursingchartcelltypevallabel": label,
        "nursingchartcelltypevalname": name,
        "nursingchartvalue": value,
    }


def order(name, start, **more):
    return {
        "drugname": name,
        "drugorderoffset": start,
        "drugstartoffset": start,
        "drugstopoffset": start + 60,
        **more,
    }


def plan(minute, group, value):
    return {"cplitemoffset": minute, "cplgroup": group, "cplitemvalue": value}


def history(minute, path):
    return {
        "pasthistoryoffset": minute,
        "pasthistoryenteredoffset": minute + 15,
        "pasthistorypath": f"notes/Progress Notes/Past History/{path}",
    }


def charted(minute, label, value):
    return {"respchartoffset": minute, "respchartvaluelabel": label, "respchartvalue": value}


VENTILATED = "Ventilated - with daily extubation evaluation"
SPONTANEOUS, NO_TUBE = "Spontaneous - adequate", "Not intubated/normal airway"
OUTPUT = "flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|"
REVISED = {"lab": [lab("creatinine", 600, 9.0, 650), lab("creatinine", 600, 1.0, 2000)]}
EXPOSURE = "select norepinephrine_hours_24h from features.mortality_24h"
HEART_RATE = {"vitalperiodic": [{"observationoffset": 5, "heartrate": 80}]}
CHAIN = {"patienthealthsystemstayid": 900, "uniquepid": "002-900"}
PLACE = "select stay_number, episode_id = stay_id, is_step_down, discharged_to from core.stays"

EICU = [
    Trap(
        "the oldest are kept",
        stay={"age": "> 89"},
        query="select age from core.stays",
        expected=[(90,)],
    ),
    Trap(
        "no age is not an age",
        stay={"age": None},
        query="select age from core.stays",
        expected=[(None,)],
    ),
    Trap(
        "no status is not survival",
        stay={"unitdischargestatus": None},
        query="select label from cohorts.mortality_24h",
    ),
    Trap(
        "a lab can precede the hospital admission",
        {"lab": [lab("creatinine", -300, 1.1, -250)]},
        expected=[("creatinine", -300, 1.1)],
    ),
    Trap(
        "hindsight has the corrected result",
        REVISED,
        query="select creatinine from derived.hourly where hour = 10",
        expected=[(1.0,)],
    ),
    Trap(
        "a prediction has the result known then",
        REVISED,
        query="select creatinine_last_24h, creatinine_min_24h from features.mortality_24h",
        expected=[(9.0, 9.0)],
    ),
    Trap(
        "the hospital's unit wins unless eICU converted the result",
        {
            "lab": [
                lab("magnesium", 1, 2, 1, "meq/L"),
                lab("magnesium", 2, 2, 2, "mg/dl (calc)"),
                lab("ionized calcium", 3, 4.008, 3, "mmol/L", labresulttext="1.0"),
                lab("CRP", 4, 130, 4, "mg/L", labresulttext="13"),
                lab("Base Deficit", 5, 4, 5, "mmol/L"),
            ]
        },
        query="select concept, minute, round(value, 1) from core.measurements",
        expected=[
            ("base_excess", 5, -4),
            ("crp", 4, 13),
            ("ionized_calcium", 3, 1),
            ("magnesium", 1, 2.4),
            ("magnesium", 2, 2),
        ],
    ),
    # The higher stay id comes first in time.
    Trap(
        "a true readmission starts an episode",
        stay={**CHAIN, "hospitaladmitoffset": -9000},
        query=PLACE,
        expected=[(3, True, False, None)],
    ),
    Trap(
        "a step-down move continues one",
        stay={**CHAIN, "hospitaladmitoffset": -3100, "unitstaytype": "stepdown/other"},
        query=PLACE,
        expected=[(2, False, True, None)],
    ),
    Trap(
        "the first stay is the nearest to admission",
        stay=CHAIN,
        query=PLACE,
        expected=[(1, True, False, "step_down")],
    ),
    Trap(
        "the unit is in the drug's name",
        {
            "infusiondrug": [
                pump("Norepinephrine (mcg/min)", 0, 8, patientweight=80),
                pump("Norepinephrine (ml/hr)", 0, 30),
                pump(
                    "Norepinephrine (ml/hr)",
                    60,
                    60,
                    drugamount=4,
                    volumeoffluid=250,
                    patientweight=80,
                ),
                pump("Norepinephrine (ml/hr)", 120, 30),
                pump("Norepinephrine ()", 180, 5),
                pump("Norepinephrine (mcg/min)", 240, 0),
            ]
        },
        query=DOSES,
        expected=[
            ("norepinephrine", 0, 60, 0.1),
            ("norepinephrine", 60, 120, 0.2),
            ("norepinephrine", 120, 180, None),
            ("norepinephrine", 180, 240, None),
        ],
    ),
    Trap("untreated where infusions are reported", HEART_RATE, query=EXPOSURE, expected=[(0,)]),
    Trap(
        "unknown where they are not",
        {**HEART_RATE, "medication": [order("Levophed", 10)]},
        stay={"hospitalid": 2},
        query=EXPOSURE,
        expected=[(None,)],
    ),
    Trap(
        "urine is the cell's volume",
        {
            "intakeoutput": [
                {"intakeoutputoffset": 60, "cellpath": OUTPUT + label, "cellvaluenumeric": volume}
                for label, volume in [("Urine", 120), ("Urine Count", 2), ("Stool", 50)]
            ]
        },
        expected=[("urine", 60, 120)],
    ),
    Trap(
        "cancelled orders go and nameless ones are found",
        {
            "medication": [
                order("VANCOMYCIN", 0, drugordercancelled="Yes"),
                order(None, 100, drughiclseqno=37410),
            ]
        },
        query="select concept, value, is_order from core.treatments",
        expected=[("norepinephrine", None, True)],
    ),
    Trap(
        "height and weight that were swapped",
        stay={"admissionheight": 70, "admissionweight": 175},
        expected=[("height", 0, 175), ("weight", 0, 70)],
    ),
    Trap(
        "monitor, cuff and nurse keep their provenance",
        {
            "vitalperiodic": [{"observationoffset": 5, "sao2": 95, "temperature": 98.6}],
            "vitalaperiodic": [{"observationoffset": 5, "noninvasivemean": 70, "cardiacoutput": 0}],
            "nursecharting": [nurse("Heart Rate", "Heart Rate", "88")],
            "respiratorycharting": [
                {"respchartoffset": 5, "respchartvaluelabel": "FiO2", "respchartvalue": "45%"}
            ],
        },
        query="select concept, source_table, round(value, 3) from core.measurements",
        expected=[
            ("fio2", "respiratorycharting", 45),
            ("heart_rate", "nursecharting", 88),
            ("map", "vitalaperiodic", 70),
            ("spo2", "vitalperiodic", 95),
            ("temperature", "vitalperiodic", 37),
        ],
    ),
    Trap(
        "a stay that ends before it starts is dropped",
        stay={"unitdischargeoffset": -5},
        query="select stay_id from core.stays",
    ),
    *EICU_DIAGNOSES,
    Trap(
        "a plan holds until the next of its group, or discharge",
        {
            "careplangeneral": [
                plan(0, "Ventilation", VENTILATED),
                plan(1500, "Ventilation", SPONTANEOUS),
                plan(2000, "Ventilation", "Non-invasive ventilation"),
                plan(2100, "Airway", NO_TUBE),
            ]
        },
        query=EPISODES,
        expected=[(0, 1500, "invasive"), (2000, 3000, "noninvasive")],
    ),
    Trap(
        "extubation ends a plan, and settings copied forward do not undo it",
        {
            "careplangeneral": [
                plan(0, "Ventilation", VENTILATED),
                plan(0, "Airway", "Intubated/oral ETT"),
                plan(1000, "Airway", NO_TUBE),
            ],
            "respiratorycharting": [charted(at, "Tidal Volume (set)", 450) for at in (1030, 2500)],
        },
        query=EPISODES,
        expected=[(0, 1000, "invasive")],
    ),
    Trap(
        "a cannula at the bedside ends a plan that was never updated",
        {
            "careplangeneral": [plan(-100, "Ventilation", VENTILATED)],
            "nursecharting": [nurse("O2 Admin Device", "O2 Admin Device", "nasal cannula")],
        },
        query=EPISODES,
        expected=[(-100, 5, "invasive")],
    ),
    Trap(
        "a tracheostomy is ventilation unless the patient breathes unaided",
        {
            "careplangeneral": [
                plan(0, "Airway", "Intubated/trach-acute"),
                plan(900, "Ventilation", SPONTANEOUS),
                plan(1200, "Airway", "Intubated/trach-chronic"),
            ]
        },
        query=EPISODES,
        expected=[(0, 900, "invasive")],
    ),
    Trap(
        "a set tidal volume under a plan for a mask is not invasive",
        {
            "careplangeneral": [plan(0, "Ventilation", "Non-invasive ventilation")],
            "respiratorycharting": [charted(1000, "Tidal Volume (set)", 450)],
        },
        query=EPISODES,
        expected=[(0, 3000, "noninvasive")],
    ),
    Trap(
        "a dose per kg is multiplied by the row's weight, or else the admission's",
        {
            "infusiondrug": [
                pump("Heparin (units/kg/hr)", 0, 12, patientweight=100),
                pump("Fentanyl (mcg/kg/hr)", 0, 1.5),
                pump("Fentanyl (mcg/kg/hr)", 60, 25),
                pump("Dexmedetomidine (mcg/kg/hr)", 0, 0.7),
            ]
        },
        stay={"admissionweight": 80, "admissionheight": 180},
        query=DOSES,
        expected=[
            ("dexmedetomidine", 0, 240, 0.7),
            ("fentanyl", 0, 60, 120),
            ("fentanyl", 60, 300, None),
            ("heparin", 0, 240, 1200),
        ],
    ),
    Trap(
        "but not by a weight that cannot be right",
        {"infusiondrug": [pump("Heparin (units/kg/hr)", 0, 12)]},
        stay={"admissionweight": 8, "admissionheight": 180},
        query=DOSES,
        expected=[("heparin", 0, 240, None)],
    ),
    Trap(
        "a removed tube ends a plan that was never updated",
        {
            "careplangeneral": [
                {"cplitemoffset": 60, "cplgroup": "Ventilation"}
                | {"cplitemvalue": "Ventilated - with daily extubation evaluation"}
            ],
            "treatment": [
                {
                    "treatmentoffset": 600,
                    "treatmentstring": "pulmonary|radiologic procedures / bronchoscopy"
                    "|endotracheal tube removal",
                }
            ],
        },
        query=EPISODES,
        expected=[(60, 600, "invasive")],
    ),
    Trap(
        "history counts from its entry, and only severe illness",
        {
            "pasthistory": [
                history(10, "Past History Obtain Options/Performed"),
                history(20, "Renal  (R)/Renal Failure/renal failure - hemodialysis"),
                history(30, "Renal  (R)/Renal Failure/renal failure- not currently dialyzed"),
                history(40, "Cardiovascular (R)/Congestive Heart Failure/CHF - class IV"),
                history(50, "Cardiovascular (R)/Congestive Heart Failure/CHF - class III"),
                history(60, "Infectious Disease (R)/HIV (only)/HIV positive"),
                history(70, "Hematology/Oncology (R)/Cancer/Metastases/nodes"),
            ]
        },
        query="select concept, minute, known_minute, value from core.measurements",
        expected=[
            ("chronic_dialysis", 20, 35, 1),
            ("severe_chronic_illness", 10, 25, 0),
            ("severe_chronic_illness", 20, 35, 1),
            ("severe_chronic_illness", 40, 55, 1),
        ],
    ),
    Trap(
        "APACHE's conditions are facts of the admission",
        {"apachepredvar": [{"cirrhosis": 1, "electivesurgery": 0}]},
        expected=[("elective_surgery", 0, 0), ("severe_chronic_illness", 0, 1)],
    ),
    Trap(
        "APACHE's predictions date from the end of the first day, and -1 is none",
        {
            "apachepatientresult": [
                {"apacheversion": "IV", "predictedhospitalmortality": 0.25},
                {
                    "apacheversion": "IVa",
                    "predictedhospitalmortality": 0.125,
                    "predictedicumortality": -1,
                },
            ]
        },
        expected=[("apache_iv", 1439, 0.25), ("apache_iva", 1439, 0.125)],
    ),
    # A hospital reports infusions only if a fifth of its stays have one.
    *(
        Trap(
            f"an ordinary pump, {number}",
            {"infusiondrug": [pump("Propofol (mcg/kg/min)", 0, 20)]},
            query=DOSES,
            expected=[("propofol", 0, 240, 20)],
        )
        for number in range(4)
    ),
]
