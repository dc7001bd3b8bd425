"""A workbook stores a merged cell's value in its first row only, and lists the merges last."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from openpyxl.utils import range_boundaries

CHUNK_BYTES = 1 << 20
_MERGE = re.compile(rb"""mergeCell\s[^<>]*?ref\s*=\s*["']([A-Z]+\d+:[A-Z]+\d+)["'][^<>]*>""")
_SPAN = np.dtype([("first_row", "i4"), ("last_row", "i4"), ("column", "i4")])


def merged_spans(sheet_xml: IO[bytes]) -> np.ndarray:
    """The merges of several rows, from the top. Rows count from 1, and columns from 0."""
    bounds = map(range_boundaries, _references(sheet_xml))
    spans = ((top, bottom, left - 1) for left, top, _, bottom in bounds if left and top != bottom)
    return np.sort(np.fromiter(spans, _SPAN))


def _references(sheet_xml: IO[bytes]) -> Iterator[str]:
    # Parsing every cell to reach them would make a preview as slow as reading the whole sheet.
    rest = b""
    while chunk := sheet_xml.read(CHUNK_BYTES):
        tags, mark, unfinished = (rest + chunk).rpartition(b"<")
        rest = mark + unfinished
        yield from (reference.decode() for reference in _MERGE.findall(tags))


def with_merged_values(
    rows: Iterable[list[str]], spans: np.ndarray, first_row: int = 1
) -> Iterator[tuple[list[str], dict[int, str]]]:
    """Each row, and by column the values that merges from the rows above give it."""
    coming = (span.item() for span in spans[spans["first_row"] >= first_row])
    span = next(coming, None)
    held: dict[int, tuple[int, str]] = {}  # by column, a merge's last row and value
    for number, row in enumerate(rows, first_row):
        held = {column: (last, value) for column, (last, value) in held.items() if last >= number}
        yield row, {column: value for column, (_, value) in held.items()}
        while span and span[0] == number:
            _, last_row, column = span
            held[column] = last_row, row[column] if column < len(row) else ""
            span = next(coming, None)
