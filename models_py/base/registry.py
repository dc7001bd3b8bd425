"""Models, strategies, metrics and analyses are found by file name: to add one, add a file."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import ModuleType

from models_py.base.errors import unknown_name


@dataclass(frozen=True)
class Catalogue:
    """The public modules of a package. Listing them imports none."""

    kind: str
    package: str
    helpers: tuple[str, ...] = ()
    elsewhere: dict[str, str] = field(default_factory=dict)

    def names(self) -> list[str]:
        modules = pkgutil.iter_modules(importlib.import_module(self.package).__path__)
        return sorted({*(module.name for module in modules), *self.elsewhere} - {*self.helpers})

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.names():
                raise unknown_name(self.kind, name, self.names())

    def __getitem__(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{self.elsewhere.get(name, name)}")


MODELS = Catalogue("model", "models_py.learning.estimators", ("scores", "setting_types"))
STRATEGIES = Catalogue("strategy", "models_py.comparison.strategies")
METRICS = Catalogue("metric", "models_py.comparison.metrics", ("scored_rows",))
ANALYSES = Catalogue(
    "analysis",
    "models_py.analyses",
    ("answer", "bench", "earlier_features", "inputs", "report", "running", "site_robust", "views"),
    {"attribution": "effects.attribution"}
    | {
        name: f"{name}.section"
        for name in ("effects", "learning_curve", "nurses", "shift", "subgroups", "table_one")
    },
)
