"""What a column's cells are, and how a file writes its numbers and dates."""

import pandas as pd

MOSTLY = 0.9
DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})"
CLOCK = r"\d+:\d\d(?::\d\d)?"
TIMESTAMP = rf"{DATE}(?:[T, ]+\d\d?:\d\d.*)?"
NUMBER = r"[-+]?[\d.,]+"
DURATION = r"-?\d+ s"  # as one from Parquet or Excel is read
_YEAR_LAST = r"^(?P<former>\d+)(?P<mark>\D)(?P<latter>\d+)\D(?P<year>\d+)"
_LIMIT = r"^[<>≤≥]=?\s*"


def mostly(cells: pd.Series, pattern: str) -> bool:
    filled = cells.dropna()
    return len(filled) > 0 and filled.str.fullmatch(pattern).mean() >= MOSTLY


def decimal_marks(cells: pd.Series) -> list[str]:
    """The marks that the cells allow: one if they settle it, none if no number has a mark."""
    numbers = cells.str.replace(_LIMIT, "", regex=True).str.lstrip("+-")
    # Three digits after a mark could be thousands, except in 0.123.
    proven = [
        mark
        for mark in ".,"
        if numbers.str.fullmatch(rf"\d+[{mark}](?:\d\d?|\d{{4,}})|0[{mark}]\d+").any()
    ]
    return proven or ([".", ","] if numbers.str.fullmatch(r"\d+[.,]\d{3}").any() else [])


def date_orders(cells: pd.Series) -> list[str]:
    """The orders that the cells allow: one if they settle it, none if all start with the year."""
    dates = cells[cells.str.fullmatch(TIMESTAMP)]
    parts = dates[~dates.str.match(r"\d{4}")].str.extract(_YEAR_LAST)
    if parts.empty:
        return []
    full = parts[parts["year"].str.len() == 4]  # the 20 of 20/01/31 could be a year
    days = {"dmy": "former", "mdy": "latter"}
    proven = [order for order, day in days.items() if full[day].astype(int).max() > 12]
    # Nobody puts the month first in 01.02.2020.
    return proven or (["dmy"] if (parts["mark"] == ".").all() else ["dmy", "mdy"])


def median(cells: pd.Series, marks: list[str]) -> float | None:
    """Of the cells that are numbers. With no settled decimal mark, of the whole numbers."""
    text = cells.dropna().str.replace(_LIMIT, "", regex=True)
    if len(marks) == 1:
        text = text.str.replace("," if marks == ["."] else ".", "").str.replace(",", ".")
    pattern = r"[-+]?\d*\.?\d+" if len(marks) == 1 else r"[-+]?\d+"
    numbers = text[text.str.fullmatch(pattern)].astype(float)
    return float(numbers.median()) if len(numbers) else None
