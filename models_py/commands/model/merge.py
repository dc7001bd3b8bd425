"""`wardhouse model merge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from models_py.base.files import replacing_in, write_text
from models_py.commands.model.options import Overwrite
from models_py.commands.model.outputs import claim_files


def merge(
    sources: Annotated[
        list[Path], Argument(help="Bundles, validations, and evaluations' folders.")
    ],
    out: Annotated[
        Path | None, Option(help="The folder.", show_default="results/models/TASK-matrix")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Put the results that came back into one matrix with your own."""
    from models_py.base.spreadsheet import to_safe_csv
    from models_py.bundles import merge as merging
    from models_py.bundles.pages import matrix_page

    cells = merging.merge(sources)
    names = "matrix.html", "matrix.csv"
    page, table = claim_files(out, f"{cells[0].task}-matrix", names, overwrite)
    with replacing_in(page.parent) as draft:
        write_text(draft / table.name, to_safe_csv(merging.as_table(cells)))
        write_text(draft / page.name, matrix_page(cells))
    typer.echo(page)
