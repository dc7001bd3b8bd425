"""`api.init` and `api.build`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from models_py.base.errors import LOG, WardhouseError
from models_py.base.options import typed
from models_py.base.terminal import show_activity
from models_py.base.workspace import Workspace
from models_py.warehouse.dbt_command import dbt_build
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
    select, exclude = (
        typed("`select`", Sequence[str], select),
        typed("`exclude`", Sequence[str], exclude),
    )
    exclusion = ["--exclude", *exclude] if exclude else []
    # Captured, because a notebook does not show what another process prints.
    with show_activity("Building"):
        finished = dbt_build(
            workspace,
            select,
            *exclusion,
            "--log-level=warn",
            "--no-use-colors",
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
