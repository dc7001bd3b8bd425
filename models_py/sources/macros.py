"""The warehouse's own SQL for dates, words and units, so that Python reads them as a build does."""

from functools import cache
from types import SimpleNamespace

from jinja2 import Environment

from models_py.base.project import PROJECT_ROOT

MACRO_FILES = [
    PROJECT_ROOT / "macros" / "sources" / name for name in ("dates.sql", "text.sql", "units.sql")
]


@cache
def source_macros() -> SimpleNamespace:
    text = "".join(file.read_text(encoding="utf-8") for file in MACRO_FILES)
    # The macros call each other as `wardhouse.name()`, so that name must exist before they do.
    macros = SimpleNamespace()
    template = Environment(extensions=["jinja2.ext.do"]).from_string(text)
    vars(macros).update(vars(template.make_module({"wardhouse": macros})))
    return macros
