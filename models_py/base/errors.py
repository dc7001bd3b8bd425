"""The one error that users are meant to read."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class WardhouseError(Exception):
    """A problem the user can fix. The message names the cause; commands show no traceback."""


class ClusterError(WardhouseError):
    """It stops the whole command, because it says nothing about a study's run or an analysis."""


class WriteError(WardhouseError):
    """It stops a study too, whose page would otherwise be replaced by one without results."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> WardhouseError:
    """The error for a name that does not exist, with the likely intended one."""
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return WardhouseError(
        f"Unknown {kind} '{name}'.{hint} Choices: {', '.join(choices) or 'none'}."
    )


def not_built(cause: object) -> WardhouseError:
    """The error for a table that the warehouse lacks."""
    return WardhouseError(f"{cause} If a model makes it, run `dbt build` without --select.")


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with the message alone and a non-zero status."""
    try:
        yield
    except WardhouseError as error:
        raise SystemExit(f"Error: {error}") from None
