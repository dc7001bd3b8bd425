"""Stream the wanted columns of a raw file, bound by name."""

import csv
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
from isal import igzip

from models_py.base.errors import WardhouseError
from models_py.sources.landing.formats import RawTable

BLOCK_BYTES = 4 << 20  # also the limit on the length of one row
HEAD_CHARACTERS = 1 << 20  # also the limit on the length of the first line
MAX_COLUMNS = 10_000
MAX_TITLE_LINES = 30
SEPARATORS = ",;\t|"


@dataclass
class Damage:
    """The rows of one table that could not be read."""

    rows: int = 0
    first: str = ""

    def add(self, rows: int, description: str) -> None:
        self.rows += rows
        self.first = self.first or description


@dataclass
class Header:
    names: list[str] = field(default_factory=list)
    separator: str = ","
    lines: int = 0


def read_batches(path: Path, table: RawTable, damage: Damage) -> Iterator[pa.RecordBatch]:
    """The table's columns that the file has, by their declared names."""
    if path.suffix.lower() == ".parquet":
        return _read_parquet(path, table)
    return _read_text(path, table, damage)


def bind_columns(
    names: list[str], columns: Collection[str], optional: Collection[str] = ()
) -> dict[str, int]:
    """The position of each of `columns` among a header's tidied names."""
    refuse_many_columns(names)
    if missing := [column for column in columns if column not in (*names, *optional)]:
        has = ", ".join(names)[:400] or "no header"
        raise WardhouseError(f"no column {', '.join(missing)} (the file has {has})")
    if twice := [column for column in columns if names.count(column) > 1]:
        raise WardhouseError(f"column {twice[0]} appears twice")
    return {column: names.index(column) for column in columns if column in names}


def refuse_many_columns(header: list[str]) -> None:
    if len(header) > MAX_COLUMNS:
        raise WardhouseError(f"more than the limit of {MAX_COLUMNS:,} columns")


def _tidy(names: list[str], table: RawTable) -> list[str]:
    tidied = (name.strip().lower() for name in names)
    return [table.column_aliases.get(name, name) for name in tidied]


def open_parquet(path: Path) -> pq.ParquetFile:
    """By default, Arrow would keep all that it has read of the file in memory."""
    return pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16)


def _read_parquet(path: Path, table: RawTable) -> Iterator[pa.RecordBatch]:
    with open_parquet(path) as file:
        names = file.schema_arrow.names
        positions = bind_columns(_tidy(names, table), table.columns, table.optional_columns)
        wanted = [names[position] for position in positions.values()]
        for batch in file.iter_batches(columns=wanted):
            yield batch.select(wanted).rename_columns(list(positions))


def open_bytes(path: Path) -> IO[bytes]:
    return igzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def header_candidates(lines: Iterable[str]) -> Iterator[Header]:
    """Each of the first lines, split at each separator. Lines above the header are a title."""
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        if number == 1 and len(line) >= HEAD_CHARACTERS:
            raise WardhouseError(
                f"the first line is longer than the limit of {HEAD_CHARACTERS:,} characters"
            )
        for separator in SEPARATORS:
            with suppress(csv.Error):  # a cell too long to be a column's name
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                yield Header(cells, separator, number)


def _read_text(path: Path, table: RawTable, damage: Damage) -> Iterator[pa.RecordBatch]:
    with open_bytes(path) as file:
        lines = file.read(BLOCK_BYTES).splitlines()
    header = max(
        header_candidates(line.decode("utf-8-sig", errors="replace") for line in lines),
        key=lambda line: len({*_tidy(line.names, table)} & {*table.columns}),
        default=Header(),
    )
    positions = bind_columns(_tidy(header.names, table), table.columns, table.optional_columns)
    with open_bytes(path) as file:
        yield from parse_text(file, header, positions, table.encoding, damage)


@contextmanager
def _naming_row_limit() -> Iterator[None]:
    try:
        yield
    except pa.ArrowInvalid as error:
        if "straddles" not in str(error):
            raise
        raise WardhouseError(
            f"a row is longer than the limit of {BLOCK_BYTES >> 20} MB, or has an open quote"
        ) from None


def parse_text(
    file: IO[bytes], header: Header, positions: dict[str, int], encoding: str, damage: Damage
) -> Iterator[pa.RecordBatch]:
    """The rows below the header, as text."""
    wanted = [str(position) for position in positions.values()]
    uneven_rows = last_damaged_row = 0

    def on_uneven_row(row: arrow_csv.InvalidRow) -> str:
        nonlocal uneven_rows, last_damaged_row
        uneven_rows += 1
        if lines := len(row.text.strip(SEPARATORS + " ").splitlines()):
            fields = f"{row.actual_columns} fields, not {row.expected_columns}"
            damage.add(lines, f"row {row.number} has {fields if lines == 1 else 'an open quote'}")
            last_damaged_row = row.number if lines == 1 else 0
        return "skip"

    rows_read = header.lines
    with _naming_row_limit():
        reader = arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(
                column_names=[str(position) for position in range(len(header.names))],
                skip_rows=header.lines,
                block_size=BLOCK_BYTES,
                use_threads=False,
                encoding=encoding,
            ),
            arrow_csv.ParseOptions(
                delimiter=header.separator,
                newlines_in_values=True,
                invalid_row_handler=on_uneven_row,
            ),
            arrow_csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
                # Only an empty cell is missing: "None" is a charted oxygen device.
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        for batch in reader:
            rows_read += batch.num_rows
            yield batch.rename_columns(list(positions))
    # Arrow numbers the rows that it skips too, so this is the number of the file's last row.
    if last_damaged_row >= rows_read + uneven_rows:
        raise WardhouseError("the last row is incomplete, so the file was cut short")
