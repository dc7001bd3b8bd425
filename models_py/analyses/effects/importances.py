"""SHAP importances of the trees inside an ensemble, such as iREAD's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from models_py.analyses.effects.contributions import contributions
from models_py.analyses.report.blocks import Table
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows
from models_py.warehouse.features import FeatureRecords

SHOWN = 15
ON_TREES = (
    "These describe the model's LightGBM half, by its exact SHAP values. The network's half is not "
    "explained."
)


def trees_of(fitted: Fitted) -> Fitted:
    return replace(fitted, model=fitted.model.trees_, columns=fitted.model.summaries_)


def importances(fitted: Mapping[str, Fitted], samples: Mapping[str, Rows]) -> pd.DataFrame:
    """By site and concept: the mean absolute sum of its columns' SHAP values."""
    tables = []
    for site, model in fitted.items():
        rows = samples[site]
        concepts = rows.records.by_concept(model.columns)
        parts = contributions(model, rows.features, groups=concepts).values
        parts -= np.average(parts, axis=0, weights=rows.weight)
        sizes = np.average(parts.abs(), axis=0, weights=rows.weight)
        tables.append(pd.DataFrame({"site": site, "concept": parts.columns, "importance": sizes}))
    return pd.concat(tables, ignore_index=True)


def importance_table(sizes: pd.DataFrame, records: FeatureRecords) -> Table:
    table = sizes.pivot(index="concept", columns="site", values="importance").fillna(0)
    cells = table.loc[table.mean(axis="columns").nlargest(SHOWN).index].map("{:.3f}".format)
    return Table(
        "SHAP importance: how far each input moves the log-odds on average, by site.",
        cells.rename(index=records.concept_label)
        .rename_axis(index="Input", columns=None)
        .reset_index(),
    )
