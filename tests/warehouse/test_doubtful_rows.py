"""Repeated rows, contradicted weights, converted values and units, in one build."""

import numpy as np
import pytest

from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import rows, scalar, write_raw, write_sites
from tests.warehouse.mimic_traps import mimic_iv_stay
from tests.warehouse.omop_traps import measured, omop_stay
from tests.warehouse.traps import Trap, at, write_traps

MAPPING = """
stays:
  file: stays.csv
  stay_id: id
  age: age
  end: {value: 6000, unit: minutes}
tables:
  chart:
    file: chart*.csv
    stay_id: id
    time: {column: t, unit: minutes}
    code: code
    value: value
    unit: unit
    codes:
      urine: {concept: urine, unit: mL}
      pulse: {concept: heart_rate, unit: /min}
      weight: {concept: weight, unit: kg}
      height: {concept: height, unit: cm}
      nora: {concept: norepinephrine, unit: mcg/kg/min}
      vaso: vasopressin
      heparin: heparin
      crea: creatinine
      mg: magnesium
      temp: temperature
      tnt: troponin_t
  blood:
    file: blood.csv
    stay_id: id
    entry_id: bag
    time: {column: t, unit: minutes}
    columns:
      ml: {concept: red_cell_transfusion, unit: mL}
"""
# Height, weights ten hours apart, and the weights that stand in the end.
SIZES = {
    "a slipped decimal point": (170, [544], []),
    "and no height": (None, [544, 54.4], [54.4]),
    "too light for the height": (185, [27], []),
    "pounds among kilograms": (180, [70, 154, 71], [70, 71]),
    "pounds first": (180, [154, 70, 71], [70, 71]),
    "the height outvotes two light ones": (178, [93.6, 42.5, 42], [93.6]),
    "a very heavy patient": (193, [290, 294], [290, 294]),
    "a gain of fluid": (160, [60, 75, 85], [60, 75, 85]),
}
CHILD, REPEATS, CONVERTED, SWEEP = 100, 101, 102, 103
CONVERSIONS = [
    ("crea", 88, "umol/L", 1),
    ("crea", 88.42, "umol/L", 1),
    ("crea", 177, "umol/L", 2),
    ("crea", 100, "umol/L", 1.13),
    ("mg", 0.82, "mmol/L", 2),
    ("mg", 0.8228, "mmol/L", 2),
    ("temp", 98.6, "degF", 37),
    ("temp", 102, "degF", 38.9),
    ("tnt", 2001, "ng/L", 2.001),
]
MICROMOLES = sorted(np.random.default_rng(0).choice(np.arange(20, 480), 200, replace=False))


def chart():
    for stay, (height, weights, _) in enumerate(SIZES.values()):
        yield from [(stay, 0, "height", height, "")] if height else []
        yield from ((stay, 600 * n, "weight", weight, "") for n, weight in enumerate(weights))
        yield from ((stay, 60 * hour, "urine", 50, "") for hour in range(40))
    yield from [(CHILD, 0, "weight", 9, ""), (CHILD, 0, "height", 75, "")]
    yield from ((CONVERTED, n, *each[:3]) for n, each in enumerate(CONVERSIONS))
    yield from [(CONVERTED, 30, "weight", 80, ""), (CONVERTED, 40, "heparin", 12, "units/kg/h")]
    yield CONVERTED, 0, "vaso", 10, "milliunits/min"
    yield from ((SWEEP, n, "crea", value, "umol/L") for n, value in enumerate(MICROMOLES))
    yield from ((REPEATS, t, "urine", 25, "") for t in (60, 120, 180))
    yield from [(REPEATS, 60, "pulse", 80, ""), (REPEATS, 60, "nora", 0.1, "")]


def lines(header, cells):
    return "\n".join([header, *(",".join(map(str, row)) for row in cells)])


def infusion(order):
    pump = {"itemid": 221906, "starttime": at(0), "endtime": at(60)}
    return pump | {"rate": 0.1, "rateuom": "mcg/kg/min", "orderid": order}


def write_others(home):
    urine = {"itemid": 226559, "charttime": at(5), "value": 100}
    order = {"drug": "Vancomycin", "starttime": at(120), "stoptime": at(60), "route": "IV"}
    raw = {"outputevents": [urine, urine], "prescriptions": [order]}
    raw["inputevents"] = [infusion(1), infusion(1), infusion(2)]
    write_traps(home / "mimic", "mimic_iv", [Trap("", raw)], mimic_iv_stay)
    values = [
        measured(3014315, 0.4, 0, "L"),
        measured(3014315, 50, 0, "mL/h"),
        measured(3004249, 16, 0, "kPa"),
        measured(3027018, 80, 0, "Schläge"),
        measured(3025315, 2800, 0, "Unzen"),
    ]
    write_traps(home / "omop", "omop", [Trap("", {"measurement": values})], omop_stay)
    ounces = {"concept": "weight", "unit": "g", "force_unit": True, "multiply": 28.35}
    output = {"patientunitstayid": 1, "cellpath": "flowsheet|Flowsheet Cell Labels|I&O|Output (ml)"}
    write_raw(
        home / "eicu",
        "eicu",
        patient=[{"patientunitstayid": 1, "unitdischargeoffset": 6000}],
        intakeoutput=[
            output
            | {"cellpath": f"{output['cellpath']}|{label}"}
            | {"intakeoutputoffset": 60 * hour, "cellvaluenumeric": volume}
            for label, volume, hours in (("Urine", 60, 40), ("Foley", 9000, 25))
            for hour in range(hours)
        ],
    )
    return {
        "mimic": {"format": "mimic_iv", "path": "mimic"},
        "omop": {"format": "omop", "path": "omop", "codes": {"measurement": {3025315: ounces}}},
        "eicu": {"format": "eicu", "path": "eicu"},
    }


