"""The inputs behind features: heart rate's mean, minimum and count go missing together."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from models_py.warehouse.features import FeatureRecords
from models_py.warehouse.ingredients import ingredients, made_from


def inputs_of(features: Iterable[str], records: FeatureRecords) -> list[str]:
    """The concepts, but for those that are computed from another of them."""
    concepts = records.by_concept(features)
    return [name for name in concepts if ingredients(name).isdisjoint(concepts)]


def blanked(features: pd.DataFrame, is_lost: pd.DataFrame, records: FeatureRecords) -> pd.DataFrame:
    """The features had these inputs (columns) never been charted for these rows."""
    columns: dict[str, np.ndarray | pd.Series] = {}
    for concept, names in records.by_concept(features.columns).items():
        lacks_one = np.asarray(is_lost.filter(list(made_from(concept))).values.any(axis=1))
        for name in names:
            values, uncharted = features[name], 0 if records[name].aggregate == "count" else np.nan
            if values.dtype.kind == "f":  # several times faster than mask()
                columns[name] = np.where(lacks_one, uncharted, values.to_numpy())
            else:
                columns[name] = values.mask(lacks_one, uncharted)
    return pd.DataFrame(columns, features.index, features.columns)
