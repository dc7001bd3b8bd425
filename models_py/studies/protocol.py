"""A study's file, and the Settings of each of its runs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from models_py.base.errors import WardhouseError, argument, outside_the_command, unknown_name
from models_py.base.options import declaration, from_text
from models_py.base.settings_file import Block, read_settings
from models_py.evaluation.settings import Settings
from models_py.learning.models import typed_models
from models_py.studies.published import Caution, Figures, Quotation

Choices = dict[str, Any]
TYPES: dict[str, Any] = {
    field.name: field.type for field in fields(Settings) if not declaration(field).is_python_only
}
FOLDER_NAME = re.compile(r"[a-z0-9_]{1,80}")


class Study(Block):
    title: str
    citation: str = ""
    departures: list[str] = []
    cautions: list[Caution] = []
    settings: Choices = {}
    quick: Choices = {}
    runs: dict[str, Choices] = Field(min_length=1)
    databases: dict[str, str] = {}  # as in core.sites, each with the paper's name for it
    published: list[Figures] = []
    quoted: list[Quotation] = []

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, options in self.runs.items():
            if not FOLDER_NAME.fullmatch(name):
                raise ValueError(f"The run '{name}' needs a name of a-z, 0-9 and _")
            if "task" not in self.settings | options:
                raise ValueError(f"The run '{name}' needs a task")
            if not isinstance(options.get("quick", {}), dict):
                raise ValueError(f"`quick` of the run '{name}' needs `key: value` lines")
        for table in self.published:
            if unknown := table.databases() - set(self.databases):
                raise ValueError(unknown_name("database", min(unknown), self.databases))
        sources = [table.source for table in self.quoted]
        if unknown := {name for caution in self.cautions for name in caution.quoted} - set(sources):
            raise ValueError(unknown_name("quoted source", min(unknown), sources))
        return self

    def cautions_for(self, task: str) -> list[str]:
        return [note.text for note in self.cautions if note.tasks is None or task in note.tasks]


def read_study(path: Path) -> Study:
    study = read_settings(path, Study)
    try:
        for quick in (False, True):
            plan_runs(study, quick)
    except WardhouseError as error:
        raise WardhouseError(f"{path}: {error}") from None
    return study


def plan_runs(
    study: Study,
    quick: bool = False,
    sites: Sequence[str] | None = None,
    task: str | None = None,
    only: Sequence[str] | None = None,
) -> dict[str, Settings]:
    """By name. Another `task` takes the place of the first task, and the others are left out."""
    for name in only or ():
        if name not in study.runs:
            raise unknown_name("run", name, study.runs)
    runs = {}
    for name, options in study.runs.items():
        if only is None or name in only:
            try:
                with outside_the_command():
                    runs[name] = _settings(study, options, quick)
            except WardhouseError as error:
                raise WardhouseError(f"In the run '{name}': {error}") from None
    if not runs:
        raise WardhouseError(f"{argument('only', flag='--runs')} needs one or more names.")
    if task is not None:
        first = next(iter(runs.values())).task
        runs = {name: run for name, run in runs.items() if run.task == first}
        if task != first:  # whose features need not exist in the other task
            runs = {
                name: replace(run, task=task, hull_features=(), features=None)
                for name, run in runs.items()
            }
    if sites is not None:
        runs = {name: replace(run, sites=sites) for name, run in runs.items()}
    return runs


def _settings(study: Study, run: Choices, quick: bool) -> Settings:
    chosen = _typed(study.settings | {key: run[key] for key in run if key != "quick"})
    if quick:
        chosen |= {"tune": None, "repeats": 1}
        if chosen.pop("five_by_five", False):
            chosen["holdout"] = True
        chosen |= _typed(study.quick | run.get("quick", {}))
    return Settings(**chosen)


def _typed(options: Mapping[str, Any]) -> Choices:
    """The file's values are all text."""
    chosen = {}
    for name, value in options.items():
        if name not in TYPES:
            raise unknown_name("setting", name, TYPES)
        if name == "models":
            chosen[name] = typed_models(value, is_text=True)
        else:
            chosen[name] = from_text(f"`{name}`", TYPES[name], value)
    return chosen
