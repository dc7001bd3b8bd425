"""The seeds agree with each other, with the databases' dictionaries and with definitions."""

import itertools
import math
import re
from collections import Counter
from functools import cache
from pathlib import Path

import duckdb
import pytest

from models_py.base.seeds import seed
from models_py.sources.units import spelling
from tests.support import demo_rows, shared

ROOT = Path(__file__).resolve().parents[3]
FORMATS = sorted(
    path.name.removesuffix("_codes.csv") for path in (ROOT / "seeds/mappings").glob("*_codes.csv")
)

Row = dict[str, str]


def codes(source_format: str) -> list[Row]:
    return seed(f"mappings/{source_format}_codes")


@cache
def concepts() -> dict[str, Row]:
    return {row["concept"]: row for row in seed("concepts")}


def repeated(values) -> list:
    return [value for value, count in Counter(values).items() if count > 1]


def conversion(concept: str, unit: str, raw: float | None = None) -> Row | None:
    """The unit row that applies: a repair, else the concept's own row, else the general one."""
    rows = [row for row in seed("units") if row["to_unit"] == concepts()[concept]["unit"]]
    repairs = [
        row
        for row in rows
        if row["concept"] == concept
        and row["only_from"]
        and raw is not None
        and float(row["only_from"]) <= raw <= float(row["only_to"])
    ]
    spelled = [row for row in rows if spelling(unit) in row["spellings"].split("|")]
    own = [row for row in spelled if row["concept"] == concept]
    general = [row for row in spelled if not row["concept"]]
    return next(iter(repairs + own + general), None)


def apply(row: Row, raw: float) -> float:
    return (raw + float(row["add"] or 0)) * float(row["multiply"] or 1) / float(row["divide"] or 1)


def convert(concept: str, raw: float, unit: str, weight: float = 80) -> float | None:
    row = conversion(concept, unit, raw)
    # A repair applies only under a unit that is understood.
    if row is None or conversion(concept, unit, math.inf) is None:
        return None
    return apply(row, raw) / (weight if row["per_kg"] == "true" else 1)


def mapped(source_format: str, table: str, code: str) -> set[str]:
    """The concepts of a code: its exact rows, plus its patterns unless one of them vetoes."""
    rows = [row for row in codes(source_format) if row["source_table"] == table]
    exact = {row["concept"] for row in rows if row["code"].lower() == code.lower()}
    patterns = [
        row
        for row in rows
        if row["code"].startswith("~") and re.search(row["code"][1:], code, re.IGNORECASE)
    ]
    matched = {row["concept"] for row in patterns if row["code"] != r"~\w" or len(patterns) == 1}
    return (exact | (set() if "" in matched else matched)) - {""}


def test_concepts_are_unique_and_well_formed():
    rows = seed("concepts")
    assert len(rows) >= 135
    assert not repeated(row["concept"] for row in rows)
    assert not repeated(row["ricu_name"] for row in rows if row["ricu_name"])
    scales = {
        "measurement": {"level", "amount", "grade", "flag"},
        "treatment": {"rate", "amount", "flag"},
    }
    for row in rows:
        assert re.fullmatch(r"[a-z][a-z0-9_]*", row["concept"]), row
        assert row["scale"] in scales[row["kind"]], row
        assert row["description"] and row["category"] and row["unit"].isascii(), row


def test_typical_range_lies_within_the_possible_one():
    for row in seed("concepts"):
        low, high = float(row["min_value"]), float(row["max_value"])
        assert low < high, row
        if row["scale"] in {"flag", "grade"}:
            assert not row["typical_low"] and not row["typical_high"], row
        else:
            assert low <= float(row["typical_low"]) < float(row["typical_high"]) <= high, row


@pytest.mark.parametrize(
    ("concept", "value"),
    [("temperature", 24), ("po2", 25), ("hemoglobin", 2.5), ("ph", 6.6), ("creatinine", 25)],
)
def test_bounds_keep_the_sickest(concept, value):
    row = concepts()[concept]
    assert float(row["min_value"]) <= value <= float(row["max_value"])


def test_loinc_check_digits():
    for row in seed("concepts"):
        if row["loinc"]:
            digits = [int(digit) for digit in reversed(row["loinc"].replace("-", ""))]
            total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
            assert total % 10 == 0, row


def test_every_concept_accepts_its_own_unit_unchanged():
    for name, concept in concepts().items():
        row = conversion(name, concept["unit"])
        assert row is not None and apply(row, 7) == 7 and row["per_kg"] != "true", name


