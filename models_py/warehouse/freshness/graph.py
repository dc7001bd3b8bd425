"""Which tables were made from which."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import duckdb

Edges = Mapping[str, Iterable[str]]


def reachable(
    starts: Iterable[str], edges: Edges, is_end: Callable[[str], bool] = lambda name: False
) -> set[str]:
    """`starts`, and all that they lead to. What `is_end` is included but not followed."""
    reached, pending = set(), list(starts)
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += [] if is_end(name) else edges.get(name, [])
    return reached


def grouped(connection: duckdb.DuckDBPyConnection, query: str) -> dict[str, list[str]]:
    """The second column by the first."""
    edges = defaultdict(list)
    for key, value in connection.execute(query).fetchall():
        edges[key].append(value)
    return edges


def has_table(connection: duckdb.DuckDBPyConnection, relation: str) -> bool:
    """A warehouse of an earlier release lacks the newer records until its next build."""
    query = "from information_schema.tables where table_schema || '.' || table_name = ?"
    return bool(connection.execute(query, [relation]).fetchall())
