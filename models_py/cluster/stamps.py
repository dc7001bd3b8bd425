"""Which sites are worth a worker. The build that follows the gathering has the last word."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from models_py.base.workspace import Workspace
from models_py.sources.landing.cache import cache_name
from models_py.sources.manifest import WorkspacePlan
from models_py.warehouse.user_project import shipped_digest

_FOLDERS = {"model-paths": "models", "macro-paths": "macros", "seed-paths": "seeds"}


def stamps_of(workspace: Workspace, plan: WorkspacePlan, select: Sequence[str]) -> dict[str, str]:
    """By site: its raw files' paths, sizes and times, its settings, and the project."""
    common = [_project_digest(workspace.project), list(select), plan.concepts]
    return {
        name: cache_name([common, site.row, site.codes, site.landed_names])
        for name, site in plan.sites.items()
    }


def last_built(workspace: Workspace) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return json.loads(_record(workspace).read_bytes())
    return {}


def record_built(workspace: Workspace, stamps: dict[str, str]) -> None:
    _record(workspace).write_text(json.dumps(stamps), encoding="utf-8")


def _record(workspace: Workspace) -> Path:
    return workspace.cache / "cluster_build.json"


def _project_digest(project: Path) -> str:
    settings = (project / "dbt_project.yml").read_bytes()
    digest = hashlib.sha256(shipped_digest() + settings)
    given: dict = {}
    with suppress(yaml.YAMLError):  # dbt will say what is wrong
        given = yaml.safe_load(settings) or {}
    for key, default in _FOLDERS.items():
        for folder in given.get(key, [default]):
            for file in sorted((project / folder).rglob("[!.]*")):
                if file.is_file():
                    digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()
