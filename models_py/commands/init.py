"""`wardhouse init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(help="Created if it does not exist.")]) -> None:
    """Make a workspace in which `dbt build` runs Wardhouse's models and your own."""
    from models_py.warehouse.user_project import create_project

    create_project(folder.expanduser())
    typer.echo(
        f"Made a workspace in {folder}. In that folder:\n"
        "  1. list your databases in sites.yml, or run `wardhouse synth`\n"
        "  2. dbt build\n"
        "  3. python -m models_py.evaluate --task mortality_24h"
    )
