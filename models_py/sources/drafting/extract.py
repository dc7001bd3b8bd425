"""The tables of an extract: which files belong together, and a sample of each."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile

import openpyxl
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.terminal import show_progress
from models_py.base.workspace import SYNTHETIC_MARKER
from models_py.sources.drafting.cells import date_orders, decimal_marks
from models_py.sources.landing.cache import naming_file
from models_py.sources.landing.readers import Damage
from models_py.sources.local.files import EXTENSIONS, is_text, preview, read_file
from models_py.sources.local.mapping import Reading

SAMPLE_CELLS = 1_000_000
SAMPLE_FILES = 200
STREAMED_ROWS = 20_000_000
MAX_TABLES = 100
# Fewer files than this are one table only if their names differ in just a number or a letter.
FILES_OF_A_SERIES = 10
ENCODINGS = ("utf-8", "cp1252", "utf-16")
NOTES = ("README", "LICENSE", "SHA256SUMS")
NO_VALUE = ["NaN", "nan", "NULL", "null", "#N/A"]


@dataclass(eq=False)  # so that it is hashed by identity, and can be a key
class SampledSource:
    pattern: str
    files: list[Path]
    reading: Reading
    rows: pd.DataFrame  # text, indexed by the position of each row's file in `files`
    is_whole: bool

    @property
    def title(self) -> str:
        return self.pattern + (f" ({self.reading.sheet})" if self.reading.sheet else "")

    @property
    def columns(self) -> list[str]:
        return list(self.rows.columns)

    @cached_property
    def _distinct_cells(self) -> pd.Series:
        return pd.concat([cells.dropna().drop_duplicates() for _, cells in self.rows.items()])

    @cached_property
    def decimal_marks(self) -> list[str]:
        marks = decimal_marks(self._distinct_cells)
        return marks if is_text(self.files[0]) or len(marks) == 1 else ["."]

    @cached_property
    def date_orders(self) -> list[str]:
        return date_orders(self._distinct_cells)

    def stream(self, columns: list[str]) -> Iterator[pd.DataFrame]:
        """More rows than the sample has: a file sorted by code keeps most codes for later."""
        if self.is_whole or len(self.files) > SAMPLE_FILES:
            yield self.rows[columns]
            return
        wanted, count = [column.lower() for column in columns], 0
        for path in self.files:
            with naming_file(path):
                for batch in read_file(path, self.reading, wanted, Damage()):
                    rows = batch.select(wanted).rename_columns(columns).to_pandas()
                    yield rows.apply(lambda cells: cells.str.strip()).replace(["", *NO_VALUE], None)
                    if (count := count + len(rows)) >= STREAMED_ROWS:
                        return


def find_sources(folder: Path) -> tuple[list[SampledSource], list[str]]:
    """The tables, and why any file was passed over."""
    if not folder.is_dir():
        raise WardhouseError(f"{folder} is not a folder.")
    names = [PurePosixPath(path.relative_to(folder).as_posix()) for path in folder.rglob("*")]
    names = sorted(name for name in names if _is_data(name) and (folder / name).is_file())
    if not names:
        raise WardhouseError(
            f"{folder} has no file that ends in {', '.join(EXTENSIONS)}. Unpack any archive first."
        )
    sources, problems = [], []
    groups = list(_series(folder, names, [_any_folder, _one_folder, _numbered, _digit_first]))
    read = groups[:MAX_TABLES]
    for pattern, members in show_progress(read, len(read), "Sampling tables"):
        files = [folder / name for name in members]
        try:
            sources += [_sample(pattern, files, sheet) for sheet in _sheets(files[0])]
        except WardhouseError as error:
            problems.append(str(error))
    if len(groups) > MAX_TABLES:
        problems.append(f"Only the first {MAX_TABLES} of {len(groups):,} tables were read.")
    problems += [f"{source.title} has no rows." for source in sources if source.rows.empty]
    return [source for source in sources if not source.rows.empty], problems


def _is_data(name: PurePosixPath) -> bool:
    is_hidden = any(part.startswith((".", "~$")) for part in name.parts)
    return (
        name.name.lower().endswith(EXTENSIONS)
        and not is_hidden
        and name.name != SYNTHETIC_MARKER
        and name.stem.upper() not in NOTES
    )


def _ending(name: PurePosixPath) -> str:
    return "".join(name.suffixes[-2 if name.suffix.lower() == ".gz" else -1 :])


def _any_folder(name: PurePosixPath) -> str:
    return "*/" * len(name.parent.parts) + "*" + _ending(name)


def _one_folder(name: PurePosixPath) -> str:
    return str(PurePosixPath(glob.escape(str(name.parent)), "*" + _ending(name)))


def _numbered(name: PurePosixPath) -> str:
    stem = glob.escape(str(name).removesuffix(_ending(name)))
    return re.sub(r"\d+|(?<=[-_])[a-zA-Z]$", "*", stem) + _ending(name)


def _digit_first(name: PurePosixPath) -> str:
    """Files named by their stay's number, beside others with the same ending."""
    stem = "[0-9]*" + _ending(name) if name.name[0].isdigit() else glob.escape(name.name)
    return str(PurePosixPath(glob.escape(str(name.parent)), stem))


