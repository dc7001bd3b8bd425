"""`wardhouse explain`."""

from typing import Annotated

import typer


def explain(
    concept: Annotated[str, typer.Argument(help="For example: creatinine")],
    rows: Annotated[int, typer.Option(min=1, help="The most rows to show in a table.")] = 20,
) -> None:
    """Show, per site, the codes behind a concept, their conversions, and what was rejected."""
    from models_py.base.terminal import print_table
    from models_py.warehouse.provenance import trace_concept
    from models_py.warehouse.store import Store

    definition, tables = trace_concept(Store(), concept)
    typer.echo(definition)
    for title, table in tables.items():
        print_table(title, table.slice(0, rows))
        if len(table) > rows:
            typer.echo(f"{len(table) - rows:,} more; show them with --rows {len(table)}.")
