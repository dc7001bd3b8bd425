"""`api.init` and `api.build`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from models_py.base.errors import LOG, WardhouseError
from models_py.base.options import typed
from models_py.base.terminal import show_activity
from models_py.base.workspace import Workspace
from models_py.warehouse.dbt_command import run_dbt
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import create_project


def init(folder: str | Path) -> Path:
    """Make a workspace for your own sites and dbt models, as `wardhouse init` does.

    Parameters
    ----------
    folder
        Created if it does not exist. A file that is already there stays as it is.

    Returns
    -------
    The workspace's full path, which `home` takes. List your databases in its `sites.yml`.

    Examples
    --------
    >>> home = api.init("study")
    >>> (home / "dbt_project.yml").exists()
    True
    """
    home = Workspace.locate(folder).home
    create_project(home)
    return home


def build(
    home: str | Path | None = None, select: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Store:
    """Run `dbt build`, which reads again only what has changed. Its warnings are logged.

    Parameters
    ----------
    home
        The workspace. By default `$WARDHOUSE_HOME`, or else the current folder.
    select, exclude
        As in dbt, such as `["+features_mortality_24h"]`. By default, everything is built.

    Returns
    -------
    The warehouse.

    Examples
    --------
    >>> store = api.build(select=["+features_mortality_24h"])
    >>> "mortality_24h" in store.tasks()
    True
    """
    workspace = Workspace.locate(home)
    if not workspace.home.is_dir():
        raise WardhouseError(f"The workspace {workspace.home} is not a folder.")
    arguments = ["build", "--log-level=warn", "--no-use-colors"]
    for name, nodes in {"select": select, "exclude": exclude}.items():
        if typed(f"`{name}`", Sequence[str], nodes):
            arguments += [f"--{name}", *nodes]
    # Captured, because a notebook does not show what another process prints.
    with show_activity("Building"):
        finished = run_dbt(
            workspace,
            *arguments,
            cwd=workspace.home,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={"PYTHONIOENCODING": "utf-8"},
        )
    if finished.returncode:
        raise WardhouseError(f"The build failed.\n{finished.stdout.strip()}")
    if finished.stdout.strip():
        LOG.warning(finished.stdout.strip())
    return Store(workspace.home)
