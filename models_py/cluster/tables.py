"""Move a site's rows, with their fingerprints, between the warehouse and a worker's."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from models_py.base.build_settings import duckdb_settings
from models_py.base.errors import WardhouseError
from models_py.base.macros import load_macros
from models_py.base.quoting import literal, quoted, quoted_relation
from models_py.base.shortages import one_line
from models_py.base.workspace import Workspace
from models_py.warehouse.file import FORMAT_VERSION, InUseError, open_warehouse

if TYPE_CHECKING:
    from models_py.cluster.shard import Shard

Connection = duckdb.DuckDBPyConnection
READER_SECONDS = 120  # hours of building should not be lost to somebody's query


@contextmanager
def opened(
    workspace: Workspace, read_only: bool = False, patience: float = 0
) -> Iterator[Connection]:
    # In order, so that a stay's rows remain together.
    config = duckdb_settings(workspace) | {"preserve_insertion_order": True}
    deadline = time.monotonic() + patience
    while True:
        try:
            connection = open_warehouse(workspace.warehouse, config, read_only)
            break
        except InUseError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(1)
    try:
        with connection:
            yield connection
    except duckdb.Error as error:
        raise WardhouseError(f"{workspace.warehouse}: {one_line(error)}") from None


def create_records(db: Connection) -> None:
    records = load_macros(db).create_build_records(FORMAT_VERSION)
    db.execute(f"create schema if not exists meta; {records}")


def built_sites(db: Connection) -> set[str]:
    return set(_column(db, "select site from meta.builds where relation = 'meta.sites'"))


def copy_site(workspace: Workspace, shard: Workspace, others: Sequence[str]) -> None:
    """All but the `others`' rows, so that dbt redoes only what it would in the warehouse."""
    with opened(shard) as db:
        db.execute(f"attach {literal(workspace.warehouse)} as whole (read_only)")
        db.execute("copy from database whole to warehouse (schema)")
        built = {"cohorts.attrition", *_column(db, "select relation from whole.meta.inputs")}
        for name, has_site in db.execute("""
            select schema_name || '.' || table_name, bool_or(column_name = 'site')
            from duckdb_columns() semi join duckdb_tables() using (database_name, table_oid)
            where database_name = 'whole'
            group by all
        """).fetchall():
            table = quoted_relation(name)
            # In a table that the user made by hand, a `site` can be anything.
            is_by_site = has_site and (name in built or name.startswith("meta."))
            is_other = f"list_contains([{', '.join(map(literal, others))}], site::varchar)"
            only = f"where {is_other} is not true" if is_by_site and others else ""
            db.execute(f"insert into {table} from whole.{table} {only}")


def gather(workspace: Workspace, shards: Sequence["Shard"], site_count: int) -> set[str]:
    """All of it or, after a kill, none. Returns the sites of which anything had changed."""
    changed = set()
    with opened(workspace, patience=READER_SECONDS) as db:
        named = {f"shard_{number}": shard for number, shard in enumerate(shards)}
        for name, shard in named.items():
            db.execute(f"attach {literal(shard.warehouse)} as {name} (read_only)")
        db.begin()
        for relation in dict.fromkeys(table for shard in shards for table in shard.relations):
            holders = [name for name, shard in named.items() if relation in shard.relations]
            shapes = [_shape(db, name, relation) for name in holders]
            # Rows make way for new columns only when every site has new rows.
            is_agreed = shapes.count(shapes[0]) == site_count
            present = _shape(db, "warehouse", relation)
            if not present or (is_agreed and present != shapes[0]):
                _create(db, holders[0], relation)
                present = shapes[0]
            for name, shape in zip(holders, shapes, strict=True):
                if shape == present and _replace_site(db, name, relation, named[name].site):
                    changed.add(named[name].site)
        db.commit()
    return changed


def _create(db: Connection, shard: str, relation: str) -> None:
    table = quoted_relation(relation)
    db.execute(f"create schema if not exists {quoted(relation.partition('.')[0])}")
    is_view = "select 1 from duckdb_views() where database_name = 'warehouse' and "
    if _column(db, is_view + "schema_name || '.' || view_name = ?", relation):
        db.execute(f"drop view {table}")
    db.execute(f"create or replace table {table} as from {shard}.{table} limit 0")
    db.execute("delete from meta.builds where relation = ?", [relation])


def _replace_site(db: Connection, shard: str, relation: str, site: str) -> bool:
    name, table = literal(relation), quoted_relation(relation)
    of_site = f"site = {literal(site)}"
    record = f"meta.builds where relation = {name} and {of_site}"
    if not _column(db, f"from {shard}.{record} except from {record}"):
        return False
    db.execute(f"""
        delete from {table} where {of_site};
        insert into {table} from {shard}.{table} where {of_site};
        delete from {record};
        insert into meta.builds from {shard}.{record};
        -- Stale until dbt has found that these are the rows it would have made here.
        insert into meta.inputs values ({name}, {name}, 'unfinished');
    """)
    schema, _, task = relation.partition(".")
    if schema == "cohorts":
        steps = f"cohorts.attrition where task = {literal(task)} and {of_site}"
        db.execute(f"""
            create table if not exists cohorts.attrition as from {shard}.cohorts.attrition limit 0;
            delete from {steps};
            insert into cohorts.attrition from {shard}.{steps};
        """)
    return True


def _shape(db: Connection, database: str, relation: str) -> list[str]:
    query = """
        select column_name || ' ' || data_type
        from duckdb_columns() semi join duckdb_tables() using (database_name, table_oid)
        where database_name = ? and schema_name || '.' || table_name = ?
        order by column_index
    """
    return _column(db, query, database, relation)


def _column(db: Connection, query: str, *parameters: str) -> list[str]:
    return [row[0] for row in db.execute(query, parameters).fetchall()]
