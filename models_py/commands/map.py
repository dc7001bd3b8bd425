"""`wardhouse map`."""

from pathlib import Path
from typing import Annotated

import typer

from models_py.base.workspace import Workspace


def map_extract(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of hospital exports.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The file to write. Default: named after DIR, in the workspace."),
    ] = None,
) -> None:
    """Draft the mapping file of your own extract, for you to review."""
    from models_py.sources.drafting.draft import draft_mapping
    from models_py.sources.drafting.review import refuse_existing, review, save, site_name

    workspace = Workspace.locate()
    path = out or workspace.home / f"{site_name(folder)}_mapping.yml"
    refuse_existing(path)
    draft = draft_mapping(folder)
    save(draft, path)
    for line in review(draft, folder, path, workspace):
        typer.echo(line)
