"""Text that few patients have may point to one of them, so no model or analysis is given it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from models_py.base.privacy import may_describe
from models_py.learning.encoding import RARE


def common_levels(values: pd.Series, rows: pd.DataFrame) -> set[str]:
    """Those that enough patients have at one site. `rows` have `site` and `patient_id`.

    Sites are not added up, since two of them may hold the same patients.
    """
    patients = rows["patient_id"].groupby([rows["site"], values], observed=True).nunique()
    return set(patients.index[may_describe(patients)].get_level_values(1))


def merged(values: pd.Series, common: Collection[str]) -> pd.Series:
    """A categorical column with its other levels as one. Gaps stay gaps."""
    levels = values.cat.categories
    names = pd.Categorical(levels.where(levels.isin(common), RARE))
    codes = np.append(names.codes, -1)[values.cat.codes]  # a gap's code is -1: the last
    return pd.Series(pd.Categorical.from_codes(codes, dtype=names.dtype), values.index)


def remove_rare_levels(features: pd.DataFrame, rows: pd.DataFrame) -> dict[str, pd.Series]:
    """In place. Returns the columns that changed, as they were."""
    stored, rows = {}, rows.astype({"site": "category", "patient_id": "category"})  # far quicker
    for name in features.columns[features.dtypes == "category"]:
        values = features[name]
        if (common := common_levels(values, rows)) != set(values.cat.categories):
            stored[name], features[name] = values, merged(values, common)
    return stored


def without_rare_names(parts: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """One site's hospitals, regions or units. The small ones stay apart, under numbers."""
    is_new = ~pd.concat([rows[["site", "patient_id"]], parts.rename("part")], axis=1).duplicated()
    rare = sorted(set(parts.dropna().unique()) - common_levels(parts[is_new], rows[is_new]))
    return parts.replace({name: f"(small {at})" for at, name in enumerate(rare, start=1)})
