"""The SQL, seeds and mappings that a task was built from, for a run's folder to keep."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from models_py.base.workspace import Workspace
from models_py.sources.as_written import written_sites
from models_py.sources.landing.formats import format_names
from models_py.warehouse.freshness.project import PACKAGE, Project, TableOrigin
from models_py.warehouse.freshness.task_inputs import TaskInputs
from models_py.warehouse.redaction import is_private, redacted

# The folders of a run's definition/.
PROJECT, COMPILED, SITES, MAPPINGS = "project", "compiled", "sites", "mappings"
# Where, in a checkout, a file of the package may be the user's own.
_TASK_FOLDERS = ("dbt_project/models/cohorts/", "dbt_project/models/features/")
_OF_A_FORMAT = re.compile(r"dbt_project/models/sources/(\w+)/|seeds/mappings/(\w+)_codes")
_ID_COLUMN = re.compile(r"(stay|patient|admission|subject|hadm)_?id|mrn", re.IGNORECASE)
# Jinja that can write the warehouse's values into the compiled SQL.
_RUNS_A_QUERY = re.compile(r"run_query|statement|rows_of|\bget_\w*(value|result)")


@dataclass(frozen=True)
class AsBuilt:
    """It holds no secret, patient's value or count."""

    texts: dict[str, str] = field(default_factory=dict)  # by path
    # By path, also of files that are not kept. None where one would give away what was withheld.
    digests: dict[str, str | None] = field(default_factory=dict)
    raw_tables: dict[str, dict[str, str]] = field(default_factory=dict)  # digests by site and table
    not_kept: list[str] = field(default_factory=list)  # phrases

    def __or__(self, other: Self) -> Self:
        return type(self)(
            texts=self.texts | other.texts,
            digests=self.digests | other.digests,
            raw_tables=self.raw_tables | other.raw_tables,
            not_kept=[*self.not_kept, *other.not_kept],
        )


def kept_path(*names: str) -> str:
    """Of names that may hold any character. Signs are escaped as in a URL."""

    def escaped(sign: re.Match) -> str:
        return "".join(f"%{byte:02X}" for byte in sign[0].encode())

    return "/".join(re.sub(r"^\.|[^\w.-]", escaped, name) for name in names)


def read_as_built(inputs: TaskInputs, workspace: Workspace) -> AsBuilt:
    formats = inputs.formats()
    return _Sql(inputs, Project(workspace.project), formats.values()).read() | _sites(
        workspace, formats
    )


def _sites(workspace: Workspace, names: Collection[str]) -> AsBuilt:
    kept, written = AsBuilt(), written_sites(workspace, names)
    for name in names:
        if (site := written.get(name)) is None:
            kept.not_kept.append(f"the mapping of {name}, which could not be read")
            continue
        kept.texts[kept_path(SITES, f"{name}.yml")] = site.entry
        if site.mapping:
            kept.texts[kept_path(MAPPINGS, f"{name}.yml")] = site.mapping
        if site.raw_tables is None:
            kept.not_kept.append(f"the state of the raw files of {name}, which could not be read")
        else:
            kept.raw_tables[name] = site.raw_tables
    return kept


@dataclass
class _Sql:
    inputs: TaskInputs
    project: Project
    formats: Collection[str]
    kept: AsBuilt = field(default_factory=AsBuilt)

    def read(self) -> AsBuilt:
        origins = self.inputs.origins()
        if not origins:
            self.kept.not_kept.append("the SQL's files, of which this warehouse has no record")
        files = {(it.package, it.name): it.value for it in origins if it.kind == "file"}
        private = {file for file in sorted(files) if not self._keep(*file, files[file])}
        for name in sorted({it.name for it in origins if it.kind == "environment"}):
            self.kept.not_kept.append(f"the value of the environment variable {name}")
        for relation, package, query in self.inputs.queries():
            own = [origin for origin in origins if origin.relation == relation]
            may_hold_values = any(self._may_reach_sql(origin, private) for origin in own)
            if not may_hold_values and (own or package == PACKAGE):
                lines = filter(None, map(str.rstrip, query.splitlines()))
                self.kept.texts[kept_path(COMPILED, f"{relation}.sql")] = "\n".join(lines) + "\n"
        return self.kept

    def _keep(self, package: str, name: str, digest: str | None) -> bool:
        """Returns whether the SQL that this file compiles to is known to be safe to keep."""
        if (of := _OF_A_FORMAT.match(name)) and (of[1] or of[2]) in self._other_formats:
            return True
        is_users = package != PACKAGE or name.startswith(_TASK_FOLDERS)
        if not name.endswith(".sql" if is_users else (".sql", ".csv")):
            # A user's seed or data file may hold patients' rows, and its folder name a person.
            self.kept.digests[kept_path(PROJECT, package, name.rpartition("/")[2])] = digest
            return True
        path, text = kept_path(PROJECT, package, *name.split("/")), self._text(package, name)
        self.kept.digests[path] = digest
        if text is None or self.project.digest(package, name) != digest:
            self.kept.not_kept.append(f"{name}, which has changed or gone since the build")
            return not is_users
        if name.endswith(".csv") and _ID_COLUMN.search(text.partition("\n")[0]):
            return True
        self.kept.texts[path] = redacted(text, self.inputs.connection) if is_users else text
        if self.kept.texts[path] != text:
            self.kept.digests[path] = None
            self.kept.not_kept.append(f"what looks like a secret or a patient's id in {name}")
            return False
        return not (is_users and _RUNS_A_QUERY.search(text))

    def _text(self, package: str, name: str) -> str | None:
        try:
            return (self.project.folder_of(package) / name).read_text("utf-8-sig", "replace")
        except OSError:
            return None

    def _may_reach_sql(self, origin: TableOrigin, private: Collection[tuple[str, str]]) -> bool:
        if origin.kind == "file":
            return (origin.package, origin.name) in private
        connection = self.inputs.connection
        return origin.kind == "environment" or is_private(
            origin.name, origin.value or "", connection
        )

    @cached_property
    def _other_formats(self) -> set[str]:
        return set(format_names()) - set(self.formats)
