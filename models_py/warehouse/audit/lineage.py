"""Trace each feature through the SQL to the columns that it reads. This clears nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.lineage import Node, lineage

from models_py.base.errors import WardhouseError
from models_py.warehouse.audit.files import without_files
from models_py.warehouse.audit.past import COHORT_KEYS, CUT_TABLES, KNOWN_LATER
from models_py.warehouse.audit.recipe import TaskRecipe
from models_py.warehouse.store import Store

# Set by feature_view() around its own SQL, which the rebuild checks.
MARKER = "/* point in time */"


class Suspect(NamedTuple):
    feature: str
    reads: str


def suspect_columns(store: Store, recipe: TaskRecipe) -> list[Suspect]:
    tracer = _Tracer(store, recipe)
    return [
        Suspect(feature, source)
        for feature in recipe.records
        for source in sorted(set(tracer.forbidden_sources(recipe.features, feature.lower())))
    ]


class _Tracer:
    def __init__(self, store: Store, recipe: TaskRecipe) -> None:
        self.store = store
        self.recipe = recipe
        self.schema: dict[str, dict[str, dict[str, str]]] = {}
        self.traced: dict[str, dict[str, Node]] = {}
        columns = store.sql(
            "select table_schema, table_name, column_name from information_schema.columns "
            "order by ordinal_position"
        )
        for schema, table, column in columns.itertuples(index=False):
            self.schema.setdefault(schema, {}).setdefault(table, {})[column] = "unknown"

    def forbidden_sources(self, relation: str, column: str) -> Iterator[str]:
        is_key = column in COHORT_KEYS
        if (
            (relation == "core.stays" and column in KNOWN_LATER)
            or (relation.startswith("cohorts.") and not is_key)
            or (self._is_hindsight(relation) and not is_key)
        ):
            yield f"{relation}.{column}"
        elif relation == self.recipe.features or (
            relation in self.recipe.models and relation not in self.recipe.shipped
        ):
            traced = self._trace(relation).get(column)
            for leaf in traced.walk() if traced else []:
                if isinstance(table := leaf.expression, exp.Table) and not leaf.downstream:
                    read = leaf.name.rpartition(".")[2].strip('"')
                    if (source := f"{table.db or 'main'}.{table.name}") != relation:
                        yield from self.forbidden_sources(source, read)
        elif not (is_key or self._is_traceable(relation)):
            yield f"{relation}.{column}"

    def _is_traceable(self, relation: str) -> bool:
        """Whether it is anything but a user's own stored table, which has no SQL to follow."""
        schema, _, table = relation.partition(".")
        return table not in self.schema.get(schema, {}) or relation in {
            *CUT_TABLES,
            *self.recipe.constants,
            *self.recipe.shipped,
        }

    def _is_hindsight(self, relation: str) -> bool:
        """A derived table without known_minute cannot say when its values were known."""
        schema, _, table = relation.partition(".")
        is_derived = schema == "derived" and relation in self.recipe.shipped
        is_timeless = is_derived and "known_minute" not in self.schema[schema][table]
        return schema == "staging" or (is_timeless and relation not in self.recipe.constants)

    def _trace(self, relation: str) -> dict[str, Node]:
        if relation not in self.traced:
            try:
                query = sqlglot.parse_one(self._without_feature_views(relation), read="duckdb")
                for table in query.find_all(exp.Table):
                    table.set("catalog", None)
                self.traced[relation] = lineage(None, query, self.schema, dialect="duckdb")
            except (sqlglot.errors.SqlglotError, WardhouseError):
                self.traced[relation] = {}  # the rebuild judges it all the same
        return self.traced[relation]

    def _without_feature_views(self, relation: str) -> str:
        """Each feature_view() becomes its cohort's columns and, for the features, constants."""
        schema, cohort = self.recipe.cohort.split(".", 1)
        table = exp.table_(cohort, db=schema, quoted=True)
        parts = self.recipe.models[relation].split(MARKER)
        for index in range(1, len(parts), 2):
            names = self.store.sql_arrow(f"select * from ({parts[index]}) limit 0").column_names
            columns = [
                exp.column(name, quoted=True)
                if name in self.schema[schema][cohort]
                else exp.alias_(exp.null(), name, quoted=True)
                for name in names
            ]
            parts[index] = exp.select(*columns).from_(table).sql("duckdb")
        return without_files("".join(parts))[0]
