"""Fit a table to the page: one too wide for A4 is cut into parts that repeat its first columns."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import isnan

from models_py.analyses.report.blocks import Table

LETTERS_A_LINE = 104  # on A4, in the widest of the usual fonts
LETTERS_BETWEEN = 2
WRAPPED_LETTERS = 12  # what a column of words needs, however long they are
MOST_KEY_COLUMNS = 3
LONG_WORD = re.compile(r"[\w/+.]{17,}")
PIECE_OF_A_WORD = re.compile(r".{1,14}[_/+]|.{1,16}")
# On a phone, a table wider than this shows each row as a card.
LETTERS_ON_A_PHONE = 38
LONG_TEXT = 24  # letters, from which a cell has a card's whole width
VALUE_AND_INTERVAL = re.compile(r"([-+<>]?[\d.,]+%?) (\([-+\d.,% \N{EN DASH}to]{1,22}\))")


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str  # kept on one line
    shade: float | None

    @classmethod
    def of(cls, content: object, shade: float) -> "Cell":
        match = VALUE_AND_INTERVAL.fullmatch(str(content))
        text, interval = match.groups() if match else (str(content), "")
        return cls(text, interval, None if isnan(shade) else round(max(min(shade, 1), -1), 2))

    @property
    def letters(self) -> int:
        """Of the narrowest column in which it reads well."""
        return max(
            len(self.interval), _longest_word(self.text), min(len(self.text), WRAPPED_LETTERS)
        )

    @property
    def is_long(self) -> bool:
        return len(self.text) >= LONG_TEXT


@dataclass(frozen=True)
class Part:
    header: list[str]
    rows: list[list[Cell]]
    key_columns: int  # the first ones, which say whose row it is
    is_wide: bool  # for a phone
    is_crowded: bool  # so that intervals go under their values


def lay_out(table: Table) -> list[Part]:
    header = [str(title) for title in table.cells.columns]
    texts = table.cells.to_numpy(dtype=object).tolist()
    unshaded = [[float("nan")] * len(header)] * len(texts)
    shades = unshaded if table.shades is None else table.shades.to_numpy(dtype=float).tolist()
    rows = [list(map(Cell.of, *row)) for row in zip(texts, shades, strict=True)]
    widths = [
        LETTERS_BETWEEN + max([_longest_word(title), *(row[at].letters for row in rows)])
        for at, title in enumerate(header)
    ]
    keys = list(range(_key_columns(rows, len(header))))
    groups = [keys.copy()]
    for at in range(len(keys), len(header)):
        if groups[-1] != keys and sum(widths[it] for it in [*groups[-1], at]) > LETTERS_A_LINE:
            groups.append(keys.copy())
        groups[-1].append(at)
    return [
        Part(
            header=[header[at] for at in group],
            rows=[[row[at] for at in group] for row in rows],
            key_columns=len(keys),
            is_crowded=sum(widths[at] + _beside(rows, at) for at in group) > LETTERS_A_LINE,
            is_wide=sum(widths[at] for at in group) > LETTERS_ON_A_PHONE
            or (len(group) > 2 and any(row[at].is_long for row in rows for at in group[1:])),
        )
        for group in groups
    ]


def _beside(rows: list[list[Cell]], column: int) -> int:
    """The further letters that a column needs to have values beside their intervals."""
    return max((len(row[column].text) + 1 for row in rows if row[column].interval), default=0)


def cut_long_words(text: str) -> list[str]:
    """At the places where a line may end: after an underscore or a slash, if there is one."""
    cuts = [
        word.start() + piece.end()
        for word in LONG_WORD.finditer(text)
        for piece in PIECE_OF_A_WORD.finditer(word[0])
        if piece.end() < len(word[0])
    ]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _longest_word(text: str) -> int:
    return max(map(len, " ".join(cut_long_words(text)).split()), default=0)


def _key_columns(rows: list[list[Cell]], columns: int) -> int:
    """As many leading columns of words as it takes to tell the rows apart."""
    keys = 1
    while keys < min(MOST_KEY_COLUMNS, columns - 1):
        is_distinct = len({tuple(cell.text for cell in row[:keys]) for row in rows}) == len(rows)
        if is_distinct or any(row[keys].interval or row[keys].text == "" for row in rows):
            break
        keys += 1
    return min(keys, columns)
