"""`wardhouse demo`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.physionet import PHYSIONET_FILES


def demo(
    home: Annotated[
        Path | None,
        typer.Option(help="The workspace to fill. Default: $WARDHOUSE_HOME, else this folder."),
    ] = None,
    stays: Annotated[
        int | None,
        typer.Option(help="Stays per synthetic site.", show_default="enough for clear answers"),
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
    from models_py.synth.demo import COMPARED, FEATURES, HOSPITALS, SEED, TASK, demo_plans
    from models_py.synth.sites import fill_as_planned
    from models_py.warehouse.dbt_command import run_build

    workspace = Workspace.locate(home)
    if (stays if real else mirror) is not None:
        raise WardhouseError("--mirror goes with --real, and --stays without it.")
    if real:
        typer.echo(f"1/3 Downloading the open demos to {workspace.home}")
        download_demos(workspace, mirror or PHYSIONET_FILES, typer.echo)
        chosen: dict[str, Any] = {}
    else:
        typer.echo(f"1/3 Writing synthetic raw files in {workspace.home}")
        fill_as_planned(workspace, demo_plans(stays), SEED)
        chosen = COMPARED | {"sites": list(HOSPITALS), "features": FEATURES}
    typer.echo("2/3 dbt build")
    run_build(workspace, [], "--quiet")
    flags = [f"--{name} {','.join(values)}" for name, values in chosen.items()]
    typer.echo(" ".join([f"3/3 python -m models_py.evaluate --task {TASK}", *flags]))
    # The synthetic sites' fits take less time than starting workers would.
    report = evaluate(Settings(TASK, **chosen), workspace.home, jobs=None if real else 1)
    if not real:
        _say_what_was_planted(has_planned_sizes=stays is None)
    typer.echo(f"Report: {report}")


def _say_what_was_planted(has_planned_sizes: bool) -> None:
    from models_py.synth.demo import HOSPITALS

    typer.echo("What was planted, to check the report against")
    for site, hospital in HOSPITALS.items():
        # With other numbers of patients, another answer may be the right one.
        expected = f" Expect: {hospital.expected}." if has_planned_sizes else ""
        typer.echo(f"  {site}: {hospital.planted}{expected}")
