"""The ids that the SQL of HiRID and AmsterdamUMCdb names, against their publishers' dictionaries.

Their synthetic writers use the same ids, so a round trip cannot show that one means something
else. tests/warehouse/seeds/test_european_dictionaries.py does this for the ids in the seeds.
"""

import re

import duckdb
import pandas as pd
import pytest

from models_py.base.project import SOURCES
from models_py.base.seeds import seed
from tests.support import shared


def model_text(model):
    return (SOURCES / model.partition("_")[0] / f"{model}.sql").read_text(encoding="utf-8")


def ids_after(model, lead):
    """The numbers on the rest of the line that holds `lead`."""
    (rest,) = re.findall(rf"{re.escape(lead)}(.*)", model_text(model))
    return {int(number) for number in re.findall(r"\d+", rest)}


@pytest.fixture(scope="module")
def bern():
    rows = pd.read_csv(shared("data/hirid/varref.tsv"), sep="\t").dropna(subset="variableid")
    return rows[rows["type"] != "pharma"].astype({"variableid": int}).set_index("variableid")


@pytest.fixture(scope="module")
def amsterdam():
    return pd.read_csv(shared("data/aumc/dictionary_legacy.csv.gz"), low_memory=False)


@pytest.mark.parametrize(
    ("model", "lead", "names"),
    [
        ("hirid_stays", "where variableid in", {"HR", "ABPm", "NIBPm", "SpO2"}),
        ("hirid_cells", "set urine_rate =", {"OUTurine/h"}),
        ("hirid_cells", "set crystalloid_total =", {"INcrys/c"}),
        ("hirid_cells", "set airway =", {"AirwayCode"}),
        ("hirid_cells", "set gcs_verbal =", {"GCS Antwort"}),
        ("hirid_cells", "set haemofiltration =", {"Haemofiltration"}),
        ("hirid_cells", "set oxygen_flow =", {"supplemental oxygen"}),
        ("hirid_cells", "set nasal_oxygen =", {"supplemental oxygen"}),
        ("hirid_cells", "set ventilator_mode =", {"Servoi Mode"}),
        ("hirid_cells", "set settings =", {"TV(s)", "Plateaudruck"}),
        ("hirid_cells", "set monitor_breaths =", {"RR Caresc"}),
    ],
)
def test_hirid_variables_are_what_the_sql_takes_them_for(bern, model, lead, names):
    assert set(bern.loc[sorted(ids_after(model, lead)), "variablename"]) == names


def test_hirid_laboratory_ids_are_one_range(bern):
    lowest, highest = sorted(ids_after("hirid_cells", "set laboratory ="))
    in_range = bern.index.to_series().between(lowest, highest)
    assert in_range.tolist() == (bern["type"] == "lab").tolist()


@pytest.mark.parametrize(
    ("constant", "pattern"),
    [
        ("syringe_pumps", r"2\. Spuitpompen"),
        ("drips", "Infuus - "),
        ("creams_and_inhalers", "Niet iv (?:Zalven|Tractus Respiratorius)"),
        ("by_mouth_or_tube", "Niet iv (?!Zalven|Tractus Respiratorius)"),
    ],
)
def test_aumc_routes_are_all_the_order_categories_of_that_name(amsterdam, constant, pattern):
    drugs = amsterdam[amsterdam["table"] == "drugitems"]
    named = drugs[[bool(re.match(pattern, name, re.I)) for name in drugs["ordercategory"]]]
    assert ids_after("aumc_drugs", f"set {constant} =") == set(named["ordercategoryid"])


def test_aumc_urine_routes_are_all_that_drain_urine(amsterdam):
    numbers = amsterdam[amsterdam["table"] == "numericitems"]
    drains = numbers[numbers["category"].isin(["VB-Urine", "VB-Nefrodrains"])]
    outputs = drains[~drains["item"].str.endswith("Stand")]  # the level in a drain's bag
    assert ids_after("aumc_cells", "set urine_routes =") == set(outputs["itemid"])


def test_aumc_blood_gases_are_all_the_gases_that_are_mapped(amsterdam):
    numbers = amsterdam[amsterdam["table"] == "numericitems"]
    gases = numbers[numbers["item"].str.match(r"(?i)(pc?o2|o2-saturatie)( \(bloed\)|$)")]
    mapped = {row["code"] for row in seed("mappings/aumc_codes") if row["concept"]}
    expected = {item for item in gases["itemid"] if str(item) in mapped}
    assert ids_after("aumc_cells", "set blood_gases =") == expected


def test_aumc_destinations_mean_what_the_dictionary_says(amsterdam):
    # A unit's code begins with I for intensive care, S or M for special or medium care.
    meanings = {
        "died": "Mortuarium",
        "other hospital": ".*ander ziekenhuis",
        "home": "Huis",
        "icu": "VU afdeling I(CVC|CAR|CVI)",
        "step-down": "VU afdeling [SM]",
        "ward": "VU afdeling [VD]",
        "other": r"\.Vul in|Anders|VU afdeling I(NEO|SNY)",
    }
    (case,) = re.findall(r"(?s)case\s+when destination =.*?end", model_text("aumc_stays"))
    listed = amsterdam[amsterdam["itemid"] == 10472].astype({"valueid": int})
    places = "select value, valueid as destination_id, valueid::varchar as destination from listed"
    with duckdb.connect() as connection:
        connection.register("listed", listed)
        read = connection.execute(f"select value, {case} from ({places})").fetchall()
    assert len(read) > 40
    assert [name for name, meaning in read if not re.match(meanings[meaning], name)] == []
