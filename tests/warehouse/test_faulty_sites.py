"""Sites with faulty rows, empty tables and awkward names, from the build to every command."""

import csv
import io
import json
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml

from models_py import Store
from models_py.base.errors import WardhouseError
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from tests.sources.local.extracts import land, write_extract
from tests.support import rows, wardhouse, write_raw, write_sites
from tests.warehouse.mimic_traps import mimic_iv_stay
from tests.warehouse.traps import at

NAME = """=1+1 <b>"$x$" {{ 1 }} '; [/x] ../é"""
TASK = "mortality_24h"
STAYS = range(1, 61)
BACKWARDS, UNKNOWN = 98, 99
STAY_MINUTES = 3000

EVENTS = {"stay_id": "id", "time": {"column": "minute", "unit": "minutes"}}
LONG = EVENTS | {"code": "code", "value": "value"}
MAPPING = {
    "stays": {
        "file": "stays.csv",
        "stay_id": "id",
        "joined": {"deaths": {"file": "deaths.csv", "stay_id": "id"}},
        "end": {"column": "minutes", "unit": "minutes"},
        "age": "age",
        "died_in_unit": [{"table": "deaths", "value": "true"}, {"value": "false"}],
    },
    "tables": {
        "charts": LONG | {"file": "charts.csv"} | {"codes": {
            NAME: {"concept": "heart_rate", "unit": "/min", "label": NAME},
            "lactate": {"concept": "lactate", "unit": "mmol/L"},
        }},
        "drugs": LONG | {"file": "drugs.csv"} | {"codes": {
            "nora": {"concept": "norepinephrine", "unit": "mcg/kg/min"},
            "blood": {"concept": "red_cell_transfusion", "unit": "mL"},
        }},
    },
}  # fmt: skip
HEADERS = {
    "stays": ["id", "minutes", "age"],
    "deaths": ["id"],
    "charts": ["id", "minute", "code", "value"],
    "drugs": ["id", "minute", "code", "value"],
}


def has_died(stay):
    return stay % 3 == 0


def pulse(stay):
    return 60 + stay % 29 + 15 * has_died(stay)


def local_files(*empty):
    tables = {
        "stays": [(each, STAY_MINUTES, 50) for each in (*STAYS, 1)] + [(BACKWARDS, -5, 50)],
        "deaths": [(each,) for each in STAYS if has_died(each)],
        "charts": [(each, 10, NAME, pulse(each)) for each in (*STAYS, BACKWARDS, UNKNOWN)]
        + [(each, 10, "lactate", 1 + each % 2) for each in STAYS],
        "drugs": [(each, 10, "nora", 0.1) for each in STAYS[10:20]] + [(1, 600, "blood", 300)],
    }
    return {
        f"{name}.csv": pd.DataFrame([] if name in empty else tables[name], columns=header)
        .to_csv(index=False)
        .encode()
        for name, header in HEADERS.items()
    }


def native_site(home, name, *empty):
    """It has heart rates of its own, and its tables of treatments and results are empty."""
    tables = {"icustays": [], "admissions": [], "patients": []}
    for stay in (*STAYS, BACKWARDS):
        own = mimic_iv_stay(stay)
        end = at(-5 if stay == BACKWARDS else STAY_MINUTES)
        own["icustays"]["outtime"] = end
        own["admissions"] |= {"hospital_expire_flag": int(has_died(stay)), "dischtime": end}
        for table, row in own.items():
            tables[table].append(row)
    tables["icustays"].append(tables["icustays"][0])
    tables["chartevents"] = [
        {"stay_id": each, "charttime": at(10), "itemid": 220045, "valuenum": pulse(each) + 0.5}
        for each in (*STAYS, BACKWARDS, UNKNOWN)
    ]
    write_raw(home / name, "mimic_iv", **tables | {table: [] for table in empty})
    return {"format": "mimic_iv", "path": name}


def prepare(home):
    def local_site(folder, *empty):
        return write_extract(home, folder, yaml.safe_dump(MAPPING), local_files(*empty))

    sites = {
        NAME: local_site("it's {{ é }} [x]"),
        "local_gaps": local_site("local_gaps", "deaths", "drugs"),
        "local_empty": local_site("local_empty", *HEADERS),
        "native": native_site(home, "native"),
        "native_gaps": native_site(home, "native_gaps", "admissions"),
    }
    write_sites(home, sites)


@pytest.fixture(scope="module")
def store(shared_home):
    models = [f"+features_{TASK}", "+cohort_transfusion", "+ledger"]
    return Store(shared_home("faulty", prepare, "--select", *models))


def by_site(store, query):
    return dict(rows(store, f"select site, {query}"))


