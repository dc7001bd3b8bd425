"""Finding a table that comes in shards, or is still packed."""

import pytest

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.landing.discovery import find_tables
from models_py.sources.landing.formats import load_format
from models_py.sources.manifest import plan_sites
from tests.support import write_sites


def find(folder, files, tables=("measurement",), source_format="omop"):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    found = find_tables(folder, [load_format(source_format).tables[name] for name in tables])
    return {name: [str(file.relative_to(folder)) for file in found[name]] for name in found}


@pytest.mark.parametrize(
    "files",
    [
        ["measurement-000000000000.csv", "measurement-000000000001.csv"],
        ["measurement000000000000.csv.gz", "measurement000000000001.csv.gz"],
        ["cdm/MEASUREMENT_000000000000.parquet"],
        ["measurement_1.csv", "measurement_2.csv"],
        ["measurement.part-00.csv", "measurement.part-01.csv"],
        ["measurement/a/measurement-0.csv", "measurement/b/measurement-0.csv"],
        ["measurement/000000000000.csv", "measurement/000000000001.csv"],
    ],
)
def test_shards_are_parts(tmp_path, files):
    assert find(tmp_path, files) == {"measurement": files}


def test_a_dated_copy_or_a_longer_name_is_no_shard(tmp_path):
    others = ["measurement_2019.csv", "measurement-20240101.csv", "measurement_old_1.csv"]
    assert find(tmp_path, ["measurement.csv", *others]) == {"measurement": ["measurement.csv"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["measurement-000000000000.csv", "measurement-000000000002.csv"], "lack number 1"),
        (["measurement-000000000001.csv"], "lack number 0"),
        (["measurement_2.csv"], "lack number 1"),
        (["measurement_1.csv", "measurement-001.csv"], "have 1 twice"),
        (["measurement.csv", "measurement-000000000000.csv"], "Keep one form"),
    ],
)
def test_shards_that_would_lose_or_repeat_rows_are_refused(tmp_path, files, message):
    with pytest.raises(WardhouseError, match=message):
        find(tmp_path, files)


@pytest.mark.parametrize(
    ("source_format", "table", "archive"),
    [
        ("hirid", "pharma_records", "raw_stage/pharma_records_csv.tar.gz"),
        ("omop", "measurement", "MEASUREMENT.csv.zip"),
        ("omop", "measurement", "measurement/part-1.zip"),
        ("omop", "visit_detail", "visit_detail.zip"),
    ],
)
def test_a_packed_table_must_be_unpacked_and_not_skipped(tmp_path, source_format, table, archive):
    with pytest.raises(WardhouseError, match=f"unpack {archive} there.$"):
        find(tmp_path, [archive, "other.zip"], [table], source_format)


def test_any_archive_may_hold_a_missing_table(tmp_path):
    with pytest.raises(WardhouseError, match=r"unpack reference_data\.tar\.gz .* skip_tables"):
        find(tmp_path, ["reference_data.tar.gz"], ["general_table"], "hirid")


def test_an_archive_beside_the_tables_is_passed_over(tmp_path):
    files = ["measurement.csv", "measurement.zip", "concept_ancestor.zip"]
    assert find(tmp_path, files, ["measurement", "concept"]) == {"measurement": files[:1]}


def test_a_path_that_is_an_archive_must_be_unpacked(tmp_path):
    write_sites(tmp_path, {"ours": {"format": "omop", "path": "cdm.zip"}})
    (tmp_path / "cdm.zip").touch()
    with pytest.raises(WardhouseError, match="Unpack it"):
        plan_sites(Workspace.locate(tmp_path))
