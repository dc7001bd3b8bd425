"""From a run's folder to a manuscript: the report's sections in a paper's order, and numbered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Literal
from xml.etree import ElementTree

import pandas as pd
from pydantic import BaseModel, Field, TypeAdapter

from models_py.base.errors import WardhouseError
from models_py.base.run_folder import EXHIBITS, PRIVATE, RECORD
from models_py.base.spreadsheet import from_safe_csv
from models_py.export.manuscript.content import Block, Figure, Heading, Manuscript, Table

# The sections of the paper itself. The others are its supplement, and the checklist comes last.
MAIN = ("methods", "patients", "cohort", "answer", "performance", "results", "missing")
FIRST_IN_SUPPLEMENT = ("coefficients", "corrected")
CHECKLIST = "checklist"
PRIVATE_SUFFIX = "-PRIVATE"
JOURNAL_WIDTHS_MM = (90, 180)
MM_A_POINT = 25.4 / 72
DEEPEST_HEADING = 3
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Entry(BaseModel):
    """Of exhibits.json."""

    section: str
    heading: str
    subheadings: list[str] = []
    kind: Literal["text", "table", "figure"]
    text: str = ""
    name: str = ""
    caption: str = ""
    finding: str = ""
    file: Annotated[str, Field(pattern=r"^(private/)?(tables|figures)/[\w-]+\.(csv|svg)$")] = ""


class Description(BaseModel):
    title: str = ""


class Record(BaseModel):
    """What is needed of run.json."""

    task: str
    created: str
    description: Description = Description()
    cautions: list[str] = []
    left_out: list[str] = []


def read_manuscript(run: Path, is_private: bool) -> Manuscript:
    listing = _listing(run, is_private)
    try:
        record = Record.model_validate_json((run / RECORD).read_bytes())
        entries = TypeAdapter(list[Entry]).validate_json(listing.read_bytes())
        suffix = PRIVATE_SUFFIX if is_private else ""
        blocks = [*_opening(record, entries), *_body(run, entries, suffix)]
    except (OSError, ValueError, ElementTree.ParseError) as error:
        cause = str(error).splitlines()[0]
        raise WardhouseError(
            f"The run in {run} is damaged or incomplete ({cause}). "
            f"`wardhouse rerun {run}` makes it again."
        ) from None
    title = _printable(record.description.title or record.task)
    return Manuscript(title, f"manuscript{suffix}", is_private, blocks)


def _listing(run: Path, is_private: bool) -> Path:
    if not (run / RECORD).is_file():
        raise WardhouseError(f"{run} is not the folder of a run: it has no {RECORD}.")
    repeat = f"`wardhouse rerun {run}{' --exact' if is_private else ''}`"
    if not (run / EXHIBITS).is_file():
        raise WardhouseError(
            f"{run} has no {EXHIBITS}: an earlier version made it, and did not keep the report's "
            f"tables. Repeat it with {repeat}, and use the new folder."
        )
    if is_private and not (run / PRIVATE / EXHIBITS).is_file():
        raise WardhouseError(
            f"{run} was made without --exact, so it has no private copy of its tables. "
            f"Repeat it with {repeat}, and use the new folder."
        )
    return run / (PRIVATE if is_private else "") / EXHIBITS


def _opening(record: Record, entries: Sequence[Entry]) -> Iterator[Block]:
    yield _printable(f"From the run of {record.task} on {record.created[:10]}.")
    said = " ".join(entry.text for entry in entries)
    if cautions := [text for text in (*record.cautions, *record.left_out) if text not in said]:
        yield Heading("To bear in mind", 1)
        yield from map(_printable, cautions)


def _body(run: Path, entries: Sequence[Entry], suffix: str) -> Iterator[Block]:
    main = [entry for name in MAIN for entry in entries if entry.section == name]
    checklist = [entry for entry in entries if entry.section == CHECKLIST]
    supplement = [entry for entry in entries if entry.section not in (*MAIN, CHECKLIST)]
    supplement.sort(key=lambda entry: entry.section not in FIRST_IN_SUPPLEMENT)
    for part, numbers, above in (
        (main, _numbers(main, ""), []),
        (supplement, _numbers(supplement, "S"), ["Supplement"]),
        (checklist, {}, []),
    ):
        open_headings: list[str] = []
        for entry in part:
            headings = [*above, entry.heading, *entry.subheadings]
            for level, text in enumerate(headings, start=1):
                is_in_caption = level > len(above) + 1 and entry.caption.startswith(f"{text}.")
                if headings[:level] != open_headings[:level] and not is_in_caption:
                    yield Heading(_printable(text), min(level, DEEPEST_HEADING))
            open_headings = headings
            if entry.kind == "text":
                yield _printable(entry.text)
            else:
                yield _exhibit(run, entry, numbers.get(entry.file, ""), suffix)


def _numbers(entries: Sequence[Entry], prefix: str) -> dict[str, str]:
    """By file. The parts of one table share a number, as 1a and 1b."""
    numbers, counts = {}, Counter[str]()
    exhibits = sorted((entry for entry in entries if entry.file), key=lambda entry: entry.kind)
    for (kind, _), group in groupby(exhibits, key=lambda entry: (entry.kind, entry.name)):
        parts = list(group)
        counts[kind] += 1
        for place, entry in enumerate(parts):
            repeats, letter = divmod(place, len(ascii_lowercase))
            part = ascii_lowercase[letter] * (repeats + 1) if len(parts) > 1 else ""
            numbers[entry.file] = f"{prefix}{counts[kind]}{part}"
    return numbers


def _exhibit(run: Path, entry: Entry, number: str, suffix: str) -> Table | Figure:
    name = re.sub(r"\W", "_", entry.name, flags=re.ASCII)[:60]
    stem = f"{entry.kind}_{number}_{name}".removesuffix("_table_1") if number else name
    caption = _printable(entry.caption or f"{entry.heading}.")
    if entry.kind == "table":
        header, *rows = _cells(run / entry.file)
        return Table(number, stem + suffix, caption, header, rows)
    svg = (run / entry.file).read_text("utf-8")
    return Figure(number, stem + suffix, caption, _printable(entry.finding), svg, _size_mm(svg))


def _cells(path: Path) -> list[list[str]]:
    table = pd.read_csv(path, header=None, dtype=str, na_filter=False, encoding="utf-8-sig")
    return [list(map(_printable, row)) for row in from_safe_csv(table).to_numpy()]


def _size_mm(svg: str) -> tuple[float, float]:
    *_, width, height = map(float, ElementTree.fromstring(svg).get("viewBox", "").split())
    nearest = min(JOURNAL_WIDTHS_MM, key=lambda wanted: abs(wanted - width * MM_A_POINT))
    return nearest, nearest * height / width


def _printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)
