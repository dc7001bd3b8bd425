"""What hospitals write, and what it means."""

import duckdb
import pytest
from jinja2 import Environment

from models_py.base.project import PROJECT_ROOT
from models_py.sources.local.words import categories_of, meaning_of

UNKNOWN, NOT_UNDERSTOOD = True, False  # with no category, whether the word is known
# With the published values of MIMIC, eICU and CLIF.
MEANINGS = {
    "sex": {
        "female": "F; Woman; \uff26",
        "male": "M; man",
        UNKNOWN: "Unknown; Other; non-binary",
        NOT_UNDERSTOOD: "w; 1; not male",
    },
    "ethnicity": {
        "white": "Non-Hispanic White; White, not Hispanic or Latino; Caucasian; WHITE - RUSSIAN; "
        "White (not of Hispanic origin); White Non-Hispanic/Latino; White South African; "
        "White, Hispanic origin unknown; NonHispanic White; PORTUGUESE",
        "black": "Non-Hispanic Black; black_or_african_american; BLACK/CARIBBEAN ISLAND; African",
        "hispanic": "HISPANIC/LATINO - CUBAN; White Hispanic; Latina; Hispanic, non-white; "
        "SOUTH AMERICAN; Hispanic - race unknown",
        "asian": "ASIAN - ASIAN INDIAN; non_hispanic_asian; Asian, not specified; Chinese",
        "other": "South African; Non-Hispanic Other; american_indian_or_alaska_native; "
        "MULTI RACE ETHNICITY; Mixed White and Asian; NATIVE HAWAIIAN OR OTHER PACIFIC ISLANDER",
        UNKNOWN: "Not Hispanic or Latino; Non-Hispanic; Non-white; Hispanic: no; Other/Unknown; "
        "PATIENT DECLINED TO ANSWER; UNABLE TO OBTAIN; Prefer not to say; Not stated; "
        "Not Black or African American; Non-Hispanic or unknown",
    },
    "language": {
        "english": "ENGL; en-US; English",
        "other": "Non-English; not English; Other than English; SPAN; Does not speak English",
        UNKNOWN: "?; unknown_or_na",
    },
    "admission_type": {
        "emergency": "EW EMER.; URGENT; non-elective; Unplanned; not planned; EU OBSERVATION; "
        "Unscheduled surgical; Same day emergency care",
        "elective": "Planned; non-urgent; Non-emergency; SURGICAL SAME DAY ADMISSION; "
        "Elective (not urgent)",
        NOT_UNDERSTOOD: "Medical; selective",
    },
    "unit_type": {
        "medical": "MICU; MICU2; medical_icu; Medical (nonsurgical); Medical, non-cardiac",
        "surgical": "TSICU; Non-cardiac surgical; Intermediate surgical; PACU",
        "mixed": "Med-Surg ICU; MICU/SICU; Surgical/Medical; general_icu; medical and surgical",
        "cardiac": "CCU-CTICU; CSRU; cvicu_icu; mixed_cardiothoracic_icu; Cardiac Surgery",
        "neurological": "Neuro Stepdown; neurosurgical_icu; mixed_neuro_icu",
        "neonatal": "NICU; NWARD",
        "other": "nonsurgical; non-surgical; biomedical; burn_icu; HDU; Intensive Care Unit (ICU)",
        UNKNOWN: "Unknown",
    },
    "arrival_mode": {
        "ambulance": "EMS; HELICOPTER; Non-emergency ambulance",
        "walk_in": "WALK IN; Ambulatory; self-presented",
        "other": "No ambulance; Did not arrive by ambulance; non-ambulatory; Private car",
    },
    "admitted_from": {
        "emergency": "ED; EMERGENCY ROOM ADMIT",
        "theatre": "OR; Recovery Room; PROCEDURE SITE",
        "icu": "Other ICU; MICU; ICU to SDU",
        "step_down": "Step-Down Unit (SDU); HDU; Neuro Intermediate",
        "ward": "Acute Care/Floor",
        "other_hospital": "TRANSFER FROM HOSP/EXTRAM; TRANSFER FROM HOSPITAL",
        "other": "pre-hospital; Hospice; INTERNAL TRANSFER TO OR FROM PSYCH; Direct Admit; "
        "TRANSFER FROM SKILLED NUR; Non-emergency transport; Post-ICU clinic",
        UNKNOWN: "** INFO NOT AVAILABLE **; INFORMATION NOT AVAILABLE",
    },
    "discharged_to": {
        "home": "Discharged; Discharged home; HOME HEALTH CARE; Home with nursing care; "
        "Home or Self Care; Home without services; Discharged from hospital; "
        "Not admitted - discharged home",
        "ward": "Admitted; Admitted to hospital; Inpatient; Hospitalized; OR; Discharged to ward; "
        "Telemetry; Acute Care/Floor; Non-ICU ward; Hospital ward; Nursing unit",
        "step_down": "HDU; SDU; Neuro stepdown; ICU step-down; Intermediate care",
        "icu": "MICU; CCU; Admitted to intensive care; Other ICU (CABG); \uff29\uff23\uff35",
        "other_hospital": "Admitted to another hospital; ICU at other hospital; Transferred; "
        "acute_care_hospital; DISCH-TRAN TO PSYCH HOSP; DISC-TRAN CANCER/CHLDRN H; "
        "DISC-TRAN TO FEDERAL HC; Short-Term General Hospital for Inpatient Care",
        "care_facility": "Nursing home; Care home; Inpatient rehab; skilled_nursing_facility; ICF; "
        "Intermediate care facility; LONG TERM CARE HOSPITAL; SNF-MEDICAID ONLY CERTIF; "
        "Discharged to nursing home; assisted_living",
        "hospice": "Home hospice; HOSPICE-MEDICAL FACILITY; Inpatient hospice",
        "died": "Dead on arrival; Deceased; DEAD/EXPIRED; Died in ICU",
        "other": "Not admitted; LWBS; AMA; LEFT AGAINST MEDICAL ADVI; LEFT WITHOUT BEING SEEN; "
        "ELOPED; Other External; Homeless; jail; Home against medical advice; against advice",
        UNKNOWN: "Still a patient; still_admitted; Missing; Not recorded; Not discharged",
        NOT_UNDERSTOOD: "4; Station 3; not admitted to ICU; not dead; pre-hospital; Not home; "
        "Admission avoided; Observation; ICU to home; Discharged from ward",
    },
}