def _series(
    folder: Path, names: list[PurePosixPath], globs: list[Callable[[PurePosixPath], str]]
) -> Iterator[tuple[str, list[PurePosixPath]]]:
    """Files under the widest glob that takes in nothing with another header."""
    if not globs:
        yield from ((glob.escape(str(name)), [name]) for name in names)
        return
    groups = defaultdict(list)
    for name in names:
        groups[globs[0](name)].append(name)
    for pattern, members in groups.items():
        if (
            len(members) >= (2 if globs[0] is _numbered else FILES_OF_A_SERIES)
            and sum(1 for _ in folder.glob(pattern)) == len(members)
            and _share_a_header(folder, members)
        ):
            yield pattern, members
        else:
            yield from _series(folder, members, globs[1:])


def _share_a_header(folder: Path, names: list[PurePosixPath]) -> bool:
    of_each_style = list({_numbered(name): name for name in names}.values())
    checked = [*of_each_style[:SAMPLE_FILES], *names[:: ceil(len(names) / FILES_OF_A_SERIES)]]
    try:
        headers = {
            frozenset(map(str.lower, _first_rows(folder / name, 1, None)[0].columns))
            for name in checked
        }
    except WardhouseError:
        return False
    return len(headers - {frozenset()}) == 1


def _sheets(path: Path) -> list[str | None]:
    if path.suffix.lower() != ".xlsx":
        return [None]
    with naming_file(path), path.open("rb") as file:
        try:
            sheets = openpyxl.load_workbook(file, read_only=True).sheetnames
        except (BadZipFile, KeyError):
            raise WardhouseError("it is not an Excel workbook") from None
    return [*sheets] if len(sheets) > 1 else [None]


def _first_rows(path: Path, count: int, sheet: str | None) -> tuple[pd.DataFrame, Reading]:
    failures = []
    for encoding in ENCODINGS:
        reading = Reading(encoding=encoding, sheet=sheet)
        try:
            return preview(path, count, reading).to_pandas(), reading
        except (WardhouseError, UnicodeError) as error:
            failures.append(WardhouseError(str(error)))
    raise failures[0]


def _sample(pattern: str, files: list[Path], sheet: str | None) -> SampledSource:
    positions = range(0, len(files), ceil(len(files) / SAMPLE_FILES))
    width = max(len(_first_rows(files[0], 1, sheet)[0].columns), 1)
    limit = max(SAMPLE_CELLS // width // len(positions), 2)
    frames, readings = zip(*(_first_rows(files[at], limit, sheet) for at in positions), strict=True)
    spelt = {name.lower(): name for frame in frames for name in frame.columns}
    named = [
        frame.set_axis([spelt[name.lower()] for name in frame.columns], axis=1) for frame in frames
    ]
    rows = pd.concat(named, keys=positions).droplevel(1).astype("str")
    rows = rows.mask(rows.isin(NO_VALUE)).dropna(how="all")
    is_whole = len(positions) == len(files) and all(len(frame) < limit for frame in frames)
    # A file of plain ASCII passes for UTF-8, so the one that needed a later encoding decides.
    reading = max(readings, key=lambda tried: ENCODINGS.index(tried.encoding))
    return SampledSource(pattern, files, reading, rows, is_whole)
