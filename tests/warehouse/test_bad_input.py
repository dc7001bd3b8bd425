"""Bad input gets one message with its cause; untidy input gives the same rows as clean input."""

import gzip

import pandas as pd
import pyarrow.parquet as pq
import pytest

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.manifest import land_sites
from tests.support import dbt, write_raw, write_sites
from tests.warehouse.mimic_traps import mimic_iv_stay

HEADER = "stay_id,charttime,itemid,value,valuenum"
FIRST = '1,2150-03-10 09:00:00,220045,"80, regular",80'
SECOND = "1,2150-03-10 10:00:00,226732,None,"
CLEAN = f"{HEADER}\n{FIRST}\n{SECOND}\n"


@pytest.fixture
def home(tmp_path):
    write_sites(tmp_path, {"ours": {"format": "mimic_iv", "path": "raw"}})
    write_raw(
        tmp_path / "raw", "mimic_iv", **{name: [row] for name, row in mimic_iv_stay(1).items()}
    )
    (tmp_path / "raw" / "chartevents.csv").write_text(CLEAN)
    return tmp_path


def land(home):
    """The manifest's entry for chartevents, and the rows that landed."""
    workspace = Workspace.locate(home)
    files = land_sites(workspace, 1, print)["files"]
    (entry,) = (file for file in files if file["source_table"] == "chartevents")
    return entry, pq.read_table(workspace.landing / entry["landed_file"]).to_pylist()


def refusal(home):
    with pytest.raises(WardhouseError) as raised:
        land(home)
    return str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "valuenum,value,extra,itemid,charttime,stay_id\n"
        '80,"80, regular","a\nb",220045,2150-03-10 09:00:00,1\n'
        ",None,,226732,2150-03-10 10:00:00,1\n",
        CLEAN.replace(HEADER, '"STAY_ID"," CHARTTIME",ITEMID,Value,VALUENUM'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("80; ", "80, "),
        CLEAN.replace(",", "\t").replace("80\t ", "80, "),
        f"Export of 1 May\n\n{HEADER}\n\n{FIRST}\n,,,,\n{SECOND}\n\n",
        CLEAN.replace("\n1,", "\n 1.0 ,")
        .replace(":00:00", ":00")
        .replace("2150-03-10", "2150/03/10"),
        CLEAN.replace("220045", " 220045 ").rstrip(),
    ],
    ids=["reordered", "header", "windows", "semicolons", "tabs", "title", "spellings", "padded"],
)
def test_untidy_files_give_the_same_rows(home, text):
    _, clean = land(home)
    assert [row["value"] for row in clean] == ["80, regular", "None"]
    (home / "raw" / "chartevents.csv").write_bytes(text.encode())
    assert land(home)[1] == clean


