"""`wardhouse tables`."""

from pathlib import Path
from typing import Annotated

import typer

from models_py.export.manuscript import Format


def tables(
    run: Annotated[Path, typer.Argument(help="The folder of a run.", show_default=False)],
    kind: Annotated[Format, typer.Option("--format", help="Of the text and tables.")] = Format.DOCX,
    exact: Annotated[
        bool, typer.Option("--exact", help="A private copy, with nothing withheld.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="The folder.", show_default="a new one in the run's")
    ] = None,
) -> None:
    """Write a run's methods, tables, figures and TRIPOD+AI checklist for a manuscript."""
    from models_py.export.manuscript.content import PRIVATE_MARK
    from models_py.export.manuscript.writing import write_manuscript

    folder = write_manuscript(run, kind, exact, out)
    typer.echo(f"Wrote the methods, tables, figures and checklist to {folder}.")
    if exact:
        typer.echo(PRIVATE_MARK)
