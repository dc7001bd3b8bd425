"""A command's flags, made from the options that Settings declares."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, Field, fields
from functools import wraps
from typing import Annotated, Any

from typer import Option

from models_py.base.errors import WardhouseError, exit_on_error, flag_of
from models_py.base.options import Options, container_of, declaration, from_text
from models_py.commands.options import names
from models_py.evaluation.settings import Settings
from models_py.learning.models import ModelSettings, typed_models

Command = Callable[..., None]
FIELDS = {field.name: field for field in fields(Settings) if not declaration(field).is_python_only}
SET_FLAG = inspect.Parameter(
    "assignments",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        list[str] | None,
        Option(
            "--set", metavar="MODEL.SETTING=VALUE", help="As in xgboost.max_depth=3. Repeatable."
        ),
    ],
)


def with_settings(*chosen: str, **changes: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Replace a command's `settings` parameter by a flag for each chosen option, or for all.

    `changes` gives an option another `default`, `help` or `flag` in this command.
    """
    # The main options first: they are declared last, by the groups that join the others.
    offered = [FIELDS[name] for name in chosen] or sorted(
        FIELDS.values(), key=lambda field: (field.kw_only, _panel(field) is not None)
    )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(assignments: list[str] | None, **given: Any) -> None:
            with exit_on_error():
                values = {field.name: _value(field, given.pop(field.name)) for field in offered}
                values["models"] = models_with(values["models"], assignments or [])
                command(settings=Settings(**values), **given)

        flags = [_parameter(field, **changes.get(field.name, {})) for field in offered]
        flags.insert([flag.name for flag in flags].index("models") + 1, SET_FLAG)
        others = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != "settings"
        ]
        # Typer reads a command's flags from these two.
        signature = inspect.Signature([*flags, *others])
        with_flags.__signature__ = signature  # type: ignore[attr-defined]
        with_flags.__annotations__ = {flag.name: flag.annotation for flag in [*flags, *others]}
        return with_flags

    return decorate


def _parameter(
    field: Field, default: Any = None, help: str | None = None, flag: str | None = None
) -> inspect.Parameter:
    declared, kind, help = declaration(field), field.type, help or declaration(field).help
    default = field.default if default is None else default
    flags = [flag] if flag else []
    if declared.choices:
        help += f" One of {', '.join(declared.choices)}."
    if declared.repeated_flag:
        kind, default, flags = list[str] | None, None, [declared.repeated_flag]
        help += " Repeatable."
    elif container_of(kind):
        kind = str | None
        default = "" if container_of(field.type) is Mapping else _as_text(default)
        help += "" if flag else " Comma-separated."
    elif default is False:  # a plain switch, without its --no- form
        flags = [flag_of(field.name)]
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if default is MISSING else default,
        annotation=Annotated[kind, Option(*flags, help=help, rich_help_panel=_panel(field))],
    )


def _as_text(items: Any) -> Any:
    return ", ".join(map(str, items)) if isinstance(items, tuple | list) else items


def _panel(field: Field) -> str | None:
    """The title of the field's group. A group that joins others has none."""
    group = next(
        group for group in Settings.__mro__ if field.name in inspect.get_annotations(group)
    )
    return group.__doc__ if group.__bases__ == (Options,) else None


def _value(field: Field, given: Any) -> Any:
    container, flag = container_of(field.type), flag_of(field.name)
    if declaration(field).repeated_flag:
        return given or ()
    if container is None or given is None:
        return given
    if container is Sequence:
        return from_text(flag, field.type, names(given))
    pairs = (item.partition("=") for item in names(given))
    return from_text(flag, field.type, {name.strip(): value for name, _, value in pairs})


def models_with(models: Sequence[str], assignments: Sequence[str]) -> Sequence[str] | ModelSettings:
    """The models, with what --set gives them."""
    if not assignments or len(set(models)) < len(models):  # Settings refuses a repeated name
        return models
    settings: ModelSettings = {name: {} for name in models}
    for assignment in assignments:
        if not (match := re.fullmatch(r"([\w.:-]+)\.(\w+)=(.+)", assignment.replace(" ", ""))):
            raise WardhouseError(
                f"--set takes a setting such as xgboost.max_depth=3, not '{assignment}'."
            )
        model, name, value = match.groups()
        if model not in settings:
            raise WardhouseError(f"--set names {model}, but the models are {', '.join(models)}.")
        if name in settings[model]:
            raise WardhouseError(f"--set gives {model}.{name} twice.")
        settings[model][name] = value
    return typed_models(settings, is_text=True)
