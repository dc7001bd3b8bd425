"""`wardhouse build`."""

from typing import Annotated

import typer

from models_py.base.workspace import Workspace
from models_py.cluster import connect
from models_py.commands.options import Scheduler, TrustedNetwork
from models_py.warehouse.dbt_command import run_build


def build(
    scheduler: Scheduler = None,
    trusted_network: TrustedNetwork = False,
    select: Annotated[
        list[str] | None, typer.Option(help="As in dbt, such as +features_mortality_24h.")
    ] = None,
) -> None:
    """Run `dbt build`; with --scheduler, one site per worker of a Dask cluster."""
    workspace, selected = Workspace.locate(), " ".join(select or []).split()
    if scheduler is None:
        return run_build(workspace, selected)
    with connect(scheduler, trusted_network) as cluster:
        from models_py.cluster.build import build_on_cluster

        build_on_cluster(workspace, cluster, selected, typer.echo)
