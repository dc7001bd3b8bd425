"""Read the warehouse from Python."""

import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from models_py.base.build_settings import resource_limits
from models_py.base.errors import WardhouseError, not_built, unknown_name
from models_py.base.quoting import quoted, quoted_relation
from models_py.base.shortages import one_line
from models_py.base.workspace import Workspace
from models_py.warehouse.file import FORMAT_VERSION, format_of, open_warehouse
from models_py.warehouse.freshness.stale import stale_tables
from models_py.warehouse.windows import add_window_functions

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Connection = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation
Names = Sequence[str] | None

NO_DOWNLOADS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
BATCH_ROWS = 100_000
MISSING_TABLE = re.compile(r'Catalog Error: Table with name "?(.+?)"? does not exist')
# Quoted names are matched first and kept, since they may hold an apostrophe.
STRINGS_AND_COMMENTS = re.compile(r"""("[^"]*")|'[^']*'|--[^\n]*|/\*.*?\*/""", re.DOTALL)


class Store:
    """Any table, view or query of a workspace's warehouse, as pandas or Arrow.

    The file is open, read-only, only while a query runs: an open connection would stop a build.
    A table that is out of date is refused.

    Parameters
    ----------
    home
        The workspace. By default `$WARDHOUSE_HOME`, or else the current folder.

    Examples
    --------
    >>> store = api.Store()
    >>> sorted(store.pandas("core.sites")["site"])
    ['boston', 'us']
    """

    def __init__(self, home: str | Path | None = None) -> None:
        self.workspace = Workspace.locate(home)

    def relations(self) -> list[str]:
        """Every table and view, as `schema.name`.

        Examples
        --------
        >>> "core.stays" in store.relations()
        True
        """
        with self._connect() as connection:
            return _relations(connection)

    def tasks(self) -> list[str]:
        """Those that are built.

        Examples
        --------
        >>> "mortality_24h" in store.tasks()
        True
        """
        names = (relation.partition(".") for relation in self.relations())
        return [name for schema, _, name in names if schema == "features"]

    def require_task(self, task: str) -> None:
        if task not in (tasks := self.tasks()):
            raise not_built(unknown_name("task", task, tasks))

    def pandas(self, relation: str, sites: Names = None, columns: Names = None) -> "pd.DataFrame":
        """A table or view as a data frame, in no fixed row order.

        Parameters
        ----------
        relation
            A table or view, as `schema.name`.
        sites, columns
            Those to read. By default all.

        Examples
        --------
        >>> list(store.pandas("core.stays", sites=["us"], columns=["stay_id", "age"]))
        ['stay_id', 'age']
        """
        with self._connect() as connection:
            return _frame(connection, _select(connection, self.workspace, relation, sites, columns))

    def arrow(self, relation: str, sites: Names = None, columns: Names = None) -> "pa.Table":
        """A table or view as an Arrow table.

        Parameters
        ----------
        relation
            A table or view, as `schema.name`.
        sites, columns
            Those to read. By default all.

        Examples
        --------
        >>> store.arrow("core.sites").num_rows
        2
        """
        with self._connect() as connection:
            return _select(connection, self.workspace, relation, sites, columns).to_arrow_table()

    def sql(self, query: str) -> "pd.DataFrame":
        """A query's result as a data frame.

        Parameters
        ----------
        query
            In DuckDB's SQL.

        Examples
        --------
        >>> store.sql("select count(*) as sites from core.sites")["sites"].tolist()
        [2]
        """
        with self._connect() as connection:
            return _query(connection, self.workspace, query).df()

    def sql_arrow(self, query: str) -> "pa.Table":
        """A query's result as an Arrow table.

        Parameters
        ----------
        query
            In DuckDB's SQL.

        Examples
        --------
        >>> store.sql_arrow("select site from core.sites").column_names
        ['site']
        """
        with self._connect() as connection:
            return _query(connection, self.workspace, query).to_arrow_table()

    def sql_batches(self, query: str) -> Iterator["pa.RecordBatch"]:
        """A result too large to hold at once. The file stays open until the last batch.

        Parameters
        ----------
        query
            In DuckDB's SQL.

        Examples
        --------
        >>> sum(len(batch) for batch in store.sql_batches("from core.sites"))
        2
        """
        with self._connect() as connection:
            yield from _batches(_query(connection, self.workspace, query))

    def features_at(
        self,
        frame: "pd.DataFrame",
        concepts: Sequence[str] = "routine",
        windows: int | Sequence[int] | None = None,
        aggregates: Names = None,
        **options: Any,
    ) -> "pd.DataFrame":
        """The frame, with what was known before each of its minutes.

        Parameters
        ----------
        frame
            Rows of `site`, `stay_id` and `prediction_minute`.
        concepts
            Their names, or `routine`.
        windows
            In hours.
        aggregates
            Such as `last`, `mean`, `min`, `max` and `count`.
        options
            The others of `feature_view()`, such as `scores`.

        Examples
        --------
        >>> moments = store.sql("select site, stay_id, 360 as prediction_minute from core.stays")
        >>> list(store.features_at(moments, ["heart_rate"], windows=6, aggregates=["max"]))
        ['site', 'stay_id', 'prediction_minute', 'heart_rate_max_6h']
        """
        from models_py.warehouse.point_in_time import features_at

        given = {"window_hours": windows, "aggregates": aggregates}
        chosen = {name: value for name, value in given.items() if value is not None}
        with self._connect() as connection:
            _refuse_stale(
                connection,
                self.workspace,
                "derived.measurements, quality.coverage, quality.score_gaps",
            )
            arguments = {"concepts": concepts, "statics": [], **chosen, **options}
            return features_at(connection, frame, arguments)

    @contextmanager
    def reading(self, relations: Sequence[str]) -> Iterator[Connection]:
        """One connection for many queries on `relations`, which no build can change meanwhile."""
        with self._connect() as connection:
            _require_tables(connection, relations)
            for relation in relations:
                _refuse_stale(connection, self.workspace, quoted_relation(relation))
            yield connection

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        path = self.workspace.warehouse
        if not path.exists():
            raise WardhouseError(
                f"There is no warehouse at {path}. Run `dbt build`, or set WARDHOUSE_HOME."
            )
        config = NO_DOWNLOADS | resource_limits(self.workspace)
        with open_warehouse(path, config, read_only=True) as connection:
            try:
                if (version := format_of(connection)) != FORMAT_VERSION:
                    raise WardhouseError(
                        f"{path} is from another version of Wardhouse (format {version}, not "
                        f"{FORMAT_VERSION}). Run `dbt build`: it keeps your own tables and results."
                    )
                add_window_functions(connection)
                yield connection
            except duckdb.Error as error:
                if missing := MISSING_TABLE.match(str(error)):
                    raise _no_table(missing[1], _relations(connection)) from None
                raise WardhouseError(one_line(error)) from None


