"""One Parquet file per raw table, named by what it was made from."""

import csv
import hashlib
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from pathlib import Path
from threading import Event
from uuid import uuid4
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from isal.igzip_lib import IsalError

from models_py.base.errors import WardhouseError
from models_py.sources.landing.casting import cast_batch, schema_of
from models_py.sources.landing.formats import RawTable
from models_py.sources.landing.readers import Damage, read_batches
from models_py.sources.macros import MACRO_FILES

ROW_GROUP_ROWS = 250_000
ROWS_PER_REPORT = 50_000_000
# The full databases hold the odd corrupt row. More than this is a fault in the file itself.
MAX_DAMAGED_SHARE = 1e-4


@cache
def _reader_version() -> str:
    """A change to the reading code must not be hidden by files that the old code made."""
    package = Path(__file__).parents[1]
    files = sorted(
        [*package.glob("*.py"), *package.glob("landing/*.py"), *package.glob("local/*.py")]
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in files + MACRO_FILES)).hexdigest()


def cache_name(inputs: object) -> str:
    return hashlib.sha256(json.dumps([_reader_version(), inputs]).encode()).hexdigest()[:20]


@contextmanager
def landing_at(path: Path) -> Iterator[Path]:
    """A file to write, which becomes `path` once it is complete."""
    # Never the same twice: two workers of a cluster can land one file at once.
    unfinished = path.with_suffix(f".{uuid4().hex[:8]}.part")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def has_landed(path: Path) -> bool:
    """After a power cut, a file can have its name but not its end."""
    try:
        pq.read_metadata(path)
    except (OSError, pa.ArrowInvalid):
        return False
    return True


@dataclass(frozen=True)
class TableFile:
    """What the models read for one raw table, and how many rows the ledger must account for."""

    name: str
    role: str
    is_skipped: bool
    path: Path
    rows: int
    unreadable_rows: int


@dataclass
class LandedTable:
    table: RawTable
    raw_files: list[Path]  # none for a skipped table, which lands empty
    folder: Path

    @cached_property
    def _stamps(self) -> list[tuple[str, int, int]]:
        stats = ((file, file.stat()) for file in self.raw_files)
        return [(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in stats]

    @property
    def stamps_by_name(self) -> list[tuple[str, int, int]]:
        """The same wherever the folder is moved."""
        return [(Path(file).name, size, changed) for file, size, changed in self._stamps]

    @property
    def raw_bytes(self) -> int:
        return sum(size for _, size, _ in self._stamps)

    @cached_property
    def path(self) -> Path:
        return self.folder / f"{cache_name([self._settings(), self._stamps])}.parquet"

    def _settings(self) -> object:
        return repr(self.table)

    def as_file(self, role: str, path: Path) -> TableFile:
        """Its counts of rows, with the file that the models read them from."""
        metadata = pq.read_metadata(self.path)
        return TableFile(
            name=self.table.name,
            role=role,
            is_skipped=not self.raw_files,
            path=path,
            rows=metadata.num_rows,
            unreadable_rows=int(metadata.metadata[b"damaged_rows"]),
        )

    def write(
        self, report_rows: Callable[[int], None] = lambda rows: None, stop: Event | None = None
    ) -> None:
        schema, damage = schema_of(self.table.columns), Damage()
        texts = [field.name for field in schema if field.type == pa.string()]
        # With the range of its ids, a row group can be passed over by a batch of other stays.
        ids = [field.name for field in schema if field.type == pa.int64()]
        options = {"use_dictionary": texts, "write_statistics": ids}
        with (
            landing_at(self.path) as unfinished,
            pq.ParquetWriter(unfinished, schema, **options) as writer,
            ThreadPoolExecutor(1) as parser,
        ):
            # The next row group is parsed while this one is written.
            groups = _row_groups(self._batches(damage))
            coming = parser.submit(next, groups, None)
            rows = 0
            while (group := coming.result()) is not None:
                if stop and stop.is_set():
                    raise WardhouseError("The build was stopped.")
                coming = parser.submit(next, groups, None)
                writer.write_table(group)
                rows += len(group)
                if rows % ROWS_PER_REPORT < len(group):
                    report_rows(rows)
            writer.add_key_value_metadata({"damaged_rows": str(damage.rows)})

    def _batches(self, total: Damage) -> Iterator[pa.RecordBatch]:
        for file in self.raw_files:
            damage, rows = Damage(), 0
            with naming_file(file):
                for batch in read_batches(file, self.table, damage):
                    typed = _without_empty_rows(cast_batch(batch, self.table.columns, damage))
                    rows += len(typed)
                    yield typed
                refuse_much_damage(damage, rows)
            total.add(damage.rows, damage.first)


def refuse_much_damage(damage: Damage, rows: int) -> None:
    if damage.rows > MAX_DAMAGED_SHARE * rows:
        share = f"{damage.rows:,} of {rows + damage.rows:,} rows are unreadable"
        raise WardhouseError(f"{damage.first} ({share})")


@contextmanager
def naming_file(file: Path) -> Iterator[None]:
    """Turn whatever goes wrong while reading into one message that names the file."""
    try:
        yield
    except (EOFError, IsalError) as error:  # type: ignore[misc]
        cause = f"the gzip file is truncated or corrupt ({error}). Download it again"
        raise WardhouseError(f"{file}: {cause}.") from None
    except (WardhouseError, OSError, ValueError, BadZipFile, csv.Error, pa.ArrowException) as error:
        raise WardhouseError(f"{file}: {str(error)[:600].rstrip('.')}.") from None


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    if any(column.null_count == 0 for column in batch.columns):
        return batch
    return batch.filter(reduce(pc.or_, map(pc.is_valid, batch.columns)))


def _row_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    held: list[pa.RecordBatch] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) >= ROW_GROUP_ROWS:
            yield pa.Table.from_batches(held)
            held = []
    if held:
        yield pa.Table.from_batches(held)
