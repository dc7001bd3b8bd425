"""The one error that users are meant to read."""

import difflib
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# For what a Python caller must be told, where a command would print it.
LOG = logging.getLogger("wardhouse")
_IN_A_COMMAND = ContextVar("in_a_command", default=False)


class WardhouseError(Exception):
    """A problem the user can fix. The message names the cause; commands show no traceback.

    Parameters
    ----------
    message
        The cause, and what to do about it.

    Examples
    --------
    >>> try:
    ...     api.evaluate("mortality_24h", folds=1)
    ... except api.WardhouseError as error:
    ...     print(error)
    `folds` must be 2 or more.
    """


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


def argument(name: str, value: object = None, flag: str | None = None) -> str:
    """An option as this user types it: `--jobs 1` in a command, and `jobs=1` in Python."""
    if not _IN_A_COMMAND.get():
        return f"`{name}`" if value is None else f"`{name}={value!r}`"
    flag = flag or flag_of(name)
    if value is None or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    return f"{flag} {','.join(value) if isinstance(value, list) else value}"


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with the message alone and a non-zero status."""
    token = _IN_A_COMMAND.set(True)
    try:
        yield
    except WardhouseError as error:
        raise SystemExit(f"Error: {error}") from None
    finally:
        _IN_A_COMMAND.reset(token)


@contextmanager
def outside_the_command() -> Iterator[None]:
    """For settings that come from a file, where they are keys and not flags."""
    token = _IN_A_COMMAND.set(False)
    try:
        yield
    finally:
        _IN_A_COMMAND.reset(token)
