"""Values written once for several rows, placeholders, and stray text among numbers."""

from datetime import date

import openpyxl
import pytest

from models_py.base.errors import WardhouseError
from models_py.sources.local import files, merged_cells
from tests.sources.local.extracts import land

MAPPING = """
date_order: mdy
stays: {{file: stays.csv, stay_id: id, start: {{value: 2021-03-01 10:00}},
        end: {{value: 9, unit: days}}, {stays}}}
tables:
  obs:
    {{file: obs*, stay_id: id, time: {{column: t, unit: hours}}, {table}
     columns: {{hr: {{concept: heart_rate, unit: /min}}, ml: {{concept: urine, unit: mL}}}}}}
"""
FILES = {"stays.csv": "id\n1\n2\n"}
CELLS = "select stay_id, second // 3600, code, number from obs order by row_id, code"


def workbook(rows, merges):
    def save(path):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for merge in merges:
            book.active.merge_cells(merge)
        book.save(path)

    return save


def cells(home, given, table=""):
    return land(home, MAPPING.format(stays="", table=table), FILES | given)(CELLS)


def facts(home, stays, values, column):
    listed = "id;x\n" + "".join(f"{at};{value}\n" for at, value in enumerate(values))
    given = {"stays.csv": listed, "obs.csv": "id,t,hr,ml\n"}
    query = land(home, MAPPING.format(stays=stays, table=""), given)
    return [value for (value,) in query(f"select {column} from stays order by stay_id")]


