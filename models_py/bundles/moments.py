"""The stays and minutes that a user lists in a file, read as the files of an extract are."""

from pathlib import Path

import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.sources.landing.cache import naming_file
from models_py.sources.local.user_table import read_columns

# Not 1.000, which may be a thousand.
WHOLE_NUMBER = r"^([+-]?\d{1,18})(?:[.,]00?)?$"


def read_moments(path: Path) -> pd.DataFrame:
    cells = read_columns(path, ["site", "stay_id", "prediction_minute", "minute"])
    numbers = ["stay_id", "prediction_minute" if "prediction_minute" in cells else "minute"]
    with naming_file(path):
        if lacking := [name for name in ("site", *numbers) if name not in cells]:
            raise WardhouseError(f"no column {', '.join(lacking)}")
        return cells[["site"]].assign(**{name: _whole_numbers(cells[name]) for name in numbers})


def _whole_numbers(cells: pd.Series) -> pd.Series:
    digits = cells.str.extract(WHOLE_NUMBER, expand=False)
    if (wrong := cells[digits.isna()]).size:
        raise WardhouseError(f"{cells.name} holds '{wrong.iloc[0]}', which is not a whole number")
    return digits.astype("int64")
