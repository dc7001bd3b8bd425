"""Tables and progress bars for the terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pyarrow as pa

Tell = Callable[[str], object]  # gives the user one line of news
# Wraps the items of a long loop, given their number and what is being done.
Progress = Callable[[Iterable, int, str], Iterable]


def no_progress(items: Iterable, total: int, activity: str) -> Iterable:
    return items


def show_progress(items: Iterable, total: int, activity: str) -> Iterable:
    console = Console(stderr=True)
    text = escape(activity)  # it may hold a user's name
    return progress.track(
        items, text, total, console=console, transient=True, disable=not console.is_terminal
    )


@contextmanager
def show_activity(activity: str) -> Iterator[None]:
    """For a step whose length is not known."""
    console = Console(stderr=True)
    columns = (progress.TextColumn(activity), progress.BarColumn(), progress.TimeElapsedColumn())
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        bar.add_task(activity, total=None)
        yield


def print_table(title: str, rows: "pa.Table", if_empty: str = "None.") -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(Text(f"\n{title}", style="bold"), soft_wrap=True)
    if not len(rows):
        console.print(Text(if_empty), soft_wrap=True)
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for field in rows.schema:
        is_text = "string" in str(field.type)
        table.add_column(field.name, justify="left" if is_text else "right", overflow="fold")
    for row in rows.to_pylist():
        # Text, or rich would read brackets in a user's code as markup.
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    console.print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)
