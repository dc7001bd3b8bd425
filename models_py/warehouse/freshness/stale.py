"""The tables that are out of date: those of meta.stale, and those that edits since have made so."""

from collections.abc import Iterator

import duckdb

from models_py.base.project import IS_CHECKOUT
from models_py.base.workspace import Workspace
from models_py.sources.raw_files import have_changed
from models_py.warehouse.freshness.graph import grouped, has_table, reachable
from models_py.warehouse.freshness.project import PACKAGE, Project, as_json


def stale_tables(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> dict[str, str]:
    """Each with the reason."""
    if not has_table(connection, "meta.stale"):
        return {}
    stale = dict(connection.execute("select relation, reason from meta.stale").fetchall())
    if has_table(connection, "meta.origins") and (edits := dict(_edits(connection, workspace))):
        readers = grouped(connection, "select input, relation from meta.inputs")
        for edited, reason in edits.items():
            stale = dict.fromkeys(reachable([edited], readers), reason) | stale
    return {name: reason for name, reason in stale.items() if not name.startswith("meta.")}


def _edits(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace
) -> Iterator[tuple[str, str]]:
    watched = connection.execute("from meta.watched").fetchall()
    if watched and have_changed(workspace, {site: list(pair) for site, *pair in watched}):
        reason = "sites.yml, a mapping or a raw file changed after the last build"
        yield from ((f"meta.{name}", reason) for name in ("sites", "files", "own_concepts"))
    project = Project(workspace.project)
    origins = connection.execute("""
        select kind, package, name, value, list(relation) from meta.origins
        where kind in ('file', 'variable') group by all
    """).fetchall()
    # A warehouse that was copied away from its project has no variables to compare.
    has_project = (project.settings.get("name"),) in connection.execute(
        "from meta.project"
    ).fetchall()
    for kind, package, name, value, relations in origins if has_project else ():
        if kind == "variable":
            is_edited = as_json(project.variables(package).get(name)) != value
        else:
            # An upgrade leaves the tables readable until the next build.
            is_users = package != PACKAGE or (IS_CHECKOUT and project.settings["name"] == PACKAGE)
            is_edited = is_users and project.digest(package, name) not in (None, value)
        if is_edited:
            what = name if kind == "file" else f"the variable {name}"
            yield from ((table, f"{what} changed after {table} was built") for table in relations)
