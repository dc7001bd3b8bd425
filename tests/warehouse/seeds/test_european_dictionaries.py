"""The HiRID and AmsterdamUMCdb mappings against what their publishers have made public."""

import math
import re

import pandas as pd
import pytest

from tests.support import shared
from tests.warehouse.seeds.test_seeds import codes, concepts, conversion, convert, seed

HIRID_HEIGHT = "10000450"  # in the whole-database statistics, but not in varref.tsv


def rows_of(source_format, table):
    return [row for row in codes(source_format) if row["source_table"] == table]


def numeric(rows):
    return [row for row in rows if row["concept"] and not row["value_set"]]


def typical(concept):
    return float(concepts()[concept]["typical_low"]), float(concepts()[concept]["typical_high"])


@pytest.fixture(scope="module")
def varref():
    """By whether it is a drug, and id."""
    rows = pd.read_csv(shared("data/hirid/varref.tsv"), sep="\t").dropna(subset="variableid")
    return {(row.type == "pharma", str(int(row.variableid))): row for row in rows.itertuples()}


@pytest.fixture(scope="module")
def amsterdam():
    path = shared("data/aumc/dictionary_legacy.csv.gz")
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index(["table", "itemid"])


def test_hirid_labels(varref):
    for row in codes("hirid"):
        if row["code"] != HIRID_HEIGHT:
            code = row["code"].split()[0]
            name = varref[row["source_table"] == "pharma_records", code].variablename
            # The dictionary has lost some of its accents.
            assert re.fullmatch(re.escape(name.strip()).replace("\ufffd", "."), row["label"]), row


def test_hirid_units(varref):
    converted_in_sql = {"10020000": "ml/h", "30005075": "cummulative"}
    stated = {
        row["code"]: (varref[False, row["code"]].variableunit, row["unit"])
        for row in numeric(rows_of("hirid", "observation_tables"))
        if row["code"] != HIRID_HEIGHT and pd.notna(varref[False, row["code"]].variableunit)
    }
    assert len(stated) > 40
    for code, (theirs, ours) in stated.items():
        theirs = theirs.lower().replace("\ufffd", "°").replace("ordinal score", "points")
        assert theirs == converted_in_sql.get(code, ours), code


def test_hirid_values_are_typical_once_converted(varref):
    """Laboratory units are not published, so this is the evidence for them."""
    statistics = pd.read_parquet(
        shared("data/hirid/dataset_stats/observation_tables_stats.parquet")
    )
    raw = {str(row.variableid): row for row in statistics.reset_index().itertuples()}
    # varref.tsv has rescaled troponin.
    unscaled = {HIRID_HEIGHT, "24000538", "24000806"}
    # Ferritin was measured 789 times, in those suspected of very high values.
    not_comparable = {"24000678", "30005075"}
    checked = 0
    for row in numeric(rows_of("hirid", "observation_tables")):
        summary = raw[row["code"]] if row["code"] in unscaled else varref[False, row["code"]]
        if row["code"] in not_comparable or math.isnan(summary.mean):
            continue
        # The median of a log-normal with this mean and spread: enzymes have long tails.
        middle = summary.mean / math.hypot(1, summary.standard_deviation / summary.mean)
        low, high = typical(row["concept"])
        margin = 0.05 * (high - low)
        assert low - margin <= convert(row["concept"], middle, row["unit"]) <= high + margin, row
        assert convert(row["concept"], summary.mean, row["unit"]) >= low, row
        checked += 1
    assert checked > 100


def test_aumc_labels(amsterdam):
    labels = amsterdam["item"].str.strip().to_dict()
    for row in codes("aumc"):
        if row["source_table"] != "admissions":
            assert labels[row["source_table"], row["code"].split()[0]] == row["label"], row


def test_aumc_units(amsterdam):
    """An item has one unit, so the rows' own are not read."""
    dutch = {"mm/uur": "mm/h", "me/l": "mu/l", "ie/l": "u/l", "dynes.sec.cm-5": "dyn.s/cm5"}
    mislabelled = {"6836": "µmol", "6813": "µmol", "6812": "µmol", "6777": "l"}
    mislabelled |= {"11910": "mmol/cel", "18666": "mmol/cel"}
    items = amsterdam.loc["numericitems"]
    assert items.index.is_unique
    for row in numeric(rows_of("aumc", "numericitems")):
        code = row["code"].split()[0]
        theirs = items.unit[code].lower()
        if code in mislabelled:
            assert theirs == mislabelled[code], row
        elif theirs in ("geen", "none"):
            assert row["unit"] in ("%", "fraction", "ph", "/min"), row
        else:
            expected = conversion(row["concept"], row["unit"])
            assert conversion(row["concept"], dutch.get(theirs, theirs)) == expected, row


def test_aumc_normal_ranges_meet_the_typical_ones_once_converted(amsterdam):
    items = amsterdam.loc["numericitems"]
    checked, apart = 0, set()
    for row in numeric(rows_of("aumc", "numericitems")):
        item = items.loc[row["code"].split()[0]]
        if item.low_normal_value and item.high_normal_value:
            normal_low, normal_high = (
                convert(row["concept"], float(limit.replace(",", ".")), row["unit"])
                for limit in (item.low_normal_value, item.high_normal_value)
            )
            low, high = typical(row["concept"])
            checked += 1
            if normal_high < low or normal_low > high:
                apart.add((row["code"], row["concept"], normal_low, normal_high))
    assert checked > 50
    assert not apart


def test_aumc_value_sets_use_the_dictionary_texts(amsterdam):
    lists = amsterdam.loc["listitems"]
    for row in rows_of("aumc", "listitems"):
        if row["value_set"].startswith("aumc"):
            theirs = set(lists.value[[row["code"]]].str.strip().str.lower())
            ours = {
                each["text"] for each in seed("value_sets") if each["value_set"] == row["value_set"]
            }
            assert ours <= theirs, row
            assert theirs - ours <= {"n.v.t.", "stand by", "dl-tube"}, row


@pytest.mark.parametrize(
    ("code", "value_set", "top"),
    [("6732", "aumc_gcs_eye", 5), ("6734", "aumc_gcs_motor", 7), ("6735", "aumc_gcs_verbal", 6)],
)
def test_aumc_coma_scores_count_down_the_value_ids(amsterdam, code, value_set, top):
    scores = {
        r["text"]: float(r["value"]) for r in seed("value_sets") if r["value_set"] == value_set
    }
    for entry in amsterdam.loc["listitems"].loc[[code]].itertuples():
        assert scores[entry.value.lower()] == max(1, top - float(entry.valueid))
