"""What `dbt build` needs from Python: safe DuckDB settings, and the landing of raw files."""

import gc
import glob
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.exceptions import FailedToConnectError
from dbt.flags import get_flags

from models_py.base.build_settings import duckdb_settings, thread_count
from models_py.base.errors import WardhouseError
from models_py.base.leftovers import forget_interrupted_runs
from models_py.base.shortages import shortage
from models_py.base.workspace import Workspace
from models_py.sources.head_start import wait_for_head_start
from models_py.sources.manifest import NoFolderError, land_sites
from models_py.warehouse.file import FORMAT_VERSION, require_writable
from models_py.warehouse.freshness.project import Project
from models_py.warehouse.user_project import follow_upgrade
from models_py.warehouse.windows import add_window_functions


@dataclass
class AdvisingCursor:
    """DuckDB's own advice on memory and disk names settings that a user of dbt cannot reach."""

    cursor: duckdb.DuckDBPyConnection

    def __getattr__(self, name: str) -> Any:
        return getattr(self.cursor, name)

    def execute(self, *arguments: Any) -> duckdb.DuckDBPyConnection:
        try:
            return self.cursor.execute(*arguments)
        except duckdb.Error as error:
            if advice := shortage(error):
                raise WardhouseError(advice) from None
            raise


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.workspace = Workspace.locate()
        self.only_site = plugin_config.get("site")  # on a worker of a cluster
        # The parsed project lives until dbt ends, and each full collection would walk through it.
        gc.freeze()

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        try:
            # Before any SQL runs: an older release's may call the functions below otherwise.
            follow_upgrade(Path(get_flags().PROJECT_DIR))
            config.update(duckdb_settings(self.workspace))
            require_writable(Path(creds.path).expanduser(), config)
        except WardhouseError as error:  # dbt prints a traceback for any error but its own
            raise FailedToConnectError(str(error)) from None

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        conn.execute("set global TimeZone = 'UTC'")
        add_window_functions(conn)
        conn.create_function("wardhouse_land_sites", self._land_sites, side_effects=True)
        conn.create_function("wardhouse_forget_runs", self._forget_runs, side_effects=True)
        conn.create_function("wardhouse_find_origins", self._find_origins, side_effects=True)
        conn.create_function("wardhouse_format_version", self._format_version)
        conn.create_function("wardhouse_landed_path", self._landed_path)

    def modify_cursor(self, cursor: duckdb.DuckDBPyConnection) -> AdvisingCursor:
        return AdvisingCursor(cursor)

    def _land_sites(self, again: bool) -> str:
        try:
            log = AdapterLogger("Wardhouse").info
            wait_for_head_start(self.workspace)
            manifest = land_sites(self.workspace, thread_count(), log, self.only_site, again)
            return json.dumps({**manifest, "format_version": FORMAT_VERSION})
        except WardhouseError as error:
            entry = error.entry if isinstance(error, NoFolderError) else None
            return json.dumps({"error": str(error), "entry": entry})

    def _find_origins(self, described: str) -> str:
        flags, nodes = get_flags(), json.loads(described)
        project = Project(Path(flags.PROJECT_DIR), flags.VARS)
        origins = [origin for node in nodes for origin in project.origins(node)]
        found = {"project": project.settings["name"], "origins": origins, "error": None}
        try:
            project.refuse_mistyped_variables(origins)
            for node in nodes:
                if node["is_selected"]:
                    project.refuse_bare_names(node, nodes)
        except WardhouseError as error:
            found["error"] = str(error)
        return json.dumps(found)

    def _format_version(self) -> int:
        return FORMAT_VERSION

    def _forget_runs(self) -> bool:
        forget_interrupted_runs(self.workspace)
        return True

    def _landed_path(self, file: str) -> str:
        return glob.escape(str(self.workspace.landing / file))
