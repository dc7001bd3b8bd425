"""`wardhouse sql`."""

from typing import Annotated

import typer


def sql(
    query: Annotated[str, typer.Argument(help="For example: select * from quality.ledger")],
    csv: Annotated[bool, typer.Option("--csv", help="Print every row, as CSV.")] = False,
    rows: Annotated[int, typer.Option(min=1, help="The most rows to show in a table.")] = 100,
) -> None:
    """Run a read-only query on the warehouse."""
    import duckdb

    from models_py.base.spreadsheet import to_safe_csv
    from models_py.warehouse.store import Store

    result = Store().sql_arrow(query)
    if csv:
        typer.echo(to_safe_csv(result.to_pandas(integer_object_nulls=True)), nl=False)
    else:
        duckdb.from_arrow(result).show(max_rows=rows, max_col_width=60)
