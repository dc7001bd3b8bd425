"""The rows that meta.features would have, for a task built by a release that had no such table.

Only the names of its columns and its compiled SQL say what such a task's features are.
"""

import re
from collections.abc import Collection
from typing import Any

from models_py.base.macros import load_macros
from models_py.warehouse.freshness.graph import has_table
from models_py.warehouse.store import Connection

# As that release's feature_view() wrote them.
WINDOW_NAME = re.compile(r"(.+)_([a-z]+)_(\d+)h(?:_lag(\d+))?")
BOUND = re.compile(r"when '(\w+)' then value between (-?[\d.e+-]+) and (-?[\d.e+-]+)")
ATTRIBUTE_PREFIX = "site_"


def rows_from_names(connection: Connection, task: str, names: Collection[str]) -> list[dict]:
    """A row for each name that feature_view() can have given."""
    # feature_view() reads all of these, so without them no column is its own.
    needed = ["core.concepts", "seeds.derived_concepts", "meta.queries"]
    if not all(has_table(connection, relation) for relation in needed):
        return []
    macros = load_macros(connection)
    rows = [macros.static_record(name) for name in macros.static_features()]
    if has_table(connection, "seeds.scores"):
        scores = connection.execute("select score from seeds.scores").fetchall()
        rows += [macros.score_record(score) for (score,) in scores]
    if any(name.startswith(ATTRIBUTE_PREFIX) for name in names):
        rows += [macros.attribute_record(row["name"]) for row in macros.attributes_in("all")]

    concepts, bounds = _concepts(connection), _bounds(connection, task)
    aggregates = [*macros.window_aggregates(), "given", "hours"]
    for match in filter(None, map(WINDOW_NAME.fullmatch, names)):
        concept, aggregate, hours, lag = match.groups(default="0")
        if concept in concepts and aggregate in aggregates:
            window = (aggregate, int(hours), int(lag))
            rows.append(macros.window_record(concepts[concept], *window, bounds.get(concept)))
    return [row for row in rows if row["feature"] in names]


def _concepts(connection: Connection) -> dict[str, dict[str, Any]]:
    concepts = connection.sql("""
        select *, 'measurement' as kind from seeds.derived_concepts
        union all by name from core.concepts""")
    return {row["concept"]: row for row in concepts.to_arrow_table().to_pylist()}


def _bounds(connection: Connection, task: str) -> dict[str, tuple[str, str]]:
    query = "select query from meta.queries where relation = ? and query is not null"
    compiled = connection.execute(query, [f"features.{task}"]).fetchall()
    return {
        concept: (low, high) for (sql,) in compiled for concept, low, high in BOUND.findall(sql)
    }
