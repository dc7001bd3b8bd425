"""Models, strategies, metrics and analyses by name: the built-in ones, and users' own."""

import importlib
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Generic, TypeVar

from models_py.base.errors import WardhouseError, unknown_name

Spec = TypeVar("Spec")
REFERENCE = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


@dataclass(frozen=True)
class Registry(Generic[Spec]):
    """A record is imported when it is first asked for, so listing the names is quick.

    A user's own is named `package.module:name`, or by an entry point in `entry_point_group`.
    """

    kind: str
    record: type[Spec]
    # By module. Each defines a name's record as that name in capitals.
    built_in: Mapping[str, Sequence[str]]
    entry_point_group: str | None = None  # without one, users cannot add their own
    # Makes a record of a simpler thing, such as a classifier, given its name.
    adopt: Callable[[str, Any], Spec] | None = None

    def built_in_names(self) -> list[str]:
        return [name for names in self.built_in.values() for name in names]

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in_names(), *_installed(self.entry_point_group)]))

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.built_in_names():
                self[name]

    def require_built_in(self, names: Iterable[str]) -> None:
        """For names from another hospital or its file, which must not choose what is imported."""
        for name in names:
            if name not in self.built_in_names():
                raise unknown_name(f"built-in {self.kind}", name, self.built_in_names())

    def reference(self, name: str) -> str | None:
        """Where a user's own is defined. None for a built-in one, which nothing can replace."""
        if name in self.built_in_names():
            return None
        if self.entry_point_group and REFERENCE.fullmatch(name):
            return name
        if name in (installed := _installed(self.entry_point_group)):
            return installed[name]
        raise unknown_name(self.kind, name, self.names())

    def __getitem__(self, name: str) -> Spec:
        if (reference := self.reference(name)) is None:
            (module,) = (module for module, names in self.built_in.items() if name in names)
            return getattr(importlib.import_module(f"models_py.{module}"), name.upper())
        return self.as_record(name, self._imported(reference))

    def as_record(self, name: str, given: Any) -> Spec:
        if isinstance(given, self.record):
            return given
        if self.adopt is None:
            raise WardhouseError(f"The {self.kind} {name} must be an api.{self.record.__name__}.")
        return self.adopt(name, given)

    def _imported(self, reference: str) -> Any:
        # `python -m` looks in the current folder, and the `wardhouse` command should too.
        if (here := str(Path.cwd())) not in sys.path:
            sys.path.append(here)
        try:
            return pkgutil.resolve_name(reference)
        except Exception as error:  # the user's module may fail in any way
            raise WardhouseError(
                f"Cannot load the {self.kind} {reference}. {type(error).__name__}: {error}"
            ) from error


@cache
def _installed(group: str | None) -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=group)} if group else {}