def _relations(connection: Connection) -> list[str]:
    query = "select table_schema || '.' || table_name from information_schema.tables order by 1"
    return [name for (name,) in connection.execute(query).fetchall()]


def _require(kind: str, names: Sequence[str], choices: Sequence[str]) -> None:
    for name in names:
        if name not in choices:
            raise unknown_name(kind, name, choices)


def _require_tables(connection: Connection, relations: Sequence[str]) -> None:
    stored = _relations(connection)
    for relation in relations:
        if relation not in stored:
            raise _no_table(relation, stored)


def _no_table(name: str, stored: Sequence[str]) -> WardhouseError:
    """`name` may lack its schema, as in DuckDB's own error."""
    relations = {
        relation if "." in name else relation.partition(".")[2]: relation for relation in stored
    }
    close = difflib.get_close_matches(name, relations, n=1, cutoff=0.85)
    hint = f" Did you mean '{relations[close[0]]}'?" if close else ""
    return not_built(f"The warehouse has no table '{name}'.{hint}")


def _as_list(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _select(
    connection: Connection, workspace: Workspace, relation: str, sites: Names, columns: Names
) -> Relation:
    _require_tables(connection, [relation])
    source = quoted_relation(relation)
    _refuse_stale(connection, workspace, source)
    selected = "*"
    if columns is not None:
        _require("column", _as_list(columns), connection.sql(f"from {source}").columns)
        selected = ", ".join(map(quoted, _as_list(columns)))
    query = f"select {selected} from {source}"
    if sites is None:
        return connection.sql(query)
    all_sites = connection.execute("select site from core.sites").fetchall()
    _require("site", _as_list(sites), [site for (site,) in all_sites])
    return connection.sql(f"{query} where list_contains(?, site)", params=[_as_list(sites)])


def _batches(relation: Relation) -> Iterator["pa.RecordBatch"]:
    try:
        yield from relation.to_arrow_reader(BATCH_ROWS)
    except OSError as error:  # how Arrow passes on DuckDB's errors
        raise WardhouseError(one_line(error)) from None


def _frame(connection: Connection, relation: Relation) -> "pd.DataFrame":
    """`relation.df()`, without the further copies of a long table's features that it makes."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    kinds = zip(relation.columns, map(str, relation.types), strict=True)
    others = {name: kind for name, kind in kinds if kind != "FLOAT"}
    floats = [name for name in relation.columns if name not in others]
    # Counting runs the query, so only a table that could gain is counted.
    rows = len(relation) if floats and others else 0
    if rows <= BATCH_ROWS:
        return relation.df()
    matrix, parts, end = np.empty((len(floats), rows), dtype=np.float32), [], 0
    for batch in _batches(relation):
        start, end = end, end + len(batch)
        for values, name in zip(matrix, floats, strict=True):
            values[start:end] = batch[name].to_numpy(zero_copy_only=False)
        parts.append(copy_of(batch, list(others)))
    typed = ", ".join(f"{quoted(name)}::{kind} as {quoted(name)}" for name, kind in others.items())
    rest = connection.from_arrow(pa.concat_tables(parts)).project(typed).df()
    numbers = pd.DataFrame(matrix.T[:end], columns=floats, copy=False)
    return pd.concat([rest, numbers], axis="columns")[relation.columns]


def copy_of(batch: "pa.RecordBatch", columns: list[str]) -> "pa.Table":
    """A mere selection would keep the whole batch alive."""
    import numpy as np
    import pyarrow as pa

    return pa.table(batch.select(columns).take(np.arange(len(batch))))


def _query(connection: Connection, workspace: Workspace, query: str) -> Relation:
    if not connection.extract_statements(query):
        raise WardhouseError("The query is empty.")
    _refuse_stale(connection, workspace, query)
    result = connection.sql(query)
    # A statement such as COPY has run by now, and has no rows to give.
    return connection.sql("select true as success") if result is None else result


def _refuse_stale(connection: Connection, workspace: Workspace, query: str) -> None:
    """Refuse a query that holds both the schema and the name of a stale relation.

    This errs towards refusing. DuckDB's own list of a query's tables fails on PIVOT and USING.
    """
    reads_strings_as_sql = re.search(r"\bquery(_table)?\s*\(", query, re.IGNORECASE)
    text = query if reads_strings_as_sql else STRINGS_AND_COMMENTS.sub(r" \1 ", query)
    for relation, reason in sorted(stale_tables(connection, workspace).items()):
        words = (rf"(?<!\w){re.escape(part)}(?!\w)" for part in relation.split("."))
        if all(re.search(word, text, re.IGNORECASE) for word in words):
            remedy = _remedy(connection, relation)
            remedy = f"Mend the cause. {remedy}" if "failed" in reason else remedy
            raise WardhouseError(f"{relation} is out of date ({reason}). {remedy}")


def _remedy(connection: Connection, relation: str) -> str:
    if "meta.without_model" in _relations(connection):
        query = "from meta.without_model where relation = ?"
        if connection.execute(query, [relation]).fetchall():
            return (
                "The last build had no model for it. Restore the model or repeat its study, or "
                "drop it with `dbt run-operation drop_tables_without_model`."
            )
    return "Run `dbt build`."
