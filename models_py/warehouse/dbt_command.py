"""Run dbt on a workspace, as a user would from the shell."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from models_py.base import tether
from models_py.base.build_settings import duckdb_settings
from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.head_start import landing_meanwhile

_DBT = [sys.executable, "-c", "from dbt.cli.main import cli; cli(prog_name='dbt')"]


def run_dbt(
    workspace: Workspace,
    *arguments: str,
    meanwhile: AbstractContextManager | None = None,
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    """In a process of its own, which lets go of the warehouse file when it ends."""
    from models_py.warehouse.file import require_writable

    require_writable(workspace.warehouse, duckdb_settings(workspace))
    env = dbt_env(workspace) | options.pop("env", {})
    command = dbt_command(workspace, *arguments, program=tether.DBT)
    # dbt watches this pipe, which closes if this process dies, and then stops too.
    reader, writer = os.pipe()
    with os.fdopen(reader), os.fdopen(writer, "w"), meanwhile or nullcontext():
        return subprocess.run(command, env=env, stdin=reader, **options)


def dbt_build(
    workspace: Workspace, select: Sequence[str], *arguments: str, **options: Any
) -> subprocess.CompletedProcess[str]:
    if not workspace.home.is_dir():
        raise WardhouseError(f"The workspace {workspace.home} is not a folder.")
    selection = ["--select", *select] if select else []
    is_silent = "--quiet" in arguments or "stdout" in options
    landing = landing_meanwhile(workspace, _ignore if is_silent else partial(print, flush=True))
    return run_dbt(
        workspace, "build", *selection, *arguments, meanwhile=landing, cwd=workspace.home, **options
    )


def _ignore(message: str) -> None:
    pass


def run_build(workspace: Workspace, select: Sequence[str], *arguments: str) -> None:
    """For a command, where dbt prints to the terminal."""
    if dbt_build(workspace, select, *arguments).returncode:
        raise WardhouseError("The build failed, for the reason above.")


def dbt_command(workspace: Workspace, *arguments: str, program: Sequence[str] = _DBT) -> list[str]:
    project = workspace.project
    return [*program, *arguments, f"--project-dir={project}", f"--profiles-dir={project}"]


def dbt_env(workspace: Workspace) -> dict[str, str]:
    return {
        **os.environ,
        "WARDHOUSE_HOME": str(workspace.home),
        "DBT_TARGET_PATH": str(workspace.cache / "target"),
        "DBT_LOG_PATH": str(workspace.cache / "logs"),
    }
