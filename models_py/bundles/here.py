"""What this warehouse defines, from which a bundle's features can be made."""

import hashlib
from collections.abc import Collection

import pandas as pd

from models_py.base.macros import load_macros
from models_py.bundles.content import Concept
from models_py.warehouse.store import Store

CONCEPTS = """
    select concept, 'measurement' as kind, scale, unit, null as min_value, null as max_value
    from seeds.derived_concepts
    union all select concept, kind, scale, unit, min_value, max_value from core.concepts"""


def concepts_here(store: Store) -> dict[str, Concept]:
    return {
        row["concept"]: Concept(
            name=row["concept"],
            kind=row["kind"],
            scale=row["scale"],
            unit=row["unit"] or "",
            plausible=(row["min_value"], row["max_value"]),
        )
        for row in store.sql_arrow(CONCEPTS).to_pylist()
    }


def scores_here(store: Store) -> dict[str, str]:
    """A digest of each score's rules. None are built with a task that has no score."""
    if not {"seeds.scores", "seeds.score_bands"} <= set(store.relations()):
        return {}
    bands = store.sql(
        "select score, combine, pick, window_hours::integer, part, input, comparison, "
        "threshold::double, points::double from seeds.scores join seeds.score_bands using (score) "
        "order by all"
    )
    by_score = bands.groupby("score")
    return {str(score): digest(repr(rules.values.tolist())) for score, rules in by_score}


def choices_here(store: Store, sites: Collection[str] | None) -> dict[str, list[str]]:
    """By definition. Empty in a warehouse that was built before they were recorded."""
    if "derived.definitions" not in store.relations():
        return {}
    definitions = store.pandas("derived.definitions", list(sites) if sites else None)
    by_definition = definitions.groupby("definition")["choice"]
    return {str(name): sorted(set(choices)) for name, choices in by_definition}


def statics_here(store: Store) -> dict[str, str]:
    """Each with its SQL, which is this installation's own."""
    with store.reading([]) as connection:
        return load_macros(connection).static_features()


def attributes_here(store: Store) -> pd.DataFrame:
    return store.sql(
        "select site, entry.key as name, count(entry.value) > 0 as has_value from "
        "(select site, unnest(map_entries(attributes)) as entry from core.stays) "
        "group by all"
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
