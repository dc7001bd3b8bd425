"""`wardhouse synth`."""

from pathlib import Path
from typing import Annotated

import typer

from models_py.base.workspace import Workspace
from models_py.synth import DEFAULT_STAYS


def synth(
    stays: Annotated[int, typer.Option(help="ICU stays per site.")] = DEFAULT_STAYS,
    seed: Annotated[int, typer.Option(help="The same seed gives the same files.")] = 0,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help="A format to write; repeat for several. Default: all."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write only raw files, under this folder, and leave sites.yml alone."),
    ] = None,
) -> None:
    """Fill the workspace with synthetic sites, each in a real database's layout."""
    from models_py.synth.sites import SITES_FOLDER, fill_workspace, write_sites

    workspace, out = Workspace.locate(), out and out.expanduser()
    if out:
        courses = write_sites(out, stays, seed, formats)
    else:
        courses = fill_workspace(workspace, stays, seed, formats)
    for site, course in courses.items():
        folder = (out or workspace.home / SITES_FOLDER) / site
        typer.echo(f"{len(course.stays):,} synthetic stays in {folder}")
    if not out:
        typer.echo(f"Listed them in {workspace.sites_file}. Next: dbt build")
