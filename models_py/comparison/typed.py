"""Settings checked against their types, whether they come from Python or as text."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, get_origin

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.registry import MODELS

ModelSettings = dict[str, dict[str, Any]]


def typed(name: str, kind: Any, value: Any, is_text: bool = False) -> Any:
    """Text is read as its type. Anything else must already have it: 2.5 and True are not 2 or 1."""
    from pydantic import ValidationError  # slow to import, for --help

    value = None if is_text and value in ("none", "null") else _plain(value)
    try:
        read = _adapter(kind).validate_python(value, strict=not is_text)
    except ValidationError as error:
        first = error.errors()[0]
        expected = first["msg"]
        if first["type"] == "sequence_str" or first.get("ctx") == {"class": "Sequence"}:
            expected = "Input should be a list"
        raise WardhouseError(f"{name}: {expected}, not {first['input']!r:.60}.") from None
    return read if is_text else value


def typed_models(given: Any, is_text: bool = False) -> Sequence[str] | ModelSettings:
    """A list of names, or each name with its settings."""
    if not isinstance(given, Mapping):
        return typed("models", Sequence[str], given, is_text)
    MODELS.require(typed("models", Sequence[str], list(given)))
    return {model: _of_model(model, own, is_text) for model, own in given.items()}


def _of_model(model: str, given: Any, is_text: bool) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise WardhouseError(
            f"models: {model} takes its settings by name, or {{}} for none, not {given!r:.60}. "
            "A classifier of your own goes in `estimators`."
        )
    kinds = getattr(MODELS[model], "SETTINGS", {})
    for name in given:
        if name not in kinds:
            raise unknown_name(f"{model} setting", str(name), kinds)
    chosen = {}
    for name, value in given.items():
        if is_text and isinstance(value, str) and get_origin(kinds[name]) is Sequence:
            value = value.split(",")
        chosen[name] = typed(f"{model}.{name}", kinds[name], value, is_text)
    return chosen


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _plain(value: Any) -> Any:
    """NumPy's and pandas's numbers and lists as Python's, which run.json can hold."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return (tuple if isinstance(value, tuple) else list)(map(_plain, value))
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return value