@pytest.fixture(scope="module")
def store(shared_home):
    def prepare(home):
        header = "id,t,code,value,unit"
        stays = [*range(len(SIZES)), REPEATS, CONVERTED, SWEEP]
        overlap = [(REPEATS, 180, "URINE", "25.0", "ML"), (REPEATS, 180, "urine", 40, "")]
        overlap += [(REPEATS, 60, "pulse", 80, ""), (REPEATS, 60, "nora", 0.1, "")]
        files = {
            "stays.csv": lines("id,age", [(CHILD, 1), *((stay, 60) for stay in stays)]),
            "chart_1.csv": lines(header, chart()),
            "chart_2.csv": lines(header, overlap),
            "blood.csv": lines("id,t,bag,ml", [(REPEATS, 5, bag, 280) for bag in "aab"]),
        }
        write_sites(
            home, {"ours": write_extract(home, "ours", MAPPING, files)} | write_others(home)
        )

    return Store(shared_home("doubtful", prepare, "--select", "+aki", "+ledger", "+failing_codes"))


def values(store, stay, concept, site="ours", table="measurements", more=""):
    query = f"select value from core.{table} where site = '{site}' and stay_id = {stay}"
    found = rows(store, f"{query} and concept = '{concept}' {more} order by known_minute, value")
    return [value for (value,) in found]


def test_a_repeated_row_counts_once_and_another_value_beside_it_stays(store):
    assert values(store, REPEATS, "urine") == [25, 25, 25, 40]
    assert values(store, REPEATS, "heart_rate") == [80]
    assert values(store, REPEATS, "norepinephrine", table="treatments") == [0.1]
    assert values(store, 1, "urine", "mimic") == [100]


def test_equal_doses_from_two_bags_or_pumps_are_two(store):
    assert values(store, REPEATS, "red_cell_transfusion", table="treatments") == [280, 280]
    assert values(store, 1, "norepinephrine", "mimic", "treatments") == [0.1, 0.1]


def test_repeats_are_in_the_ledger(store):
    query = "select source_table, row_count from quality.ledger where outcome = 'repeated_row'"
    assert dict(rows(store, query)) == {"chart": 3, "blood": 1, "outputevents": 1, "inputevents": 1}


def test_an_order_that_was_stopped_before_it_was_due_is_kept(store):
    query = "select start_minute, end_minute from core.treatments where concept = 'antibiotic'"
    assert rows(store, query) == [(120, 120)]


@pytest.mark.parametrize("case", SIZES)
def test_weights(store, case):
    standing = values(store, list(SIZES).index(case), "weight", more="and revised_minute is null")
    assert standing == SIZES[case][2]


def test_a_weight_is_withdrawn_only_once_that_is_known(store):
    stay = list(SIZES).index("pounds first")
    query = f"select revised_minute from core.measurements where stay_id = {stay} and value = 154"
    assert scalar(store, query) == 600


def test_a_wrong_weight_makes_no_kidney_injury(store):
    """50 mL/h is over 0.5 mL/kg/h up to 100 kg."""
    query = "select stay_id from derived.aki where site = 'ours' and highest_stage > 0"
    injured = {stay for (stay,) in rows(store, f"{query} and stay_id < {CHILD}")}
    assert injured == {list(SIZES).index("a very heavy patient")}


def test_a_childs_size_is_not_judged_as_an_adults(store):
    assert values(store, CHILD, "weight") + values(store, CHILD, "height") == [9, 75]


def test_converted_values_tie_with_those_that_were_written_so(store):
    query = f"select value from core.measurements where stay_id = {CONVERTED}"
    assert rows(store, f"{query} and concept != 'weight' order by minute") == [
        (each[-1],) for each in CONVERSIONS
    ]


def test_rounding_loses_nothing_that_the_source_had(store):
    back = [round(value * 88.4) for value in values(store, SWEEP, "creatinine")]
    assert back == MICROMOLES


def test_a_dose_in_a_stated_unit_is_not_repaired(store):
    assert values(store, CONVERTED, "vasopressin", table="treatments") == [0.01]


def test_an_omop_rows_own_unit_goes_first_and_any_rule_can_give_a_factor(store):
    query = "select concept, value from core.measurements where site = 'omop' order by all"
    assert rows(store, query) == [
        ("heart_rate", 80),
        ("sbp", 120),
        ("urine", 400),
        ("weight", 79.38),
    ]


def test_a_free_text_label_fails_no_build(store):
    query = "select row_count from quality.codes where site = 'eicu' and outcome = 'out_of_bounds'"
    assert scalar(store, query) == 25
    assert rows(store, "from quality.failing_codes") == []


def test_a_dose_per_kg_is_multiplied_by_the_weight(store):
    assert values(store, CONVERTED, "heparin", table="treatments") == [12 * 80]
