"""Files as hospitals save them give the rows of a clean file, or a message that names the fix."""

import gzip
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from models_py.base.errors import WardhouseError
from models_py.sources.landing.readers import open_parquet
from models_py.sources.local import text_table
from models_py.sources.local.files import preview
from tests.sources.local.extracts import land

STAYS = "id,start,end\n1,2020-01-01 08:00,2020-03-01 08:00\n"
MAPPING = """
stays: {{file: stays.csv, stay_id: id, start: start, end: end}}
tables:
  labs:
    {{file: labs.*, stay_id: id, time: time, code: test, value: Größe, {settings}
     codes: {{NA: {{concept: sodium, unit: mmol/L}}}}}}
"""
CLEAN = "id,time,test,Größe\n1,2020-01-02 13:05,NA,140.5\n1,2020-01-13 00:00,TNT,<0.01\n"
FIRST, SECOND = datetime(2020, 1, 2, 13, 5), datetime(2020, 1, 13)
EXPECTED = [
    (1, FIRST.replace(tzinfo=UTC).timestamp(), "NA", 140.5, False),
    (1, SECOND.replace(tzinfo=UTC).timestamp(), "TNT", 0.01, True),
]
FRAME = pd.DataFrame({"id": [1.0, 1.0], "time": [FIRST, SECOND], "test": ["NA", "TNT"]})


def dated(first, second):
    return CLEAN.replace("2020-01-02 13:05", first).replace("2020-01-13 00:00", second)


def read(home, content, settings="", name="labs.csv"):
    query = land(home, MAPPING.format(settings=settings), {"stays.csv": STAYS, name: content})
    return query("select stay_id, second, code, number, text[1] = '<' from labs order by row_id")


@pytest.fixture(params=["pooled", "streamed"])
def either_reader(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(text_table, "SMALL_FILE_BYTES", 0)


SAVED = {
    "clean": (CLEAN, ""),
    "semicolons and decimal commas": (CLEAN.replace(",", ";").replace(".", ","), ""),
    "byte-order mark and CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
    "header case": (CLEAN.replace("id,time,test", "ID,Time,TEST"), ""),
    "padded": (CLEAN.replace(",", " | "), ""),
    "title and empty rows": ("Labor,,,\n\n" + CLEAN.replace("\n", "\n,,,\n\n"), ""),
    "cp1252": (CLEAN.encode("cp1252"), "encoding: cp1252,"),
    "Excel's Unicode text": (CLEAN.replace(",", "\t").encode("utf-16"), "encoding: utf-16,"),
    "German dates": (dated("02.01.2020 13:05", "13.01.2020"), ""),
    "US dates": (dated("1/2/2020 1:05 PM", "1/13/2020 12:00 AM"), ""),
    "British dates": (dated("02/01/20 13:05", "13/01/20 00:00"), "date_order: dmy,"),
    "SAS dates": (dated("02JAN2020:13:05:00", "13JAN2020:00:00:00"), ""),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_text_gives_the_clean_rows(tmp_path, either_reader, name):
    assert read(tmp_path, *SAVED[name]) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labs.csv.gz", gzip.compress(CLEAN.encode())),
        ("labs.parquet", FRAME.assign(Größe=["140.5", "<0.01"]).to_parquet),
        ("labs.xlsx", lambda path: FRAME.assign(Größe=[140.5, "<0,01"]).to_excel(path, startrow=2)),
    ],
    ids=["gzip", "parquet", "xlsx"],
)
def test_other_containers_give_the_clean_rows(tmp_path, name, content):
    assert read(tmp_path, content, name=name) == EXPECTED
    assert preview(tmp_path / "ours" / name, 1).select(["id", "Größe"]).to_pylist() == [
        {"id": "1", "Größe": "140.5"}
    ]


def values(*texts):
    return "id;time;test;Größe\n" + "".join(f"1;2020-01-02 13:05;NA;{text}\n" for text in texts)


@pytest.mark.parametrize(
    ("texts", "settings", "numbers"),
    [
        (["1,234", "5"], "decimal: '.',", [1234, 5]),
        (["1,234", "1.234", "1.234,5"], "decimal: ',',", [1.234, 1234, 1234.5]),
        (["7,412", "7,4"], "", [7.412, 7.4]),
        (["7.412", "7.4"], "", [7.412, 7.4]),
        (["-9.0", "NA", "hemolysed", "1e3"], "missing: -9,", [None, None, None, 1000]),
    ],
)
def test_numbers(tmp_path, texts, settings, numbers):
    assert [row[3] for row in read(tmp_path, values(*texts), settings)] == numbers


