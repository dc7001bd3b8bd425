"""`wardhouse export`."""

from pathlib import Path
from typing import Annotated

import typer

from models_py.commands.options import Sites, names_if_given
from models_py.export import Layout


def export(
    task: Annotated[str, typer.Option(help="The task to write.")] = "mortality_24h",
    layout: Annotated[Layout, typer.Option(help="How the files are laid out.")] = Layout.PARQUET,
    out: Annotated[
        Path | None, typer.Option(help="The folder.", show_default="results/exports/TASK/LAYOUT")
    ] = None,
    sites: Sites = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier export in the folder.")
    ] = False,
) -> None:
    """Write a task as Parquet, in YAIB's layout, or as MEDS events with labels."""
    from models_py.export.run import export_task
    from models_py.warehouse.store import Store

    folder = export_task(Store(), task, layout, out, names_if_given(sites), overwrite)
    typer.echo(f"Wrote {task} to {folder}. The files hold patient rows.")
