"""Register and start commands, so that they all behave the same on every system."""

import io
import sys
from collections.abc import Callable

import typer

from models_py.base.errors import exit_on_error


def add_commands(app: typer.Typer, **commands: Callable[..., None]) -> None:
    """By name. Each ends on a WardhouseError with its message alone."""
    for name, command in commands.items():
        app.command(name)(exit_on_error()(command))


def launch(app: typer.Typer) -> None:
    # On Windows, redirected output has a code page that lacks signs such as ≥.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # Left to find the arguments itself, Click would there expand the %temp% in a SQL pattern.
    app(sys.argv[1:])