@pytest.mark.parametrize(
    ("site", "stays", "events"), [(NAME, "stays", "charts"), ("native", "icustays", "chartevents")]
)
def test_faulty_rows_are_named_in_the_ledger(store, site, stays, events):
    ledger = store.pandas("quality.ledger", [site]).set_index(["source_table", "outcome"])
    counts = ledger["row_count"].sort_index()
    assert counts[stays].to_dict() == {"duplicate_stay": 1, "ends_before_start": 1, "kept": 60}
    assert counts[events, "unknown_stay"] == 2  # the dropped stay's row is one of them


def test_empty_tables_are_named(store):
    query = "list(source_table order by source_table) from quality.ledger"
    in_ledger = by_site(store, f"{query} where outcome = 'empty_table' group by site")
    listed = by_site(store, "empty_tables from core.sites")
    assert in_ledger["local_gaps"] == listed["local_gaps"] == ["deaths", "drugs"]
    assert in_ledger["local_empty"] == listed["local_empty"] == sorted(HEADERS)
    assert listed[NAME] == []
    assert {"admissions", "inputevents"} <= set(listed["native_gaps"])


def test_an_empty_table_of_outcomes_is_not_survival(store):
    known = by_site(store, "count(died_in_unit) from core.stays group by site")
    assert known == {NAME: 60, "native": 60, "local_gaps": 0, "native_gaps": 0}
    deaths = by_site(store, f"sum(label) from cohorts.{TASK} group by site")
    assert deaths == {NAME: 20, "native": 20}


def test_an_empty_table_of_treatments_is_not_no_treatment(store):
    moments = pd.DataFrame({"site": [NAME, "local_gaps", "native"], "stay_id": 2, "minute": 60})
    found = store.features_at(moments, ["norepinephrine"], 1)["norepinephrine_hours_1h"]
    assert found[0] == 0 and found[1:].isna().all()
    assert rows(store, "select distinct site from cohorts.transfusion") == [(NAME,)]


def test_a_local_file_of_zero_bytes_and_a_contradictory_stay_are_refused(tmp_path):
    files = local_files()
    for changed, cause in (
        ({"deaths.csv": b""}, "deaths.csv: no column id"),
        ({"stays.csv": files["stays.csv"] + b"2,5,50\n"}, "for '2', which can have only one end"),
    ):
        with pytest.raises(WardhouseError, match=cause):
            land(tmp_path, yaml.safe_dump(MAPPING), files | changed)


@pytest.mark.parametrize(
    "words", [["audit"], ["audit", "--task", "aki_6h"], ["export", "--task", "aki_6h"]]
)
def test_what_a_limited_build_left_out_asks_for_a_whole_one(store, words):
    result = wardhouse(*words, home=store.workspace.home)
    assert result.exit_code == 1
    assert "run `dbt build` without --select" in result.output
    assert "Catalog" not in result.output


def test_results_name_the_gaps_and_keep_names_as_text(store, tmp_path, capsys):
    def run(*words):
        result = wardhouse(*map(str, words), home=store.workspace.home)
        assert result.exit_code == 0, (result.output, result.exception)
        return result.output

    out = tmp_path / "deep" / "out"
    settings = Settings(TASK, ["logistic"], ["local", "external", "pooled"], folds=2)
    report = evaluate(settings, store.workspace.home, out / "run", jobs=1)
    printed, page = capsys.readouterr().out, report.read_text(encoding="utf-8")
    for said in (
        "No test row at native has a value of Lactate, Norepinephrine infusion.",
        "At native: The files of ",
        "local_gaps is not scored: no stay is left in its cohort.",
    ):
        assert said in printed and said in page
    assert NAME in printed

    run("model", "merge", out / "run", "--out", out / "matrix")
    matrix = pd.read_csv(out / "matrix" / "matrix.csv")
    assert set(matrix["train_sites"]) == {f"'{NAME}", "native", f"'{NAME}+native"}
    # Each site's own model, and the pooled one at both.
    assert (out / "matrix" / "matrix.html").read_text("utf-8").count('class="scored local"') == 4

    run("export", "--layout", "yaib", "--out", out / "yaib")
    exported = json.loads((out / "yaib" / "export.json").read_bytes())
    assert exported["sites"] == [NAME, "native"]
    assert {file.count("/") for file in exported["files"]} == {1}
    assert run("explain", "heart_rate").count(NAME) >= 3

    pivoted = run("sql", "--csv", "pivot (select site, stay_id from core.stays) on site")
    tables = [pivoted, *(each.read_text("utf-8") for each in out.rglob("*.csv"))]
    cells = {cell for text in tables for row in csv.reader(io.StringIO(text)) for cell in row}
    assert f"'{NAME}" in pivoted.replace('""', '"')
    assert not [cell for cell in cells if cell.startswith("=")]
    assert not [each for each in out.rglob("*.html") if '<b>"' in each.read_text("utf-8")]
    drawn = ["".join(ElementTree.parse(each).getroot().itertext()) for each in out.rglob("*.svg")]
    assert any('<b>"$x$"' in text for text in drawn)
    assert [*tmp_path.iterdir(), *out.parent.iterdir()] == [out.parent, out]
