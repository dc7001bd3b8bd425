"""Any file of an extract as a table of text, in batches."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.reader.excel import ExcelReader

from models_py.base.errors import WardhouseError
from models_py.sources.landing.cache import naming_file
from models_py.sources.landing.readers import (
    HEAD_CHARACTERS,
    MAX_TITLE_LINES,
    Damage,
    Header,
    bind_columns,
    header_candidates,
    open_bytes,
    open_parquet,
    parse_text,
    refuse_many_columns,
)
from models_py.sources.local.mapping import Reading
from models_py.sources.local.merged_cells import merged_spans, with_merged_values

TEXT_EXTENSIONS = (".csv", ".tsv", ".psv", ".txt")
EXTENSIONS = (
    *TEXT_EXTENSIONS,
    *(f"{extension}.gz" for extension in TEXT_EXTENSIONS),
    *(".parquet", ".xlsx", ".sas7bdat", ".xpt"),
)
BATCH_ROWS = 10_000
Wanted = Sequence[str]  # column names in lower case; none for all columns
Batches = Iterator[pa.RecordBatch]


def preview(path: Path, max_rows: int, reading: Reading | None = None) -> pa.Table:
    """The first rows of any supported file, under its own column names. An empty cell is null."""
    batches: list[pa.RecordBatch] = []
    with naming_file(path):
        for batch in read_file(path, reading or Reading(), (), Damage()):
            trimmed = [pc.utf8_trim_whitespace(column) for column in batch.columns]
            cells = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
            batches.append(pa.record_batch(cells, names=batch.column_names))
            if sum(map(len, batches)) >= max_rows:
                break
    return pa.Table.from_batches(batches).slice(0, max_rows) if batches else pa.table({})


def is_text(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(TEXT_EXTENSIONS)


def read_file(
    path: Path, reading: Reading, wanted: Wanted, damage: Damage, amounts: Wanted = ()
) -> Batches:
    if is_text(path):
        return _read_text(path, reading, wanted, damage)
    if path.suffix.lower() == ".xlsx":
        return _read_xlsx(path, reading, wanted, amounts)
    readers = {".parquet": _read_parquet, ".sas7bdat": _read_sas, ".xpt": _read_sas}
    if path.suffix.lower() not in readers:
        raise WardhouseError(f"its name ends in none of {', '.join(EXTENSIONS)}")
    return readers[path.suffix.lower()](path, reading, wanted)


def open_text(path: Path, reading: Reading) -> io.TextIOWrapper:
    encoding = "utf-8-sig" if reading.encoding == "utf-8" else reading.encoding
    return io.TextIOWrapper(open_bytes(path), encoding, errors="replace")


def find_header(path: Path, reading: Reading, wanted: Wanted) -> Header:
    with open_text(path, reading) as file:
        lines = file.read(HEAD_CHARACTERS).split("\n")
    if "\0" in lines[0]:
        raise WardhouseError(_not_in_encoding("the first line", reading))
    header = _likeliest(list(header_candidates(lines)), wanted)
    names = [name.strip().lower() for name in header.names]
    if any("\ufffd" in name for name in names) and not (wanted and {*wanted} <= {*names}):
        raise WardhouseError(_not_in_encoding("the header", reading))
    return header


def positions_of(names: list[str], wanted: Wanted) -> dict[str, int]:
    if wanted:
        return bind_columns([name.strip().lower() for name in names], wanted)
    refuse_many_columns(names)
    return {name.strip(): position for position, name in enumerate(names) if name.strip()}


def _likeliest(candidates: list[Header], wanted: Wanted) -> Header:
    """The first line with the most wanted columns or, if none are named, the most words."""

    def score(header: Header) -> int:
        names = {name.strip().lower() for name in header.names}
        return len(names & {*wanted}) if wanted else sum(name[:1].isalpha() for name in names)

    return max(candidates, key=score, default=Header())


def _not_in_encoding(place: str, reading: Reading) -> str:
    return (
        f"{place} is not {reading.encoding} text. Set `encoding` in the mapping file: "
        "Excel on Windows saves cp1252, or utf-16 as 'Unicode Text'"
    )


def _read_text(path: Path, reading: Reading, wanted: Wanted, damage: Damage) -> Batches:
    header = find_header(path, reading, wanted)
    positions = positions_of(header.names, wanted)
    try:
        with open_bytes(path) as file:
            yield from parse_text(file, header, positions, reading.encoding, damage)
    except UnicodeError:
        raise WardhouseError(_not_in_encoding("the file", reading)) from None
    except pa.ArrowInvalid as error:
        if position := re.search(r"column #(\d+).*invalid UTF8", str(error)):
            column = f"column {header.names[int(position[1])].strip()}"
            raise WardhouseError(_not_in_encoding(column, reading)) from None
        raise


def _read_parquet(path: Path, reading: Reading, wanted: Wanted) -> Batches:
    with open_parquet(path) as file:
        names = file.schema_arrow.names
        chosen = {name: names[at] for name, at in positions_of(names, wanted).items()}
        for batch in file.iter_batches(columns=list(chosen.values())):
            yield pa.record_batch({name: _as_text(batch[chosen[name]], reading) for name in chosen})


def _read_sas(path: Path, reading: Reading, wanted: Wanted) -> Batches:
    encoding = "infer" if path.suffix.lower() == ".sas7bdat" else reading.encoding
    try:
        with pd.read_sas(path, chunksize=BATCH_ROWS, encoding=encoding) as chunks:
            for chunk in chunks:
                positions = positions_of(list(chunk.columns), wanted)
                columns = {name: pa.array(chunk.iloc[:, at]) for name, at in positions.items()}
                yield pa.record_batch({name: _as_text(columns[name], reading) for name in columns})
    except UnicodeError:
        raise WardhouseError(_not_in_encoding("the file", reading)) from None


def _as_text(cells: pa.Array, reading: Reading) -> pa.Array:
    """Numbers get the declared decimal mark, to agree with those that were typed as text."""
    if pa.types.is_duration(cells.type):
        seconds = cells.cast(pa.duration("s"), safe=False).cast(pa.int64())
        return pc.binary_join_element_wise(seconds.cast(pa.string()), "s", " ")
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        # Arrow would write the id 12345678901 as 1.2345678901e+10.
        is_whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        whole = pc.if_else(is_whole, cells, None).cast(pa.int64()).cast(pa.string())
        text = pc.coalesce(whole, cells.cast(pa.string()))
    elif pa.types.is_decimal(cells.type):
        text = cells.cast(pa.string())
    else:
        return cells.cast(pa.string())
    return pc.replace_substring(text, ".", reading.decimal or ".")


def _read_xlsx(path: Path, reading: Reading, wanted: Wanted, amounts: Wanted) -> Batches:
    with path.open("rb") as file:
        reader = ExcelReader(file, read_only=True, data_only=True)
        reader.read()
        book = reader.wb
        if reading.sheet not in book.sheetnames and (reading.sheet or len(book.sheetnames) > 1):
            raise WardhouseError(f"set `sheet` to one of {', '.join(book.sheetnames)}")
        sheet = book[reading.sheet or book.sheetnames[0]]
        # A read-only sheet does not list its merged cells, so they are read from its XML.
        parts = {listed.name: link.target for listed, link in reader.parser.find_sheets()}
        with reader.archive.open(parts[sheet.title]) as xml:
            spans = merged_spans(xml)
        sheet.reset_dimensions()  # some programs state a smaller size than the sheet has
        rows = ([_cell_text(cell, reading) for cell in row] for row in sheet.values)
        head = list(islice(rows, MAX_TITLE_LINES))
        lines = [
            [merged.get(at, cell) for at, cell in enumerate(row)]
            for row, merged in with_merged_values(head, spans)
        ]
        header = _likeliest([Header(row, lines=at) for at, row in enumerate(lines, 1)], wanted)
        positions = positions_of(header.names, wanted)
        body = with_merged_values(chain(head[header.lines :], rows), spans, header.lines + 1)
        cells = (_row_cells(row, merged, positions, amounts) for row, merged in body)
        while batch := list(islice(cells, BATCH_ROWS)):
            yield pa.RecordBatch.from_pylist(batch)


def _row_cells(
    row: list[str], merged: dict[int, str], positions: dict[str, int], amounts: Wanted
) -> dict[str, str]:
    """A row with no cell of its own only makes the one above taller. An amount counts once."""
    cells = {name: row[at] if at < len(row) else "" for name, at in positions.items()}
    if not merged:
        return cells
    cells |= {name: "" for name, at in positions.items() if at in merged}
    if any(cells.values()):
        spread = {name: merged[at] for name, at in positions.items() if at in merged}
        cells |= {name: value for name, value in spread.items() if name not in amounts}
    return cells


def _cell_text(cell: Any, reading: Reading) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", reading.decimal or ".")
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds():.0f} s"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)
