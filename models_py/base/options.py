"""An option is declared once, as a field of a group. Flags and study files are made from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin

from models_py.base.errors import WardhouseError, argument, unknown_name

NONE_AS_TEXT = ("none", "null")


@dataclass(frozen=True)
class Rule:
    holds: Callable[[Any], bool]
    wording: str  # follows the option's name


def at_least(lowest: int) -> Rule:
    return Rule(lambda value: value >= lowest, f"must be {lowest} or more.")


def between(low: float, high: float) -> Rule:
    return Rule(lambda value: low < value < high, f"must be above {low:g} and below {high:g}.")


def is_distinct(values: Sequence) -> bool:
    return len(set(values)) == len(values)


EACH_ONCE = Rule(is_distinct, "needs each name given once.")
ONE_OR_MORE = Rule(
    lambda names: len(names) > 0 and is_distinct(names), "needs one or more names, each given once."
)


@dataclass(frozen=True)
class Declaration:
    help: str
    rule: Rule | None = None
    choices: Sequence[str] = ()
    # A flag that is given once for each item, because an item may hold commas.
    repeated_flag: str | None = None
    is_python_only: bool = False


def option(default: Any, help: str, **declared: Any) -> Any:
    """A field of a group of options. None is never checked against its rule or choices."""
    metadata = {Declaration: Declaration(help, **declared)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def declaration(declared: Field) -> Declaration:
    return declared.metadata[Declaration]


@dataclass(frozen=True)
class Options:
    """A group. Groups are joined by inheritance, and may add checks to `__post_init__`."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            about = declaration(declared)
            name = argument(declared.name, flag=about.repeated_flag)
            value = self._typed(declared, name)
            object.__setattr__(self, declared.name, value)
            if value is None:
                continue
            if about.choices and value not in about.choices:
                raise unknown_name(name, value, about.choices)
            if about.rule and not about.rule.holds(value):
                raise WardhouseError(f"{name} {about.rule.wording}")

    def _typed(self, declared: Field, name: str) -> Any:
        return typed(name, declared.type, getattr(self, declared.name))


def typed(name: str, kind: Any, value: Any) -> Any:
    """A value from Python must already have its type: 2.5 and True are not 2 or 1."""
    value = _without_numpy(value)
    _validated(name, kind, value, strict=True)
    return value


def from_text(name: str, kind: Any, text: Any) -> Any:
    """Text, or lists and mappings of it, read as a type. One item may stand for a list."""
    if text in NONE_AS_TEXT:
        text = None
    elif isinstance(text, str) and container_of(kind) is Sequence:
        text = [text]
    return _validated(name, kind, text, strict=False)


def container_of(kind: Any) -> type | None:
    """Sequence or Mapping, for such a type or a union that starts with one."""
    origin = get_origin(get_args(kind)[0] if isinstance(kind, UnionType) else kind)
    return origin if origin in (Sequence, Mapping) else None


def _validated(name: str, kind: Any, value: Any, strict: bool) -> Any:
    from pydantic import ValidationError  # slow to import, for --help

    try:
        return _adapter(kind).validate_python(value, strict=strict)
    except ValidationError as error:
        first = error.errors()[0]
        expected = first["msg"]
        if first["type"] == "sequence_str" or first.get("ctx") == {"class": "Sequence"}:
            expected = "Input should be a list"
        raise WardhouseError(f"{name}: {expected}, not {first['input']!r:.60}.") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _without_numpy(value: Any) -> Any:
    """NumPy's and pandas's numbers and lists as Python's, which run.json can hold."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return (tuple if isinstance(value, tuple) else list)(map(_without_numpy, value))
    if isinstance(value, Mapping):
        return {key: _without_numpy(item) for key, item in value.items()}
    return value
