"""How wide a table's columns must be, so that no word is cut and the page holds them all."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from models_py.export.manuscript.content import TEXT_MM, Table

POINTS = 8.5
LETTER_MM, PADDING_MM = 1.65, 3.0  # at that size, with room for wide letters
BOLD = 1.15  # times as wide
LONGEST_WORD, LONGEST_LINE = 24, 60  # longer ones are broken
MOST_LINES = 6  # of a cell, or its column is widened


@dataclass(frozen=True)
class Columns:
    widths_mm: list[float]  # with the padding
    padding_mm: float
    points: float
    is_landscape: bool


def columns_of(table: Table) -> Columns:
    least, ample = np.transpose(
        [_widths_mm(*cells) for cells in zip(table.header, *table.rows, strict=True)]
    )
    is_landscape = bool(least.sum() > TEXT_MM[0])
    room = TEXT_MM[is_landscape]
    if ample.sum() <= room or least.sum() >= room:
        widths = ample if ample.sum() <= room else least
        widths = widths * room / widths.sum()
    else:
        # Short cells, such as an estimate and its interval, are the first to get one line.
        spare, extra = room - least.sum(), np.zeros(len(least))
        for served, column in enumerate(np.argsort(ample - least)):
            share = (spare - extra.sum()) / (len(least) - served)
            extra[column] = min(ample[column] - least[column], share)
        widths = least + extra
    shrinkage = min(1, room / least.sum())
    return Columns(widths.tolist(), PADDING_MM * shrinkage, POINTS * shrinkage, is_landscape)


def _widths_mm(heading: str, *cells: str) -> tuple[float, float]:
    """The least, and that which breaks only the heading."""
    in_bold = [ceil(BOLD * len(word)) for word in heading.split()]
    longest = max(map(len, cells), default=0)
    word = max([1, longest // MOST_LINES, *in_bold, *map(len, " ".join(cells).split())])
    word = min(word, LONGEST_WORD)
    line = min(max(word, len(heading) // 2, longest), LONGEST_LINE)
    return PADDING_MM + LETTER_MM * word, PADDING_MM + LETTER_MM * line
