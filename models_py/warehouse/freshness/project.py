"""The files and variables of a dbt project that each of its tables is made from."""

import difflib
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import yaml

from models_py.base.errors import WardhouseError
from models_py.base.project import PROJECT_ROOT
from models_py.warehouse.freshness.graph import reachable

PACKAGE = "wardhouse"
MOST_BYTES_HASHED = 8 << 20
_COMMENT = re.compile(
    r"\{#.*?#\}|/\*.*?\*/|^\s*--[^\n{]*$|\s--\s[^\n{]*$", re.DOTALL | re.MULTILINE
)
_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)(.*?)\{%-?\s*endmacro", re.DOTALL)
# A call of a macro, with or without its package.
_CALL = re.compile(rf"\b{PACKAGE}\.(\w+)|\b(\w+)\s*\(")
# The name is empty where the model works it out, and so could read any variable.
_VARIABLE = re.compile(r"""(?<![\w.])var\s*\(\s*(?:["'](\w+)["']\s*[,)])?""")
_ENVIRONMENT = re.compile(r"""\benv_var\s*\(\s*["'](\w+)""")
_DATA_FILE = re.compile(
    r"""(?:^|['"])([^'"\n]+\.(?:[ctp]sv|parquet|json|txt|gz))(?=['"]|$)""", re.I
)
# A lookahead, so that database.schema.table gives schema.table as well.
_QUALIFIED = re.compile(r'(?<![\w])(?="?(\w+)"?\s*\.\s*"?(\w+))')


class DbtNode(TypedDict):
    """A model or seed, as the macro `project_nodes` describes it."""

    relation: str
    name: str
    package: str
    files: list[tuple[str, str]]  # package and path: its own first, then its ephemeral models'
    locations: list[str]  # of the user's sources that are files
    inputs: list[str]
    is_selected: bool


class TableOrigin(NamedTuple):
    relation: str
    kind: str  # file, environment, variable, or command for a variable that --vars gave
    package: str
    name: str
    value: str | None  # a file's digest, or a variable as JSON


class Macro(NamedTuple):
    package: str
    path: str
    text: str


class Project:
    def __init__(self, folder: Path, given: Mapping[str, Any] | None = None) -> None:
        """`given` are the variables of the command line."""
        self.folder, self.given = folder, given or {}
        self.settings = _settings(folder)

    def folder_of(self, package: str) -> Path:
        if package == self.settings.get("name"):
            return self.folder
        installed = self.folder / self.settings.get("packages-install-path", "dbt_packages")
        return installed / package if (installed / package).is_dir() else PROJECT_ROOT

    def digest(self, package: str, path: str) -> str | None:
        file = self.folder_of(package) / path
        try:
            stat = file.stat()
            return _digest(file, stat.st_size, stat.st_mtime_ns)
        except OSError:
            return None

    def variables(self, package: str) -> dict[str, Any]:
        """As a model of `package` sees them. Those of the root project go first."""
        variables: dict[str, Any] = {}
        for settings in (_settings(self.folder_of(package)), self.settings):
            stated = settings.get("vars") or {}
            variables |= {name: value for name, value in stated.items() if name != package}
            variables |= stated.get(package) or {}
        return variables | {**self.given}

    def origins(self, node: DbtNode) -> Iterator[TableOrigin]:
        texts = [self._text(*file) for file in node["files"]]
        macros = self._macros_in(texts)
        files = {*map(tuple, node["files"]), *((macro.package, macro.path) for macro in macros)}
        if node["package"] != PACKAGE or node["locations"]:
            read = {path for text in texts + node["locations"] for path in _DATA_FILE.findall(text)}
            files |= {(self.settings["name"], path) for path in read}
        for package, path in sorted(files):
            yield TableOrigin(node["relation"], "file", package, path, self.digest(package, path))
        stated = self.variables(node["package"])
        texts += [macro.text for macro in macros]
        for name in sorted({name for text in texts for name in _ENVIRONMENT.findall(text)}):
            # It may be a secret.
            digest = hashlib.sha256(os.fsencode(os.environ.get(name, ""))).hexdigest()[:20]
            yield TableOrigin(node["relation"], "environment", node["package"], name, digest)
        names = {name for text in texts for name in _VARIABLE.findall(text)}
        for name in sorted(names - {""} | (stated.keys() if "" in names else set())):
            kind = "command" if name in self.given else "variable"
            yield TableOrigin(
                node["relation"], kind, node["package"], name, as_json(stated.get(name))
            )

    def refuse_mistyped_variables(self, origins: list[TableOrigin]) -> None:
        """dbt would ignore one, and build with the default."""
        read = {origin.name for origin in origins if origin.kind in ("variable", "command")}
        for name in sorted(self.variables(PACKAGE).keys() - read):
            if close := difflib.get_close_matches(name, read, n=1, cutoff=0.85):
                raise WardhouseError(
                    f"No model reads the variable {name}. Did you mean {close[0]}?"
                )

    def refuse_bare_names(self, node: DbtNode, nodes: list[DbtNode]) -> None:
        """Without ref(), dbt may build the model first, and nothing tells that it is stale."""
        texts = [self._text(*file) for file in node["files"]]
        texts += [macro.text for macro in self._macros_in(texts) if macro.package != PACKAGE]
        named = {".".join(name).lower() for text in texts for name in _QUALIFIED.findall(text)}
        for other in nodes:
            relation = other["relation"]
            if relation.lower() in named and relation not in (node["relation"], *node["inputs"]):
                raise WardhouseError(
                    f"{node['files'][0][1]} names {relation} without ref(), so it could be built "
                    f"from old rows. Write {{{{ ref('{other['name']}') }}}} in its place, or "
                    f"ref('{other['name']}') in a macro's argument."
                )

    def _text(self, package: str, path: str) -> str:
        file = self.folder_of(package) / path
        if file.suffix != ".sql" or not file.is_file():
            return ""
        return _COMMENT.sub(" ", file.read_text(encoding="utf-8-sig"))

    def _macros_in(self, texts: list[str]) -> list[Macro]:
        called = reachable((name for text in texts for name in _calls(text)), self._calls_of)
        return [macro for name in called for macro in self._macros.get(name, [])]

    @cached_property
    def _macros(self) -> dict[str, list[Macro]]:
        macros = defaultdict(list)
        for package in {self.settings["name"], PACKAGE}:
            root = self.folder_of(package)
            for folder in _settings(root).get("macro-paths", ["macros"]):
                for file in (root / folder).rglob("*.sql"):
                    path = file.relative_to(root).as_posix()
                    for name, text in _MACRO.findall(self._text(package, path)):
                        macros[name].append(Macro(package, path, text))
        return macros

    @cached_property
    def _calls_of(self) -> dict[str, list[str]]:
        return {
            name: [call for macro in macros for call in _calls(macro.text)]
            for name, macros in self._macros.items()
        }


def as_json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, sort_keys=True, default=str)


def _calls(text: str) -> set[str]:
    return {qualified or bare for qualified, bare in _CALL.findall(text)}


def _settings(folder: Path) -> dict[str, Any]:
    try:
        settings = _parsed((folder / "dbt_project.yml").read_bytes())
    except (OSError, yaml.YAMLError):  # dbt says what is wrong with it
        return {}
    return settings if isinstance(settings, dict) else {}


@lru_cache(maxsize=8)
def _parsed(text: bytes) -> Any:
    return yaml.safe_load(text)


@lru_cache(maxsize=4096)
def _digest(file: Path, size: int, changed: int) -> str:
    """The size and the time are arguments so that an edit misses the cache."""
    if size > MOST_BYTES_HASHED:
        return f"{size} bytes at {changed}"
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:20]