REFUSED = {
    "thousands or decimals": (values("1,234", "5"), "", "Größe holds '1,234'.*`decimal`"),
    "points in a semicolon file": (values("1.200", "5"), "", "Größe holds '1.200'.*`decimal`"),
    "the wrong mark": (values("1,5", "2,250"), "decimal: '.',", "Größe holds '1,5'.*`decimal`"),
    "day or month": (dated("01/02/2020 13:05", "03/02/2020 0:00"), "", "time holds.*`date_order`"),
    "the wrong order": (dated("1/13/2020 13:05", ""), "date_order: dmy,", "time.*`date_order`"),
    "header encoding": (CLEAN.encode("cp1252"), "", "header is not utf-8.*`encoding`"),
    "cell encoding": (CLEAN.encode().replace(b"TNT", b"\xb5"), "", "column test.*`encoding`"),
    "rounded id": (CLEAN.replace("\n1,", "\n1.23E+11,"), "", "id holds '1.23E.11'"),
    "decimal comma unquoted": (CLEAN.replace("140.5", "140,5"), "", "row 2 has 5 fields"),
    "missing column": (CLEAN.replace("test", "name"), "", "no column test"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_unclear_files_are_refused(tmp_path, name):
    content, settings, message = REFUSED[name]
    with pytest.raises(WardhouseError, match=f"Site 'ours': .*labs.csv: .*{message}"):
        read(tmp_path, content, settings)


def test_times_with_and_without_a_zone_are_not_compared(tmp_path):
    with pytest.raises(WardhouseError, match="Set `time_zone`"):
        read(tmp_path, dated("2020-01-02T13:05:00Z", "2020-01-13T01:00+01:00"))


@pytest.mark.parametrize("clock", ["", " 00:00:00"])
def test_dates_alone_are_known_when_the_day_ends(tmp_path, clock):
    labs = "".join(f"1,2020-01-{day}{clock},NA,140\n" for day in (13, 14, 15))
    files = {"stays.csv": STAYS, "labs.csv": "id,time,test,Größe\n" + labs}
    query = land(tmp_path, MAPPING.format(settings=""), files)
    midnight = EXPECTED[1][1]
    assert query("select min(second), min(known_second) from labs") == [
        (midnight + 12 * 3600, midnight + 24 * 3600)
    ]


def test_the_hour_that_repeats_is_read_as_the_later_one(tmp_path):
    labs = dated("2020-10-25 02:30", "2020-10-25 02:30+01:00")
    mapping = "time_zone: Europe/Berlin" + MAPPING.format(settings="")
    query = land(tmp_path, mapping, {"stays.csv": STAYS, "labs.csv": labs})
    later = datetime(2020, 10, 25, 1, 30, tzinfo=UTC).timestamp()
    assert query("select distinct second from labs") == [(later,)]


def test_only_what_changed_is_read_again(tmp_path):
    def landed():
        folder = tmp_path / ".wardhouse" / "landing"
        return {(path.name, path.stat().st_mtime_ns) for path in folder.iterdir()}

    mapping = MAPPING.format(settings="")
    land(tmp_path, mapping, {"stays.csv": STAYS, "labs.csv": CLEAN})
    before = landed()
    land(tmp_path, mapping.replace("sodium, unit: mmol/L", "glucose, unit: mg/dL"), {})
    assert landed() == before
    query = land(tmp_path, mapping, {"labs.csv": CLEAN.replace("140.5", "141")})
    assert query("select max(number) from labs") == [(141,)]
    assert len(landed() & before) == 2  # the stays, as text and typed


def test_a_parquet_file_is_never_in_memory_whole(tmp_path):
    path = tmp_path / "values.parquet"
    pq.write_table(pa.table({"value": np.random.default_rng(0).random(2_000_000)}), path)
    before = pa.total_allocated_bytes()
    with open_parquet(path) as file:
        held = max(pa.total_allocated_bytes() - before for _ in file.iter_batches())
    assert held < path.stat().st_size / 2