def test_merged_cells_hold_their_value_in_each_row(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BATCH_ROWS", 2)
    monkeypatch.setattr(merged_cells, "CHUNK_BYTES", 7)
    rows = [["id", "t", "Values"], [None, None, "hr", "ml"], [1, 1, 70, 400], [None, 2]]
    rows += [[None, 3, 72], [2, 1, 80], [], [None, 2, 81]]
    merges = ["A1:A2", "B1:B2", "C1:D1", "A3:A5", "C3:C4", "D3:D5", "A6:A7", "B6:B7", "C6:C7"]
    assert cells(tmp_path, {"obs.xlsx": workbook(rows, merges)}) == [
        (1, 1, "hr", 70),
        (1, 1, "ml", 400),
        (1, 2, "hr", 70),
        (1, 3, "hr", 72),
        (2, 1, "hr", 80),
        (None, 2, "hr", 81),
    ]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_filling_down_stops_at_the_next_patient_and_file(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(files, "BATCH_ROWS", 1)
    first = "id,t,hr,ml\n1,5,70,\n,,71,\n,,,\n1,,72,\n2,,80,\n,6,81,\nNULL,7,90,\n,,91,\n2,8,82,\n"
    texts = {f"obs1.{kind}": first, f"obs2.{kind}": "id,t,hr,ml\n,,99,\n"}
    given = {
        name: text if kind == "csv" else workbook([line.split(",") for line in text.split()], [])
        for name, text in texts.items()
    }
    assert [(*row[:2], row[3]) for row in cells(tmp_path, given, "fill_down: [ID, t],")] == [
        *[(1, 5, 70), (1, 5, 71), (1, 5, 72), (2, None, 80), (2, 6, 81)],
        *[(None, 7, 90), (None, 7, 91), (2, 8, 82), (None, None, 99)],
    ]


def test_a_patients_facts_reach_their_next_stay_but_an_outcome_does_not(tmp_path):
    stays = "fill_down: [who, sex, died], patient_id: who, sex: sex, died_in_unit: died"
    given = {"stays.csv": "id,who,sex,died\n1,p,f,0\n2,,,\n3,q,,\n", "obs.csv": "id,t,hr,ml\n"}
    query = land(tmp_path, MAPPING.format(stays=stays, table=""), given)
    assert query("select patient_id, sex, died_in_unit from stays order by stay_id") == [
        ("p", "f", False),
        ("p", "f", None),
        ("q", None, None),
    ]


def test_only_mapped_columns_are_filled(tmp_path):
    with pytest.raises(WardhouseError, match="fill_down 'idd'"):
        cells(tmp_path, {"obs.csv": "id,t,hr,ml\n"}, "fill_down: idd,")


OTHERS = {f"19{year}-05-06": date(1900 + year, 5, 6) for year in range(40, 50)}
BIRTHS = {
    "no century": [("3/15/45", date(1945, 3, 15)), ("3/2/21", date(1921, 3, 2))],
    "an infant among adults": [("6/1/19", None), *OTHERS.items()],
    "children": [("6/1/19", date(2019, 6, 1)), ("6/1/12", date(2012, 6, 1)), *OTHERS.items()],
    "placeholders": [(each, None) for each in ("1900-01-01", "12/30/99", "1/1/00", "0000-00-00")],
    "the epoch": [("1970-01-01", None)] * 2 + [*OTHERS.items()],
    "one born at the epoch": [("1970-01-01", date(1970, 1, 1)), *OTHERS.items()],
    "any shared date": [("1955-05-05", None)] * 5 + [*OTHERS.items()],
    "years alone": [(f"{year}-01-01", date(year, 1, 1)) for year in (1950, 1960, 1970)] * 6,
    "newborns": [("2021-03-01", date(2021, 3, 1))] * 6,
}


@pytest.mark.parametrize("name", BIRTHS)
def test_birth_dates(tmp_path, name):
    written, meant = zip(*BIRTHS[name], strict=True)
    assert facts(tmp_path, "birth_date: x", written, "birth_date") == list(meant)


MARKS = ["?", "-", "\u2014", ".", "Unknown", "n/a", "#DIV/0!", "#VALUE!", "#NV", "#WERT!", "#NAME?"]


@pytest.mark.parametrize(
    ("written", "settings", "meant"),
    [
        (["20.5", *MARKS], "", ["20.5"] + [None] * len(MARKS)),
        (["20.5", "<0.5", "12%"], "", ["20.5", "0.5", "12"]),
        (["1", "2", "3", "4a", "?"], "", ["1", "2", "3", "4a", None]),
        (["0", "1", ">1"], "", ["0", "1", ">1"]),
        (["250.00", "038.9", "V45.1"], "", ["250.00", "038.9", "V45.1"]),
        (["+", "-", "none"], "", ["+", "-", "none"]),
        (["1", "2", "other"], "allow_text: true", ["1", "2", "other"]),
        (["x", "-", "?"], "recode: {x: 1, '*': 0}", ["1", "0", None]),
    ],
)
def test_attributes(tmp_path, written, settings, meant):
    stays = f"attributes: {{a: {{column: x, {settings}}}}}"
    assert facts(tmp_path, stays, written, "attributes['a']") == meant


@pytest.mark.parametrize(
    ("kind", "written"),
    [("attributes", ["20.5", "31.2", "23.5 kg"]), ("outcomes", ["0", "1", "pending"])],
)
def test_stray_text_among_numbers_is_refused(tmp_path, kind, written):
    with pytest.raises(WardhouseError, match=f"column x holds '{written[-1]}'.*{kind}.a"):
        facts(tmp_path, f"{kind}: {{a: x}}", written, "1")


def test_unknown_patients_are_not_one_patient(tmp_path):
    assert facts(tmp_path, "patient_id: x", ["?", "-", "NA"], "patient_id") == [None, None, "NA"]


def test_a_hospitals_facts_reach_it_in_any_spelling(tmp_path):
    stays = "joined: {h: {file: h.csv, hospital_id: h}}, region: {table: h, column: r}"
    stays += ", hospital_id: x"
    given = {
        "stays.csv": "id,x\n1,St Anna\n2,ST\u00a0 ANNA\n3,\uff33t\u3000Anna\n4,St Änna\n",
        "h.csv": "h,r\nst anna,north\n",
        "obs.csv": "id,t,hr,ml\n",
    }
    query = land(tmp_path, MAPPING.format(stays=stays, table=""), given)
    assert query("select region from stays order by stay_id") == [("north",)] * 3 + [(None,)]
