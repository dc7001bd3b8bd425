"""The stays and minutes that a user lists in a file, read as the files of an extract are."""

from pathlib import Path

import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.spreadsheet import from_safe_csv
from models_py.sources.landing.cache import naming_file
from models_py.sources.landing.readers import Damage
from models_py.sources.local.files import preview, read_file
from models_py.sources.local.mapping import Reading

# Not 1.000, which may be a thousand.
WHOLE_NUMBER = r"^([+-]?\d{1,18})(?:[.,]00?)?$"


def read_moments(path: Path) -> pd.DataFrame:
    header = [name.lower() for name in preview(path, 1).column_names]
    numbers = ["stay_id", "prediction_minute" if "prediction_minute" in header else "minute"]
    columns, damage = ["site", *numbers], Damage()
    with naming_file(path):
        batches = [batch.to_pandas() for batch in read_file(path, Reading(), columns, damage)]
        if damage.rows:
            raise WardhouseError(damage.first)
        cells = pd.concat(batches) if batches else pd.DataFrame(columns=columns, dtype="str")
        cells = cells.fillna("").transform(lambda column: column.str.strip())
        cells = from_safe_csv(cells[cells.ne("").any(axis="columns")]).reset_index(drop=True)
        return cells.assign(**{name: _whole_numbers(cells[name]) for name in numbers})


def _whole_numbers(cells: pd.Series) -> pd.Series:
    digits = cells.str.extract(WHOLE_NUMBER, expand=False)
    if (wrong := cells[digits.isna()]).size:
        raise WardhouseError(f"{cells.name} holds '{wrong.iloc[0]}', which is not a whole number")
    return digits.astype("int64")
