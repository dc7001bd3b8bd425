"""All files of one table as one Parquet file of text, so that each is parsed once."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from models_py.base.errors import WardhouseError
from models_py.sources.landing.cache import LandedTable, naming_file, refuse_much_damage
from models_py.sources.landing.formats import RawTable
from models_py.sources.landing.readers import Damage, Header, parse_text
from models_py.sources.local.files import Batches, find_header, is_text, positions_of, read_file
from models_py.sources.local.fill_down import FILE, FillDown, Runs
from models_py.sources.local.mapping import Reading

SMALL_FILE_BYTES = 256 << 10
POOL_BYTES = 4 << 20
# Not NA, which is also a code for sodium.
EMPTY = pa.array(["NaN", "nan", "NaT", "NULL", "null", "#N/A"])


def find_files(folder: Path, pattern: str) -> list[Path]:
    if Path(pattern).is_absolute() or not Path(pattern).parts:
        raise WardhouseError(f"`file: {pattern}` must be relative to the site's folder, {folder}.")
    if (folder / pattern).is_file():
        return [folder / pattern]
    # Before Python 3.12, glob() cannot be told to ignore case.
    any_case = "".join(
        f"[{sign.lower()}{sign.upper()}]" if sign.isalpha() else sign for sign in pattern
    )
    try:
        matches = list(folder.glob(pattern if "[" in pattern else any_case))
    except ValueError as error:
        raise WardhouseError(f"`file: {pattern}`: {error}.") from None
    # macOS and Excel leave hidden companions beside a file.
    files = {file for file in matches if not file.name.startswith((".", "~$")) and file.is_file()}
    if not files:
        raise WardhouseError(f"no file matches {pattern} in {folder}.")
    for file in files:
        if file.suffix == ".gz" and file.with_suffix("") in files:
            raise WardhouseError(f"{pattern} matches {file.name} both packed and unpacked.")
    return sorted(files, key=str)


@dataclass
class TextTable(LandedTable):
    """Its columns are `file`, a position in `raw_files`, and c0, c1, ... for those in `wanted`."""

    reading: Reading
    wanted: list[str]
    fill_down: list[str] = field(default_factory=list)
    runs: Runs = field(default_factory=dict)
    amounts: list[str] = field(default_factory=list)  # the columns whose values are added up

    @classmethod
    def of(
        cls, name: str, files: list[Path], columns: list[str], reading: Reading, folder: Path
    ) -> "TextTable":
        wanted = sorted({column.strip().lower() for column in columns})
        if not wanted:
            raise WardhouseError(f"the mapping names no column of table {name}.")
        types = {"file": "bigint"} | {f"c{at}": "varchar" for at in range(len(wanted))}
        return cls(RawTable(name, types, "text"), files, folder, reading, wanted)

    def column(self, name: str) -> str:
        return f"c{self.wanted.index(name.strip().lower())}"

    @cached_property
    def may_group_with_points(self) -> bool:
        """Whether 1.234 could be over a thousand, as in files that separate with semicolons."""
        first = [file for file in self.raw_files[:1] if is_text(file)]
        return any(find_header(file, self.reading, self.wanted).separator == ";" for file in first)

    def _settings(self) -> object:
        mark = None if all(map(is_text, self.raw_files)) else self.reading.decimal
        filling = [self.fill_down, self.runs, self.amounts if self._has_workbook() else None]
        return [self.wanted, self.reading.encoding, self.reading.sheet, mark, filling]

    def _has_workbook(self) -> bool:
        return any(file.suffix.lower() == ".xlsx" for file in self.raw_files)

    def _batches(self, total: Damage) -> Batches:
        batches = self._parsed(total)
        if self.fill_down:
            # Before NULL becomes empty: it says "unknown", not "as above".
            batches = map(FillDown(self.fill_down, self.runs), filter(len, batches))
        for batch in batches:
            cells = [
                pc.if_else(pc.is_in(column, EMPTY), None, column) for column in batch.columns[1:]
            ]
            yield _with_content(batch[FILE], cells, list(self.table.columns))

    def _parsed(self, total: Damage) -> Batches:
        for header, pool in self._pools():
            if header and (batches := self._parse_pool(header, pool)) is not None:
                yield from batches
            else:
                for position, _ in pool:
                    yield from self._parse_file(position, total)

    def _parse_file(self, position: int, total: Damage) -> Batches:
        file, damage, rows = self.raw_files[position], Damage(), 0
        with naming_file(file):
            for batch in read_file(file, self.reading, self.wanted, damage, self.amounts):
                rows += len(batch)
                yield self._tidied(batch, pa.repeat(position, len(batch)))
            refuse_much_damage(damage, rows)
            if damage.rows and self.fill_down:
                raise WardhouseError(f"{damage.first}. `fill_down` could miss a new id in that row")
        total.add(damage.rows, damage.first)

    def _pools(self) -> Iterator[tuple[Header | None, list[tuple[int, str]]]]:
        """Runs of small files with one header. Starting a parser costs more than such a file."""
        for header, run in groupby(self._bodies(), key=itemgetter(0)):
            pool: list[tuple[int, str]] = []
            size = 0
            for _, position, body in run:
                pool.append((position, body))
                if (size := size + len(body)) > POOL_BYTES:
                    yield header, pool
                    pool, size = [], 0
            yield header, pool

    def _bodies(self) -> Iterator[tuple[Header | None, int, str]]:
        """The rows of each small file, each led by the file's position. No header for the rest."""
        header, header_line = Header(), None
        for position, (file, (_, size, _)) in enumerate(
            zip(self.raw_files, self._stamps, strict=True)
        ):
            if not (lines := self._lines(file) if size < SMALL_FILE_BYTES else []):
                yield None, position, ""
                continue
            if lines[header.lines - 1 : header.lines] != [header_line]:
                with naming_file(file):
                    header = find_header(file, self.reading, self.wanted)
                    positions_of(header.names, self.wanted)
                header_line = lines[header.lines - 1]
            lead = f"{position}{header.separator}"
            rows = f"\n{lead}".join(filter(None, lines[header.lines :]))
            yield header, position, rows and f"{lead}{rows}\n"

    def _lines(self, file: Path) -> list[str]:
        """None unless each line is surely a row."""
        if not is_text(file) or file.suffix.lower() == ".gz":
            return []
        try:
            text = file.read_text(self.reading.encoding).removeprefix("\ufeff")
        except UnicodeError:
            return []
        lines = text.split("\n")
        return [] if '"' in text and any(line.count('"') % 2 for line in lines) else lines

    def _parse_pool(
        self, header: Header, pool: list[tuple[int, str]]
    ) -> list[pa.RecordBatch] | None:
        """None if a row is damaged: reading the files one by one will then tell where."""
        if not (text := "".join(body for _, body in pool)):
            return []
        led, damage = Header(["", *header.names], header.separator), Damage()
        positions = {"": 0} | positions_of(led.names, self.wanted)
        try:
            parsed = list(parse_text(io.BytesIO(text.encode()), led, positions, "utf-8", damage))
        except (WardhouseError, pa.ArrowInvalid):
            return None
        return None if damage.rows else [self._tidied(batch, batch[""]) for batch in parsed]

    def _tidied(self, batch: pa.RecordBatch, file: pa.Array) -> pa.RecordBatch:
        trimmed = [pc.utf8_trim_whitespace(batch[name]) for name in self.wanted]
        cells = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
        return _with_content(file.cast(pa.int64()), cells, [FILE, *self.wanted])


def _with_content(file: pa.Array, cells: list[pa.Array], names: list[str]) -> pa.RecordBatch:
    batch = pa.record_batch([file, *cells], names=names)
    return batch.filter(reduce(pc.or_, map(pc.is_valid, cells)))
