"""Render the dbt project's macros without dbt, so that Python runs the same SQL as the views."""

import json
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NoReturn

import duckdb
from jinja2 import Environment, Template
from jinja2.runtime import Macro

from models_py.base.errors import WardhouseError
from models_py.base.project import PROJECT_ROOT

# The tables behind the names that the feature macros pass to ref().
RELATIONS = {
    "core_concepts": "core.concepts",
    "coverage": "quality.coverage",
    "definitions": "derived.definitions",
    **{name: f"quality.{name}" for name in ("score_gaps", "unit_checks")},
    **{name: f"derived.{name}" for name in ("definition_options", "record_starts")},
    "derived_measurements": "derived.measurements",
    **{name: f"core.{name}" for name in ("measurements", "stays", "treatments")},
    **{
        name: f"seeds.{name}"
        for name in ("concept_sets", "derived_concepts", "scores", "score_bands")
    },
}


class _Returned(BaseException):
    """dbt's return() leaves a macro by raising."""


def _return(value: Any) -> NoReturn:
    raise _Returned(value)


def _refuse(message: str) -> NoReturn:
    raise WardhouseError(message)


def _returning(macro: Macro) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return macro(*args, **kwargs)
        except _Returned as returned:
            return returned.args[0]

    return call


@cache
def _template() -> Template:
    folder = PROJECT_ROOT / "macros"
    patterns = (
        "*.sql",
        "clinical/*.sql",
        "features/*.sql",
        "builds/current_rows.sql",
        "builds/fingerprints.sql",
        "builds/record_features.sql",
    )
    files = [file for pattern in patterns for file in folder.glob(pattern)]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return Environment(extensions=["jinja2.ext.do"]).from_string(source)


def load_macros(connection: duckdb.DuckDBPyConnection) -> SimpleNamespace:
    """The feature and score macros, looking things up through `connection`."""
    wardhouse = SimpleNamespace()
    module = _template().make_module(
        {
            "wardhouse": wardhouse,
            "execute": True,
            "return": _return,
            "fromjson": json.loads,
            "ref": lambda *names: RELATIONS[names[-1]],
            "run_query": lambda query: connection.execute(query).fetchall(),
            "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
        }
    )
    for name, macro in vars(module).items():
        if isinstance(macro, Macro):
            setattr(wardhouse, name, _returning(macro))
    return wardhouse