def test_spellings_are_normalised_and_unambiguous():
    keys = []
    for row in seed("units"):
        if row["concept"]:
            assert concepts()[row["concept"]]["unit"] == row["to_unit"], row
        assert bool(row["spellings"]) != bool(row["only_from"]), row
        listed = row["spellings"].split("|")
        assert row["spellings"] == row["spellings"].lower().replace(" ", ""), row
        assert {spelling(each) for each in listed} <= set(listed), row
        if row["spellings"]:
            keys += [(row["to_unit"], row["concept"], s) for s in row["spellings"].split("|")]
    assert not repeated(keys)


def test_repairs_do_not_overlap():
    ranges = sorted(
        (row["concept"], float(row["only_from"]), float(row["only_to"]))
        for row in seed("units")
        if row["only_from"]
    )
    assert all(concept and low < high for concept, low, high in ranges)
    for (concept, _, high), (following, low, _) in itertools.pairwise(ranges):
        assert concept != following or high < low, concept


@pytest.mark.parametrize(
    ("concept", "raw", "unit", "expected"),
    [
        ("creatinine", 442, "µmol/L", 5.0),
        ("bilirubin", 34.2, "umol/L", 2.0),
        ("fio2", 0.21, "%", 21),
        ("fio2", 1, "%", 100),
        ("fio2", 100, "fraction", 100),
        ("platelets", 150, "G/l", 150),
    ],
)
def test_thresholds_convert_exactly(concept, raw, unit, expected):
    assert convert(concept, raw, unit) == expected


@pytest.mark.parametrize(
    ("concept", "raw", "unit", "expected"),
    [
        ("temperature", 98.6, "degF", 37),
        ("temperature", 98.6, "degC", 37),
        ("temperature", 37, "degF", 37),
        ("pao2", 101.325, "kPa", 760),
        ("height", 100, "Inch", 254),
        ("weight", 100, "lb", 45.359237),
        ("hematocrit", 0.3, "L/L", 30),
        ("hemoglobin", 120, "g/L", 12),
        ("crp", 5, "mg/dL", 50),
        ("troponin_t", 14, "ng/L", 0.014),
        ("tidal_volume", 0.5, "mL", 500),
        # One millimole weighs the molar mass in mg, and a litre holds ten decilitres.
        ("glucose", 10, "mmol/L", 180.156),
        ("bun", 10, "mmol/L", 2 * 14.007),
        ("bun", 60.06, "mg/dL urea", 2 * 14.007),
        ("calcium", 10, "mmol/L", 40.078),
        ("magnesium", 20, "mEq/L", 24.305),
        ("phosphate", 10, "mmol/L", 30.974),
        ("lactate", 90.08, "mg/dL", 10),
        ("ionized_calcium", 4.0078, "mg/dL", 1),
        ("ionized_calcium", 1.1, "mg/dL", 1.1),
        ("norepinephrine", 8, "mcg/min", 0.1),
        ("norepinephrine", 0.48, "mg/hr", 0.1),
        ("propofol", 3, "mg/kg/hour", 50),
        ("vasopressin", 2.4, "units/hour", 0.04),
        ("weight", 1600, "oz", 45.359237),
        ("weight", 1600, "[oz_av]", 45.359237),
        ("height", 70, "[in_us]", 177.8),
        ("height", 6, "[ft_i]", 182.88),
        ("free_t4", 12, "pg/mL", 1.2),
        ("tsh", 2, "m[IU]/L", 2),
        ("heart_rate", 80, "{beats}/min", 80),
        ("rbc", 450, "10*4/uL", 4.5),
        ("rbc", 4_500_000, "/mm3", 4.5),
        ("platelets", 15, "\xd710⁴/μL", 150),
        ("wbc", 7000, "{cells}/uL", 7),
        # One fibrinogen molecule of 340 kDa yields a D-dimer of about half that mass.
        ("d_dimer", 250, "ng/mL DDU", 500),
        ("d_dimer", 0.25, "mg{DDU}/L", 500),
        ("d_dimer", 500, "ng{FEU}/mL", 500),
        ("insulin", 4, "IE", 4),
        ("heparin", 10, "IE/min", 600),
        ("vasopressin", 0.03, "IE/min", 0.03),
        ("heparin", 0.001, "MU/h", 1000),
    ],
)
def test_conversions_follow_definitions(concept, raw, unit, expected):
    assert convert(concept, raw, unit) == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(
    ("concept", "unit"),
    [
        ("norepinephrine", "mg/kg/min"),
        ("norepinephrine", "ml/hr"),
        ("vasopressin", "ml/hr"),
        ("lymphocytes", "K/uL"),
        ("phosphate", "mEq/L"),
        ("rdw", "fL"),
        ("weight", "fl oz"),
        ("platelets", "10"),
        # Nearly always a micro sign that was lost.
        ("platelets", "10^3/mL"),
    ],
)
def test_units_without_a_safe_conversion_are_refused(concept, unit):
    assert convert(concept, 5, unit) is None