def test_parquet_and_gzip_in_any_case_and_folder(home):
    _, clean = land(home)
    plain = home / "raw" / "chartevents.csv"
    table = pd.read_csv(plain, keep_default_na=False, na_values=[""], parse_dates=["charttime"])
    plain.unlink()
    packed = home / "raw" / "icu" / "ChartEvents.CSV.GZ"
    packed.parent.mkdir()
    packed.write_bytes(gzip.compress(CLEAN.encode()))
    assert land(home)[1] == clean
    packed.unlink()
    table.rename(columns=str.upper).to_parquet(packed.parent / "CHARTEVENTS.parquet")
    assert land(home)[1] == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("valuenum", "valnum"), "no column valuenum"),
        ("", "no column stay_id"),
        (CLEAN.replace(HEADER, HEADER + ",value"), "column value appears twice"),
        (CLEAN + "1,2150-03-10 1", "cut short"),
        (CLEAN.replace(SECOND, f"1,2\n{SECOND}"), "row 3 has 2 fields"),
        (CLEAN.replace("2150-03-10", "03/10/50"), "column charttime holds '03/10/50"),
        (CLEAN.replace('",80', '",eighty'), "column valuenum holds 'eighty'"),
        (CLEAN.replace('regular"', "regular"), "quote"),
        (CLEAN.replace("None", "Néant"), "UTF8"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(home, content, cause):
    file = home / "raw" / "chartevents.csv"
    file.write_bytes(content.encode("latin-1"))
    message = refusal(home)
    assert message.startswith(f"Site 'ours': {file}: ")
    assert cause in message


@pytest.mark.parametrize("name", ["chartevents.csv.gz", "chartevents.parquet"])
def test_a_packed_file_of_zero_bytes_is_named(home, name):
    (home / "raw" / "chartevents.csv").unlink()
    (home / "raw" / name).touch()
    assert refusal(home).startswith(f"Site 'ours': {home / 'raw' / name}: ")


def test_parts_are_read_once_each_whatever_their_form(home):
    (home / "raw" / "chartevents.csv").unlink()
    parts = home / "raw" / "chartevents"
    parts.mkdir()
    (parts / "part-0.csv").write_text(CLEAN)
    for name in ("part-0", "part-1", "part-2"):
        (parts / f"{name}.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert land(home)[0]["landed_rows"] == 6
    (parts / "part-9.parquet").touch()
    assert "not the same parts" in refusal(home)


def test_one_corrupt_row_in_many_is_counted(home):
    lines = [HEADER, "1,2", *[FIRST] * 20_000]
    (home / "raw" / "chartevents.csv").write_text("\n".join(lines))
    entry, _ = land(home)
    assert (entry["landed_rows"], entry["unreadable_rows"]) == (20_000, 1)


def test_a_missing_table_is_named_unless_skipped(home):
    (home / "raw" / "chartevents.csv").unlink()
    assert "Site 'ours': no file for table chartevents" in refusal(home)
    write_sites(home, {"ours": {"format": "mimic_iv", "path": "raw", "skip_tables": "CHARTEVENTS"}})
    entry, landed = land(home)
    assert (entry["is_skipped"], landed) == (True, [])


def test_two_releases_under_one_path_are_refused(home):
    write_raw(home / "raw" / "old", "mimic_iv")
    assert "more than one folder" in refusal(home)


def test_release_3_0_is_refused(home):
    (home / "raw").rename(home / "3.0")
    write_sites(home, {"ours": {"format": "mimic_iv", "path": "3.0"}})
    assert "Use 3.1" in refusal(home)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("site: {}", "Did you mean 'sites'?"),
        (
            "sites: {a: {format: mimic_vi, path: raw}}",
            "sites > a > format: Unknown format 'mimic_vi'",
        ),
        ("sites: {a: {format: eicu, pth: raw}}", "Did you mean 'path'?"),
        ("sites: {a: {format: eicu}}", "sites > a > path: Field required"),
        ("sites: {a: {format: eicu, path: raw, skip_tables: [labs]}}", "Did you mean 'lab'?"),
        ("sites: {a: {format: eicu, path: raw, skip_tables: [patient]}}", "cannot be skipped"),
        ("sites: {a: {format: eicu, path: raw, disjoint_from: [b]}}", "Unknown site 'b'"),
        ("sites: {a: {format: eicu, path: nowhere}}", "nowhere, is not a folder"),
        (
            "sites:\n  a: {format: eicu, path: raw}\n  a: {format: eicu, path: raw}",
            "'a' appears twice",
        ),
        ("sites:\n  a: {format: eicu\n", "line 3"),
        ('sites: {"a\\0": {format: eicu, path: raw}}', "control character"),
        ("sites: [a, b]", "Expected `key: value`"),
        ("sites: " + "[" * 100 + "]" * 100, "nested"),
    ],
)
def test_a_mistake_in_sites_yml_is_named(home, text, cause):
    (home / "sites.yml").write_text(text)
    message = refusal(home)
    assert "sites.yml" in message
    assert cause in message


def test_a_bare_build_says_how_to_get_a_sites_yml(tmp_path):
    result = dbt(tmp_path, "build")
    assert result.returncode != 0
    assert result.stdout.count("Run `wardhouse synth`") == 1


def test_a_moved_item_id_and_a_contradictory_stay_stop_the_build(home):
    (home / "raw" / "d_labitems.csv").write_text("itemid,label\n50912,Lymphocytes\n")
    with (home / "raw" / "icustays.csv").open("a") as file:
        file.write("1,1,1,,2150-03-11 08:00:00,2150-03-12 08:00:00\n")
    result = dbt(home, "build", "--select", "+staged_events")
    assert result.returncode != 0
    assert "Site 'ours': the dictionary calls code 50912 of labevents" in result.stdout
    assert "Site 'ours': stay 1 appears more than once" in result.stdout
