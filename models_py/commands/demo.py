"""`wardhouse demo`."""

from pathlib import Path
from typing import Annotated

import typer

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.physionet import PHYSIONET_FILES
from models_py.synth import DEFAULT_STAYS

ICU_FORMATS = ["mimic_iv", "eicu", "hirid", "aumc", "local"]
# Two emergency departments, so that their tasks have a transfer to show.
FORMATS = [*ICU_FORMATS, "mimic_iv_ed", "mimic_iv_ed"]


def demo(
    home: Annotated[
        Path | None,
        typer.Option(help="The workspace to fill. Default: $WARDHOUSE_HOME, else this folder."),
    ] = None,
    stays: Annotated[
        int | None,
        typer.Option(help="Stays per synthetic site.", show_default=str(DEFAULT_STAYS)),
    ] = None,
    real: Annotated[
        bool,
        typer.Option("--real", help="Download PhysioNet's open MIMIC and eICU demos instead."),
    ] = False,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where --real downloads.", show_default=PHYSIONET_FILES),
    ] = None,
) -> None:
    """Generate synthetic sites, build the warehouse and write a cross-site report."""
    from models_py.evaluation.run import evaluate
    from models_py.evaluation.settings import Settings
    from models_py.sources.physionet.demos import download_demos
    from models_py.synth.sites import fill_workspace
    from models_py.warehouse.dbt_command import run_build

    workspace = Workspace.locate(home)
    if (stays if real else mirror) is not None:
        raise WardhouseError("--mirror goes with --real, and --stays without it.")
    if real:
        typer.echo(f"1/3 Downloading the open demos to {workspace.home}")
        download_demos(workspace, mirror or PHYSIONET_FILES, typer.echo)
        sites = None
    else:
        typer.echo(f"1/3 Writing synthetic raw files in {workspace.home}")
        fill_workspace(workspace, DEFAULT_STAYS if stays is None else stays, formats=FORMATS)
        sites = [f"synthetic_{name}" for name in ICU_FORMATS]
    typer.echo("2/3 dbt build")
    run_build(workspace, [], "--quiet")
    typer.echo("3/3 python -m models_py.evaluate --task mortality_24h")
    report = evaluate(Settings("mortality_24h", sites=sites), workspace.home)
    typer.echo(f"Report: {report}")
