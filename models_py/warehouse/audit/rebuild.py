"""Run a task's SQL again in a database that holds only the past, and can open no file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import duckdb
import pandas as pd

from models_py.base.quoting import literal, quoted, quoted_relation
from models_py.base.shortages import one_line
from models_py.warehouse.audit.files import without_files
from models_py.warehouse.audit.past import CUT_TABLES, cut_cohort, cut_table
from models_py.warehouse.audit.recipe import TaskRecipe
from models_py.warehouse.store import BATCH_ROWS
from models_py.warehouse.windows import add_window_functions

# Unlike a full disk or memory, these say that the SQL cannot run on the past alone.
CANNOT_RUN = (duckdb.ProgrammingError, duckdb.DataError, duckdb.PermissionException)


@dataclass
class Rebuild:
    """Of the predictions in the table `moments` of `built`.

    An outside input is a table or a file that can be neither cut nor rebuilt. It is left empty,
    unless `is_given` says otherwise, so what is the same afterwards has not used it.
    """

    built: duckdb.DuckDBPyConnection
    recipe: TaskRecipe
    settings: dict[str, Any]
    is_given: Callable[[str], bool]
    with_earlier: bool
    outside: set[str] = field(default_factory=set)
    failure: str | None = None

    def run(self, inputs: list[str], query: str) -> pd.DataFrame | None:
        """None, with `failure` set, if `query` cannot run there."""
        with self._sealed() as past:
            for name in self.recipe.in_order(inputs):
                self._make(past, name)
            self._copy(past, "audit.moments", "moments", "from moments")
            try:
                return past.execute(self._with_stand_ins(past, query)).df()
            except CANNOT_RUN as error:
                self.failure = one_line(error)
                return None

    @contextmanager
    def _sealed(self) -> Iterator[duckdb.DuckDBPyConnection]:
        ((site, database),) = self.built.sql(
            "select getvariable('site'), current_database()"
        ).fetchall()
        with duckdb.connect(config=self.settings) as past:
            add_window_functions(past)
            # dbt's SQL names its database, so the copy takes that name.
            past.execute(
                f"""attach ':memory:' as {quoted(database)};
                use {quoted(database)};
                set variable site = {literal(site)};
                set enable_external_access = false"""
            )
            yield past

    def _make(self, past: duckdb.DuckDBPyConnection, name: str) -> None:
        table = quoted_relation(name)
        if name in CUT_TABLES:
            self._copy(past, name, table, cut_table(self.built, name))
        elif name == self.recipe.cohort:
            self._copy(past, name, table, cut_cohort(self.built, table, self.with_earlier))
        elif name in self.recipe.constants:
            self._copy(past, name, table, f"from {table}")
        elif not self._run_model(past, name):
            self._copy_outside(past, name, table, label=name)

    def _run_model(self, past: duckdb.DuckDBPyConnection, name: str) -> bool:
        if name not in self.recipe.models:
            return False
        try:
            query = self._with_stand_ins(past, self.recipe.models[name])
            past.execute(f"{_create(name)} as {query}")
        except CANNOT_RUN:
            return False
        return True

    def _with_stand_ins(self, past: duckdb.DuckDBPyConnection, query: str) -> str:
        """The query with a table of `past` in place of each file that it reads."""
        query, reads = without_files(query)
        for read in reads:
            self._copy_outside(past, read.stand_in, read.sql, label=read.path)
        return query

    def _copy_outside(
        self, past: duckdb.DuckDBPyConnection, name: str, source: str, label: str
    ) -> None:
        self.outside.add(label)
        self._copy(past, name, source, f"from {source} where {self.is_given(label)}")

    def _copy(self, past: duckdb.DuckDBPyConnection, name: str, source: str, query: str) -> None:
        """A table with the columns of `source`, which are null unless `query` has them."""
        shape = self.built.sql(f"from {source}")
        columns = zip(map(quoted, shape.columns), shape.types, strict=True)
        declared = ", ".join(f"{column} {kind}" for column, kind in columns)
        past.execute(f"{_create(name)} ({declared})")
        past.register("copied", self.built.sql(query).to_arrow_reader(BATCH_ROWS))
        past.execute(f"insert into {quoted_relation(name)} by name from copied")
        past.unregister("copied")


def _create(name: str) -> str:
    schema = quoted(name.partition(".")[0])
    return f"create schema if not exists {schema}; create or replace table {quoted_relation(name)}"