THOUSANDS = ["x10(3)/mcL", "10E3/mcL", "x10 3/uL", "10(3)mcL", "10*3/mm3", "\xd710³/µL", "X10E9/L"]
THOUSANDS += ["thou/cumm", "TH/uL", "k/mm\xa0cu", "K/mm³"]
MILLIONS = ["x10(6)/mcL", "10E6/mcL", "MIL/CMM", "mill/cumm", "x10 12/L", "10**6/mm^3"]


@pytest.mark.parametrize(
    ("concept", "unit"),
    [("wbc", unit) for unit in THOUSANDS] + [("rbc", unit) for unit in MILLIONS],
)
def test_cell_counts_as_laboratories_spell_them(concept, unit):
    assert convert(concept, 5, unit) == 5
    assert convert("wbc" if concept == "rbc" else "rbc", 5, unit) != 5


def test_an_ordinal_sign_is_read_as_degrees():
    assert convert("temperature", 37, "ºC") == 37


def test_value_set_texts_are_normalised_and_unique():
    rows = seed("value_sets")
    assert all(row["text"] and row["text"] == row["text"].strip().lower() for row in rows)
    assert not repeated((row["value_set"], row["text"]) for row in rows)


@pytest.mark.parametrize("source_format", FORMATS)
def test_mappings_resolve(source_format):
    rows = codes(source_format)
    keys = [(row["source_table"], row["code"].lower(), row["concept"]) for row in rows]
    assert not repeated(keys)
    left_out = {key[:2] for key in keys if not key[2]}
    assert not left_out & {key[:2] for key in keys if key[2]}
    for row in rows:
        assert row["source_table"].islower() and row["code"] and row["label"], row
        assert row["only_if"] in {"", "arterial"}, row
        if not row["concept"]:
            assert row["note"], row
            continue
        concept = concepts()[row["concept"]]
        if row["unit"]:
            assert conversion(row["concept"], row["unit"]) is not None, row
        if concept["scale"] in {"flag", "grade"}:
            assert row["value_set"], row
        if row["value_set"]:
            values = [
                float(member["value"])
                for member in seed("value_sets")
                if member["value_set"] == row["value_set"]
            ]
            assert values, row
            assert float(concept["min_value"]) <= min(values), row
            assert max(values) <= float(concept["max_value"]), row


@pytest.mark.parametrize("source_format", FORMATS)
def test_patterns_compile_in_duckdb_and_need_some_text(source_format):
    with duckdb.connect() as connection:
        for row in codes(source_format):
            if row["code"].startswith("~"):
                found = connection.execute("select regexp_matches('', ?, 'i')", [row["code"][1:]])
                assert found.fetchone() == (False,), row


@pytest.mark.parametrize("source_format", ["mimic_iv", "mimic_iii"])
def test_labels_and_tables_equal_the_dictionaries(source_format):
    items = {}
    for dictionary in ("d_items", "d_labitems"):
        items |= {item["itemid"]: item for item in demo_rows(source_format, dictionary)}
    for row in codes(source_format):
        if row["code"].isdigit():
            item = items[row["code"]]
            assert row["label"] == item["label"], row
            assert row["source_table"] == item.get("linksto", "labevents"), row
            assert item.get("fluid", "blood").lower() == "blood", row


# What ricu computes from other concepts, or reads from the stay. Its o2sat pools spo2 and sao2.
RICU_NOT_MEASURED = re.compile(
    r"sofa.*|.*_dur|.*60|vent_.*|los_.*|adm|age|sex|death|stay_end_hour|bmi|avpu|gcs|o2sat|pafi"
    r"|safi|mews|news|qsofa|sirs|sep3|susp_inf|supp_o2|urine24|vaso_ind|norepi_equiv"
)


