"""Hashes of what is recorded about each stay, by which its copy can be known under another id."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.learning.mapped import release
from models_py.warehouse.features import FeatureRecords
from models_py.warehouse.freshness.graph import has_table
from models_py.warehouse.store import Connection

FACTS = ("age", "sex", "los_minutes", "hospital_admission_minute", "admission_year")
MOST_FEATURES = 32
CONCEPTS_A_SITE = 12

# Each site's commonest, of those that another site has too.
CONCEPTS = f"""
    with held as (
        select site, concept, count(*) as row_count
        from core.measurements
        where minute between 0 and 1439 and site in (select unnest($sites))
        group by site, concept
        qualify count(*) over (partition by concept) >= least(2, len($sites))
    )
    select distinct concept from held
    qualify row_number() over (partition by site order by row_count desc, concept)
        <= {CONCEPTS_A_SITE}"""
# Without their times, which another mapping or format may round differently. A sum of hashes
# ignores their order; it is brought under 2^63, and 1 is added as 0 stands for nothing recorded.
FIRST_DAY = """
    select
        stay_id,
        list_position($concepts, concept) - 1 as place,
        (sum(hash(round(value, 2)::double)) % 9223372036854775807 + 1)::ubigint as digest,
        if(min(value) < max(value), count(*), 1)::integer as size
    from core.measurements
    where site = $site and minute between 0 and 1439 and concept in (select unnest($concepts))
    group by stay_id, concept"""


@dataclass(frozen=True)
class Prints:
    """One site's. A row a stay, in the order of `stay_id`; 0 stands for nothing recorded."""

    ids: np.ndarray  # the source's own
    facts: np.ndarray  # a column a fact
    series: np.ndarray  # a column a concept
    sizes: np.ndarray  # the number of values in each series, or 1 if they never vary


def read_prints(
    connection: Connection, sites: Sequence[str], task_facts: pd.DataFrame | None = None
) -> dict[str, Prints]:
    """`task_facts` has further facts, by site and stay."""
    concepts = []
    if has_table(connection, "core.measurements"):
        records = connection.execute(CONCEPTS, {"sites": list(sites)}).fetchall()
        concepts = sorted(concept for (concept,) in records)
    return {site: _read(connection, site, concepts, task_facts) for site in sites}


def frame_prints(rows: pd.DataFrame, features: pd.DataFrame) -> dict[str, Prints]:
    """Of a task with no warehouse, where each stay's first features are all that is known of it."""
    first = ~rows.duplicated(["site", "stay_id"])
    facts = np.column_stack(
        [_hashed(features.loc[first, name]) for name in features.columns[:MOST_FEATURES]]
    )
    ids = _hashed(rows.loc[first, "stay_id"])
    no_series = np.zeros((len(ids), 0), np.uint64)
    return {
        str(site): Prints(ids[stays], facts[stays], no_series[stays], no_series[stays])
        for site, stays in rows[first].groupby("site").indices.items()
    }


def task_facts(rows: pd.DataFrame, features: pd.DataFrame, records: FeatureRecords) -> pd.DataFrame:
    """Of each stay's first row, the features that no measurement stands for."""
    first = np.flatnonzero(~rows.duplicated(["site", "stay_id"]))
    names = [name for name in features.columns if not records[name].is_window and name not in FACTS]
    facts = rows[["site", "stay_id"]].iloc[first]
    for place, name in enumerate(names[:MOST_FEATURES]):
        facts[place] = features[name].iloc[first]
        if features[name].dtype == "float32":
            release(features[name].to_numpy())
    return facts


def _read(
    connection: Connection, site: str, concepts: list[str], task_facts: pd.DataFrame | None
) -> Prints:
    names = "|".join(["site", "stay_id", "source_stay_id", *FACTS])
    query = f"select columns('^({names})$') from core.stays where site = ? order by stay_id"
    stays = connection.execute(query, [site]).df()
    if task_facts is not None:
        stays = stays.merge(task_facts, how="left", on=["site", "stay_id"])
    facts = stays.drop(columns=["site", "stay_id", "source_stay_id"], errors="ignore")
    hashes = np.zeros(facts.shape, np.uint64)
    for place, (_, values) in enumerate(facts.items()):
        hashes[:, place] = _hashed(values)
    series = np.zeros((len(stays), len(concepts)), np.uint64)
    sizes = np.zeros(series.shape, np.int32)
    if concepts:
        first_day = connection.execute(FIRST_DAY, {"site": site, "concepts": concepts}).fetchnumpy()
        row = pd.Index(stays["stay_id"]).get_indexer(pd.Index(first_day["stay_id"]))
        has_stay = row >= 0
        at = row[has_stay], first_day["place"][has_stay]
        series[at], sizes[at] = first_day["digest"][has_stay], first_day["size"][has_stay]
    return Prints(_hashed(stays.get("source_stay_id", stays["stay_id"])), hashes, series, sizes)


def _hashed(values: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(values):  # whole numbers are floats at a site with gaps
        values = values.astype(float)
    hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
    # Odd, so that no value is taken for the 0 of a gap.
    return np.where(values.isna(), np.uint64(0), hashes | np.uint64(1))
