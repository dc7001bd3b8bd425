"""The OMOP mapping and the units against the dictionaries of conversions and of laboratories."""

from collections import defaultdict
from datetime import timedelta

import pandas as pd
import pytest

from models_py.warehouse.store import Store
from tests.support import demo_rows, rows, shared, write_sites
from tests.warehouse.omop_traps import measured, omop_stay
from tests.warehouse.seeds.test_seeds import codes, concepts, conversion, convert, seed
from tests.warehouse.traps import Trap, at, write_traps

NO_UNIT = "-1"
# The Data Quality Dashboard approves what sites send. The source's spelling must decide these.
NOT_CONVERTED = {
    # Another quantity.
    ("mchc", "8564"),  # pg
    ("mch", "9655"),  # ug
    ("lymphocytes", "8848"),  # 10^3/uL
    ("uric_acid", "8923"),  # IU/L
    # A thousand or a million times off any result, so a slip.
    ("potassium", "8736"),  # nmol/L
    ("cholesterol", "8736"),
    ("hdl", "8736"),
    ("tsh", "8750"),  # uU/L
    ("tsh", "44777583"),  # uIU/L
    ("tsh", "9550"),  # mIU/mL
    ("tsh", "8923"),  # IU/L
    # A share or a percentage.
    ("hematocrit", NO_UNIT),
    # No public table that was read defines these ids.
    ("weight", "9346"),
    ("tsh", "8719"),
    ("alt", "32995"),
    ("alp", "32995"),
}
# The concepts that need a specimen, which an OMOP result does not name.
ARTERIAL = {"pao2", "paco2", "sao2"}


def table(path):
    return pd.read_csv(
        shared(f"data/{path}"), dtype=str, keep_default_na=False, encoding_errors="replace"
    )


def rules_by_code(source_format):
    found = defaultdict(list)
    for row in codes(source_format):
        if source_format != "omop" or row["source_table"] == "measurement":
            found[row["code"].lower()].append(row)
    return dict(found)


OMOP = rules_by_code("omop")
UNITS = {
    row["concept_id"]: row["meaning"] for row in seed("omop_concepts") if row["domain"] == "unit"
}


def omop_rules(concept_id, source_value=""):
    found = OMOP.get(f"{concept_id}|{source_value}".lower()) or OMOP.get(concept_id, [])
    return [row for row in found if row["concept"]]


def differences(source_format, items):
    """The items whose concepts differ from the native format's. Each is (code, id, value)."""
    native, ours = rules_by_code(source_format), defaultdict(set)
    for code, concept_id, source_value in items:
        if code in native:
            ours[code] |= {row["concept"] for row in omop_rules(concept_id, source_value)}
    return {
        code
        for code, found in ours.items()
        if found - ARTERIAL != {row["concept"] for row in native[code]} - ARTERIAL - {""}
    }


def test_approved_units_convert():
    approved = table("dictionaries/omop-plausible-units/OMOP_CDMv5.4_Concept_Level.csv")
    units = [
        (rule["concept"], unit_id, rule["unit"] if unit_id == NO_UNIT else UNITS.get(unit_id))
        for row in approved.itertuples()
        for rule in omop_rules(row.conceptId)
        for unit_id in row.plausibleUnitConceptIds.split(",")
    ]
    assert len(units) > 250
    refused = {
        (name, unit_id) for name, unit_id, unit in units if not (unit and conversion(name, unit))
    }
    assert refused == NOT_CONVERTED


@pytest.mark.parametrize(
    ("unit_id", "cells_per_litre"),
    [
        ("8785", 1e6),  # per cubic millimeter
        ("9436", 1e6),  # thousand per milliliter
        ("8961", 1e9),  # thousand per cubic millimeter
        ("8816", 1e9),  # million per milliliter
        ("44777588", 1e9),  # billion cells per liter
        ("32706", 1e10),  # ten thousand per microliter
    ],
)
def test_units_of_cell_counts_follow_their_names(unit_id, cells_per_litre):
    assert convert("platelets", 150e9 / cells_per_litre, UNITS[unit_id]) == pytest.approx(150)


def test_mimic_items_mean_what_they_do_natively():
    files = ["meas_chartevents_main_mod", "meas_lab_loinc_mod", "outputevents"]
    items = [
        (row.concept_code, row.target_concept_id, row.concept_code)
        for name in files
        for row in table(f"dictionaries/omop-mimic-mapping/gcpt_{name}.csv").itertuples()
    ]
    words = {"223753", "223758", "223849", "226732"}
    set_and_measured_volume = {"224684", "224685"}
    urine_with_irrigant = {"227489"}
    assert differences("mimic_iv", items) == words | set_and_measured_volume | urine_with_irrigant


