"""CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

FORMULA_START = r"(?=[=+\-@\t\r])"
# A negative number that is held as text stays a number.
NEEDS_A_GUARD = rf"^{FORMULA_START}(?!-[0-9]+(\.[0-9]+)?$)"


def to_safe_csv(table: pd.DataFrame) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    names = dict.fromkeys(table.select_dtypes("category"), "str")
    safe = table.astype(names).replace(NEEDS_A_GUARD, "'", regex=True)
    header = [re.sub(NEEDS_A_GUARD, "'", str(name)) for name in table.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def from_safe_csv(table: pd.DataFrame) -> pd.DataFrame:
    """A table that was read from such a file, with its names as they were."""
    return table.replace(f"^'{FORMULA_START}", "", regex=True)
