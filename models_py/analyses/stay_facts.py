"""What is known of a site's tested stays: the columns of core.stays, comorbidity and scores."""

from collections.abc import Collection

import pandas as pd
import pyarrow as pa

from models_py.base.seeds import seed
from models_py.comparison.reading import ROW_KEY
from models_py.comparison.task import Task
from models_py.warehouse.store import Store

COMORBIDITY = "derived.charlson"


def score_names() -> list[str]:
    return [row["score"] for row in seed("scores")]


def example_facts(store: Store | None, task: Task, wanted: Collection[str]) -> pa.Table:
    """Every site's stays, with nulls for the scores, which are slow to compute."""
    stays = _stored(store, task, {site.whole for site in task.sites}, wanted)
    for name in score_names() if store else ():
        stays = stays.append_column(name, pa.nulls(len(stays), pa.float64()))
    return stays


def stay_facts(store: Store | None, task: Task, site: str, wanted: Collection[str]) -> pa.Table:
    """In the order of the site's rows. A score is that at the stay's first prediction."""
    whole = task.site(site).whole
    first = task.tested_rows(site).drop_duplicates("stay_id")[ROW_KEY].assign(site=whole)
    stays = _stored(store, task, [whole], wanted)
    stays = stays.take(pd.Index(stays["stay_id"].to_numpy()).get_indexer(first["stay_id"].array))
    if store and (scores := [name for name in score_names() if name in wanted]):
        points = store.features_at(first, concepts=[], scores=scores)
        for name in scores:
            stays = stays.append_column(name, pa.array(points[name]))
    return stays


def _stored(
    store: Store | None, task: Task, sites: Collection[str], wanted: Collection[str]
) -> pa.Table:
    if store is None:
        return _frame_stays(task, sites)
    stays = store.arrow("core.stays", sites=sorted(sites))
    if set(wanted) <= {*stays.column_names, *score_names()} or COMORBIDITY not in store.relations():
        return stays
    key = ["site", "stay_id"]
    conditions = stays.select(key).to_pandas().merge(store.pandas(COMORBIDITY), "left", key)
    for name in conditions.columns.difference(stays.column_names):
        stays = stays.append_column(name, pa.array(conditions[name]))
    return stays


def _frame_stays(task: Task, sites: Collection[str]) -> pa.Table:
    """A data frame's own columns stand for core.stays, as they are at each stay's first row."""
    assert task.frame_columns is not None
    first = task.frame_columns.drop_duplicates(["site", "stay_id"]).rename(columns=str.lower)
    first = first.loc[first["site"].isin(sites), ~first.columns.duplicated()]
    mixed = first.columns[first.dtypes == "object"]
    return pa.Table.from_pandas(first.astype(dict.fromkeys(mixed, "str")), preserve_index=False)