def test_mimic_charted_copies_and_alarms_are_left_out():
    native = rules_by_code("mimic_iv")
    charted = table("dictionaries/omop-mimic-mapping/gcpt_meas_chartevents_main_mod.csv")
    for row in charted.itertuples():
        found = {rule["concept"] for rule in omop_rules(row.target_concept_id, row.concept_code)}
        assert not (found and "alarm" in row.concept_name.lower()), row
        if row.concept_code not in native:
            categories = {concepts()[name]["category"] for name in found - ARTERIAL}
            assert categories <= {"vital", "neuro", "respiratory"}, row


@pytest.fixture(scope="module")
def amsterdam():
    items = table("aumc/dictionary_omop.csv.gz")
    tables = ["AUMC Numeric", "AUMC Laboratory", "AUMC List", "AUMC Procedure Order"]
    return items[(items.domain_id == "Measurement") & items.source_vocabulary_id.isin(tables)]


def test_amsterdam_items_mean_what_they_do_natively(amsterdam):
    items = amsterdam[["source_code", "concept_id", "source_code_description"]]
    words = {"6685", "9534", "12290", "12376", "15172"}
    fraction_or_percentage = {"11690", "11692", "11812"}
    estimated_urine = {"8800"}
    found = differences("aumc", items.itertuples(index=False))
    assert found == words | fraction_or_percentage | estimated_urine


def test_amsterdam_builds_and_keeps_its_values(amsterdam, shared_home):
    """Each mapped item, with the unit id that AMSTEL gives it and the source's spelling."""
    source = table("aumc/dictionary_legacy.csv.gz").query("table == 'numericitems'")
    items = amsterdam.merge(source, left_on="source_code", right_on="itemid")
    targets = table("aumc/amstel_source_to_concept_map.csv.gz")
    unit_ids = targets.set_index(
        ["source_vocabulary_id", "source_code"]
    ).target_concept_id.to_dict()
    native, written, expected = rules_by_code("aumc"), [], {}
    for minute, item in enumerate(items.itertuples()):
        rules = omop_rules(item.concept_id, item.item)
        # Too few rows to fail a build.
        if not rules or int(item.count) < 20:
            continue
        name = rules[0]["concept"]
        value = float(concepts()[name]["typical_high"])
        unit_id = unit_ids.get(("AUMC Numeric Unit", item.itemid)) or unit_ids.get(
            ("AUMC Unit", item.unitid.removesuffix(".0"))
        )
        # The value is written in the unit that the native format knows the item to have.
        stated = [row["unit"] for row in native.get(item.itemid, [])]
        stated += [UNITS.get(unit_id), item.unit, rules[0]["unit"]]
        factors = [conversion(name, unit) for unit in stated if unit and conversion(name, unit)]
        assert factors, item.item
        factor = factors[0]
        raw = value * float(factor["divide"] or 1) / float(factor["multiply"] or 1)
        row = measured(item.concept_id, raw - float(factor["add"] or 0), unit_id, item.unit)
        written += [
            row
            | {
                "measurement_source_value": item.item,
                "measurement_datetime": at(minute) + timedelta(seconds=second),
            }
            for second in range(20)
        ]
        expected[minute, name] = value

    def prepare(home):
        write_sites(home, {"amsterdam": {"format": "omop", "path": "cdm"}})
        write_traps(home / "cdm", "omop", [Trap("", {"measurement": written})], omop_stay)

    home = shared_home("amstel", prepare, "--select", "+measurements", "+failing_codes")
    store = Store(home)
    assert not rows(store, "from quality.failing_codes")
    kept = rows(store, "select minute, concept, value from core.measurements")
    found = {(minute, name): value for minute, name, value in kept if (minute, name) in expected}
    assert len(expected) > 200
    assert found == pytest.approx(expected, rel=0.01)


def test_mimic_laboratory_units_convert():
    native = rules_by_code("mimic_iv")
    items = table("dictionaries/mimic-iv-lab-units/d_labitems_to_loinc.csv")
    for code, units in zip(items.iloc[:, 0], items.valueuom, strict=True):
        for rule in native.get(code, []):
            for unit in units.split("|"):
                assert not (unit and rule["concept"]) or conversion(rule["concept"], unit), rule


def test_eicu_laboratory_units_convert():
    native = rules_by_code("eicu")
    refused = {
        (rule["concept"], row["labmeasurenameinterface"])
        for row in demo_rows("eicu", "lab")
        for rule in native.get(row["labname"].lower(), [])
        if rule["source_table"] == "lab" and rule["concept"] and row["labmeasurenameinterface"]
        if not conversion(rule["concept"], row["labmeasurenameinterface"])
    }
    cut_short = {("wbc", "10"), ("rbc", "10"), ("platelets", "10")}
    assert refused - cut_short <= {("rbc", "%"), ("fio2", "lpm"), ("basophils", "ug/L")}
