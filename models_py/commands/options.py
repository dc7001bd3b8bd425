"""The options that commands share."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated

from typer import Option

from models_py.base.errors import WardhouseError
from models_py.cluster import connect
from models_py.comparison.typed import ModelSettings, typed_models

if TYPE_CHECKING:
    from models_py.comparison.workers import Jobs

Task = Annotated[str, Option(help="A table in the features schema.")]
Sites = Annotated[str | None, Option(help="Comma-separated.", show_default="all")]
JobCount = Annotated[
    int | None, Option(min=1, help="Models fitted at once.", show_default="by cores and size")
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask cluster to work on, such as tls://host:8786."),
]
TrustedNetwork = Annotated[
    bool,
    Option("--trusted-network", help="Let patient rows travel between machines unencrypted."),
]
SetOptions = Annotated[
    list[str] | None,
    Option("--set", metavar="MODEL.SETTING=VALUE", help="As in xgboost.max_depth=3. Repeatable."),
]


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def names_if_given(text: str | None) -> list[str] | None:
    return None if text is None else names(text)


def models_with(text: str, assignments: list[str] | None) -> Sequence[str] | ModelSettings:
    """The models that `text` names, with what --set gives them."""
    chosen = names(text)
    if not assignments or len(set(chosen)) < len(chosen):  # Settings refuses a repeated name
        return chosen
    models: ModelSettings = {name: {} for name in chosen}
    for each in assignments:
        if not (match := re.fullmatch(r"(\w+)\.(\w+)=(.+)", each.replace(" ", ""))):
            raise WardhouseError(
                f"--set takes a setting such as xgboost.max_depth=3, not '{each}'."
            )
        model, name, value = match.groups()
        if model not in models:
            raise WardhouseError(f"--set names {model}, but the models are {', '.join(models)}.")
        if name in models[model]:
            raise WardhouseError(f"--set gives {model}.{name} twice.")
        models[model][name] = value
    return typed_models(models, is_text=True)


def chosen_jobs(
    jobs: int | None, scheduler: str | None, trusted_network: bool
) -> AbstractContextManager["Jobs"]:
    if scheduler is None:
        return nullcontext(jobs)
    if jobs is not None:
        raise WardhouseError("Choose one of --jobs and --scheduler.")
    return connect(scheduler, trusted_network)