@pytest.mark.parametrize("attribute", MEANINGS)
def test_words_keep_their_meaning(attribute):
    meant = {name: name for name in categories_of(attribute)}
    meant |= {
        word: name for name, words in MEANINGS[attribute].items() for word in words.split("; ")
    }
    db = duckdb.connect()
    query = f"select word, {meaning_of(db, attribute, 'word')} from unnest(?) as given (word)"
    found = {
        word: meaning and (meaning["category"] or meaning["is_known"])
        for word, meaning in db.execute(query, [list(meant)]).fetchall()
    }
    assert {word: meaning or NOT_UNDERSTOOD for word, meaning in found.items()} == meant


LOCAL = "BOTH EYES; EYE_BOTH; BOTHEYES; RT EAR; OPTH; TOPL; Topical (Top); TDERMAL; INH/NEB; IRRIG"
LOCAL += "; IC Dwell; Antibiotic lock; BOTH NOSTR; Vagl; Apply externally; TP; intranasal"
SYSTEMIC = "IV; PO/NG; IV stopcock; IV (laptop pump); IV per cirrhosis protocol; subdermal; "
SYSTEMIC += "IV round the clock; IV inhouse; optional IV; external jugular; NG via left nare"


def test_routes_match_whole_words():
    macros = Environment().from_string((PROJECT_ROOT / "macros/sources/routes.sql").read_text())
    query = f"from unnest(?) as given (route) where {macros.module.is_local_route('route')}"
    found = duckdb.execute(query, [f"{LOCAL}; {SYSTEMIC}".split("; ")]).fetchall()
    assert [route for (route,) in found] == LOCAL.split("; ")