@pytest.mark.parametrize("source_format", ["mimic_iv", "mimic_iii", "eicu"])
def test_everything_ricu_measures_is_mapped(source_format):
    files = str(shared("reference/ricu") / f"{source_format}_*.parquet")
    with duckdb.connect() as connection:
        query = "select distinct concept from read_parquet(?, union_by_name = true)"
        theirs = {name for (name,) in connection.execute(query, [files]).fetchall()}
    ours = {
        concepts()[row["concept"]]["ricu_name"] for row in codes(source_format) if row["concept"]
    }
    assert {name for name in theirs if not RICU_NOT_MEASURED.fullmatch(name)} <= ours


@pytest.mark.parametrize(
    ("source_format", "table"),
    [("mimic_iv", "prescriptions"), ("mimic_iii", "prescriptions"), ("eicu", "medication")],
)
@pytest.mark.parametrize(
    ("drug", "expected"),
    [
        ("Piperacillin-Tazobactam", {"antibiotic"}),
        ("CefTRIAXone", {"antibiotic"}),
        ("Sulfameth/Trimethoprim DS", {"antibiotic"}),
        ("MetRONIDAZOLE (FLagyl)", {"antibiotic"}),
        ("Vancomycin", {"antibiotic"}),
        ("Fluconazole", {"antifungal"}),
        ("Hydrocortisone Na Succ.", {"corticosteroid"}),
        ("Vancomycin Oral Liquid", set()),
        ("Vancomycin Antibiotic Lock", set()),
        ("Meropenem Desensitization", set()),
        ("Erythromycin 0.5% Ophth Oint", set()),
        ("Hydrocortisone Cream 2.5%", set()),
        ("Neomycin-Polymyxin-Bacitracin", set()),
        ("Rifaximin", set()),
        ("Acyclovir", set()),
        ("Penicillamine", set()),
        ("Mitomycin", set()),
        ("Silver Sulfadiazine", set()),
        ("Fludrocortisone Acetate", set()),
    ],
)
def test_drug_names(source_format, table, drug, expected):
    code = f"{drug}|" if source_format == "eicu" else drug
    assert mapped(source_format, table, code) == expected


OUTPUT = "flowsheet|Flowsheet Cell Labels|I&O|Output (ml)|"
VENTILATION = "pulmonary|ventilation and oxygenation|mechanical ventilation"


@pytest.mark.parametrize(
    ("source_format", "table", "code", "expected"),
    [
        ("mimic_iv", "chartevents", "226253", set()),
        ("mimic_iv", "chartevents", "224688", {"respiratory_rate_set"}),
        ("mimic_iv", "chartevents", "223900", {"gcs_verbal", "gcs_unable"}),
        ("mimic_iv", "outputevents", "227510", set()),
        ("mimic_iv", "microbiologyevents", "BLOOD CULTURE", {"culture"}),
        ("mimic_iv", "microbiologyevents", "MRSA SCREEN", {"other_specimen"}),
        ("mimic_iv", "microbiologyevents", "Blood (EBV)", {"other_specimen"}),
        ("mimic_iii", "chartevents", "677", set()),
        ("mimic_iii", "chartevents", "190", {"fio2"}),
        ("mimic_iii", "inputevents_cv", "30125", {"milrinone"}),
        ("eicu", "infusiondrug", "Norepinephrine (mcg/min)", {"norepinephrine"}),
        ("eicu", "infusiondrug", "Nor-epinephrine (ml/hr)", {"norepinephrine"}),
        ("eicu", "infusiondrug", "Epinephrine ()", {"epinephrine"}),
        ("eicu", "infusiondrug", "Epidural (ml/hr)", set()),
        ("eicu", "medication", "|2051", {"norepinephrine"}),
        ("eicu", "medication", "|12051", set()),
        ("eicu", "medication", "LIDOCAINE-EPINEPHRINE 1 %|", set()),
        ("eicu", "intakeoutput", OUTPUT + "Urine", {"urine"}),
        ("eicu", "intakeoutput", OUTPUT + "Indwelling Catheter Output", {"urine"}),
        ("eicu", "intakeoutput", OUTPUT + "Urine Count", set()),
        ("eicu", "intakeoutput", OUTPUT + "Mixed Urine/Stool Volume", set()),
        ("eicu", "treatment", VENTILATION, {"invasive_ventilation", "oxygen_support"}),
        (
            "eicu",
            "treatment",
            VENTILATION + "|non-invasive ventilation",
            {"noninvasive_ventilation", "oxygen_support"},
        ),
        ("eicu", "treatment", "renal|dialysis|C V V H", {"dialysis"}),
        ("eicu", "treatment", "renal|dialysis|arteriovenous shunt for renal dialysis", set()),
    ],
)
def test_look_alike_codes(source_format, table, code, expected):
    assert mapped(source_format, table, code) == expected
