"""On a worker: build one site, in a warehouse of its own."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from models_py.base import tether
from models_py.base.build_settings import spill_folder, thread_count
from models_py.base.errors import ClusterError, WardhouseError
from models_py.base.workspace import Workspace
from models_py.cluster.jobs import is_abandoned
from models_py.cluster.stamps import stamps_of
from models_py.cluster.tables import copy_site
from models_py.sources.manifest import land_sites, plan_sites
from models_py.warehouse.dbt_command import dbt_env


@dataclass(frozen=True)
class Shard:
    site: str
    warehouse: Path
    relations: list[str]  # the per_site tables that are up to date in it
    failure: str | None  # why some are not, and are left to the build that follows


def build_shard(workspace: Workspace, site: str, stamp: str, select: Sequence[str]) -> Shard:
    try:
        plan = plan_sites(workspace)
        if stamps_of(workspace, plan, select).get(site) != stamp:
            raise WardhouseError("They differ there, or have changed since the build began.")
    except WardhouseError as error:
        raise ClusterError(
            f"A worker must see the raw files and the project at the same paths. {error}"
        ) from None
    # Before dbt does, so that a broken file stops the build with the warehouse untouched.
    land_sites(workspace, thread_count(), print, only=site)

    # Each attempt has its own folder: a worker that was given up for dead may still be writing.
    shard = Workspace(Path(tempfile.mkdtemp(dir=workspace.shards)))
    try:
        copy_site(workspace, shard, [name for name in plan.sites if name != site])
        _run_dbt(workspace, shard, site, select)
        relations, failure = _outcome(shard.home / "target")
        return Shard(site, shard.warehouse, relations, failure)
    except BaseException as error:
        shutil.rmtree(shard.home, ignore_errors=True)
        if not isinstance(error, WardhouseError | OSError | yaml.YAMLError):
            raise
        return Shard(site, shard.warehouse, relations=[], failure=str(error))


def _run_dbt(workspace: Workspace, shard: Workspace, site: str, select: Sequence[str]) -> None:
    project = workspace.project
    _write_profiles(project, shard.home)
    # Other tables are rebuilt whole after the gathering, and the tests run there too.
    wanted = [f"{selector},+config.materialized:per_site" for selector in select or ["fqn:*"]]
    command = [*tether.DBT, "build", "--select", *wanted]
    command += ["--indirect-selection=empty", f"--project-dir={project}"]
    command += [f"--profiles-dir={shard.home}"]
    spill = spill_folder(workspace) / shard.home.name
    env = dbt_env(workspace) | {
        "WARDHOUSE_SHARD_SITE": site,
        "WARDHOUSE_SHARD_FILE": str(shard.warehouse),
        "WARDHOUSE_SPILL_DIR": str(spill),
        "DBT_TARGET_PATH": str(shard.home / "target"),
        "DBT_LOG_PATH": str(shard.home / "logs"),
    }
    # dbt ends when its input is closed, so that it cannot outlive this worker.
    pipes: dict = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    try:
        with subprocess.Popen(command, env=env, cwd=workspace.home, **pipes) as dbt:
            while not is_abandoned():
                with suppress(subprocess.TimeoutExpired):
                    dbt.wait(timeout=1)
                    return
            raise ClusterError("The build was stopped.")
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def _write_profiles(project: Path, folder: Path) -> None:
    """The user's own, but for the file. Through variables, since dbt renders them as Jinja."""
    profiles = yaml.safe_load((project / "profiles.yml").read_bytes())
    for profile in profiles.values():
        for output in profile.get("outputs", {}).values():
            output["path"] = "{{ env_var('WARDHOUSE_SHARD_FILE') }}"
            for plugin in output.get("plugins", []):
                if plugin["module"] == "models_py.dbt_plugin":
                    plugin["config"] = {"site": "{{ env_var('WARDHOUSE_SHARD_SITE') }}"}
    (folder / "profiles.yml").write_text(yaml.safe_dump(profiles), encoding="utf-8")


def _outcome(target: Path) -> tuple[list[str], str | None]:
    """The tables to gather, and the first failure."""
    try:
        nodes = json.loads((target / "manifest.json").read_bytes())["nodes"]
        results = json.loads((target / "run_results.json").read_bytes())["results"]
    except (OSError, ValueError):
        raise WardhouseError("dbt could not read the project, or was killed.") from None
    done = (nodes.get(result["unique_id"]) for result in results if result["status"] == "success")
    tables = [f"{node['schema']}.{node['alias']}" for node in done if node and _can_gather(node)]
    failures = (
        " ".join(str(result["message"]).split())
        for result in results
        if result["status"] == "error"
    )
    return tables, next(failures, None)


def _can_gather(node: dict) -> bool:
    """A user's own hook may write anywhere, so it must run on the warehouse itself."""
    config = node["config"]
    hooks = [hook["sql"] for kind in ("pre-hook", "post-hook") for hook in config.get(kind, [])]
    is_plain = all(hook.startswith("{{ wardhouse.") and hook.endswith("() }}") for hook in hooks)
    return config["materialized"] == "per_site" and is_plain
