"""Find a site's tables among the files as they were downloaded."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from models_py.base.errors import WardhouseError
from models_py.sources.landing.formats import RawTable

EXTENSIONS = (".parquet", ".csv", ".csv.gz")
PART_NAME = re.compile(r".*\d.*\.(parquet|csv|csv\.gz)", re.IGNORECASE)  # part-0.csv, 00001.parquet
# BigQuery's measurement-000000000000.csv, or labevents_2.csv. A year or a date numbers no shard.
SHARD_NAME = re.compile(
    r"(?P<table>.*?)[-_.]?(?:part[-_]?)?(?<!\d)(?P<number>0\d+|\d{1,3})\.(parquet|csv|csv\.gz)"
)
BIGQUERY_DIGITS = 12
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar", ".xz", ".bz2", ".zst")
MAX_FOLDER_DEPTH = 4
MAX_ARCHIVES_NAMED = 5


def find_tables(folder: Path, tables: list[RawTable]) -> dict[str, list[Path]]:
    """Each table's file, numbered shards, or parts in a folder of its name, in any letter case."""
    table_named = {name: table.name for table in tables for name in [table.name, *table.file_names]}
    copies: dict[str, dict[Path, list[Path]]] = {}  # table -> the folder that holds it -> files
    archives = []
    for file in _files_under(folder):
        stem, dot, extension = file.name.lower().partition(".")
        homes = [parent for parent in file.parents[:2] if parent.name.lower() in table_named]
        home_of = table_named[homes[0].name.lower()] if homes else None
        shard = SHARD_NAME.fullmatch(file.name.lower())
        if stem in table_named and dot + extension in EXTENSIONS:
            name, place = table_named[stem], file.parent
        elif shard and shard["table"] in table_named:
            name = table_named[shard["table"]]
            place = homes[0] if home_of == name else file.parent
        elif home_of and PART_NAME.fullmatch(file.name):
            name, place = home_of, homes[0]
        else:
            archives += [file.relative_to(folder)] if is_archive(file) else []
            continue
        copies.setdefault(name, {}).setdefault(place, []).append(file)
    _refuse_missing([table for table in tables if table.name not in copies], folder, archives)
    files = {name: _only_copy(name, places) for name, places in copies.items()}
    for table in tables:
        _refuse_broken_shards(table, files.get(table.name, []))
    return files


def is_archive(file: Path) -> bool:
    return file.name.lower().endswith(ARCHIVES)


def _refuse_missing(absent: list[RawTable], folder: Path, archives: list[Path]) -> None:
    # An optional table that is there but packed must not pass for one that the site lacks.
    packed = {
        table.name: packs
        for table in absent
        if (packs := [archive for archive in archives if _is_named_after(archive, table)])
    }
    missing = [table.name for table in absent if table.name in packed or not table.is_optional]
    if not missing:
        return
    problem = (
        f"no file for table {', '.join(missing)} under {folder} "
        f"(looked for {', '.join(EXTENSIONS)})."
    )
    all_packed = len(packed) == len(missing)
    suspects = sorted(
        {pack for packs in packed.values() for pack in packs} if all_packed else archives
    )
    if suspects:
        more = ", ..." if len(suspects) > MAX_ARCHIVES_NAMED else ""
        named = ", ".join(map(str, suspects[:MAX_ARCHIVES_NAMED])) + more
        problem += f" Archives are not read: unpack {named} there."
    if not packed:
        advice = "If the table is in none, list it" if suspects else "To build without, list it"
        problem += f" {advice} under skip_tables in sites.yml."
    raise WardhouseError(problem)


def _is_named_after(archive: Path, table: RawTable) -> bool:
    """measurement.csv.zip, pharma_records_csv.tar.gz or measurement/part-1.zip."""
    names = "|".join(map(re.escape, [table.name, *table.file_names]))
    pattern = rf"(^|/)({names})([-_](csv|parquet)|[-_]?\d+)?[./]"
    return bool(re.search(pattern, archive.as_posix().lower()))


def _refuse_broken_shards(table: RawTable, files: list[Path]) -> None:
    """A missing shard would lose rows, and shards beside the whole table would repeat them."""
    names = [table.name, *table.file_names]
    shards: dict[Path, list[str]] = {}
    for file in files:
        if (shard := SHARD_NAME.fullmatch(file.name.lower())) and shard["table"] in names:
            shards.setdefault(file.parent, []).append(shard["number"])
    whole = [file for file in files if _part_name(file).name in names]
    for folder, written in shards.items():
        if whole:
            raise WardhouseError(
                f"table {table.name} is in {whole[0]} and also in numbered files. Keep one form."
            )
        numbers = sorted(map(int, written))
        first = 0 if len(written[0]) == BIGQUERY_DIGITS else min(numbers[0], 1)
        for expected, number in enumerate(numbers, first):
            if number != expected:
                fault = f"lack number {expected}" if number > expected else f"have {number} twice"
                raise WardhouseError(
                    f"the numbered files of table {table.name} in {folder} {fault}. "
                    "Give it one complete export."
                )


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, subfolders, files in os.walk(folder, followlinks=True):
        too_deep = len(Path(parent).relative_to(folder).parts) >= MAX_FOLDER_DEPTH
        subfolders[:] = [] if too_deep else [name for name in subfolders if name[0] != "."]
        yield from (Path(parent, name) for name in files if name[0] not in "._")


def _only_copy(name: str, places: dict[Path, list[Path]]) -> list[Path]:
    """A download unpacked in place leaves x.csv beside x.csv.gz; two folders are two releases."""
    if len(places) > 1:
        raise WardhouseError(
            f"table {name} is in more than one folder: {', '.join(sorted(map(str, places)))}. "
            "Point `path` at one release."
        )
    (files,) = places.values()
    newest = {
        _part_name(file): file for file in sorted(files, key=lambda file: file.stat().st_mtime_ns)
    }
    parquet = {_part_name(file) for file in files if file.suffix.lower() == ".parquet"}
    text = {_part_name(file) for file in files if file.suffix.lower() != ".parquet"}
    if parquet and text and parquet != text:
        raise WardhouseError(
            f"table {name} has Parquet and CSV files that are not the same parts, such as "
            f"{newest[min(parquet ^ text)]}. Keep one complete form."
        )
    return sorted(newest.values())


def _part_name(file: Path) -> Path:
    """The same for each form of a part: csv/part-0.csv.gz and parquet/part-0.parquet."""
    folder = file.parent.parent if file.parent.name.lower() in ("csv", "parquet") else file.parent
    return folder / re.sub(r"\.(parquet|csv|csv\.gz)$", "", file.name.lower())


def release_of(folder: Path) -> str | None:
    """PhysioNet ends a download's folder name with its release: mimiciv/3.1, mimic-iv-3.1."""
    match = re.search(r"(?:^|[-_ v])(\d+\.\d+(?:\.\d+)?)$", folder.name)
    return match[1] if match else None
