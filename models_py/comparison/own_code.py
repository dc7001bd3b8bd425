"""Whether a user's own model, strategy, metric or analysis is still what it was."""

import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from pickle import PicklingError
from uuid import uuid4

import joblib

import models_py
from models_py.comparison.options import ComparisonOptions
from models_py.learning.models import MODELS


def own_code_fingerprint(settings: ComparisonOptions) -> str | None:
    """Where there is no telling, it is new each time, so that nothing is resumed."""
    references = settings.own_code()
    if not references and not settings.estimators:
        return None
    packages = {reference.partition(":")[0].partition(".")[0] for reference in references}
    if settings.estimators or "__main__" in packages:  # as in a notebook, whose code has no file
        return uuid4().hex
    # The models as they are built: a module may take its parameters from a file or a variable.
    specs = [MODELS[name] for name in settings.models if MODELS.reference(name)]
    built = [(spec.build(settings.seed), spec.grid) for spec in specs]
    try:
        digest = hashlib.sha256(joblib.hash(built).encode())
        for path in _source_files(packages):
            digest.update(path.read_bytes())
    except (PicklingError, AttributeError, TypeError, OSError):
        return uuid4().hex
    return digest.hexdigest()


def own_code_digests(settings: ComparisonOptions) -> dict[str, str]:
    """By name, of the modules that the settings refer to."""
    names = sorted({reference.partition(":")[0] for reference in settings.own_code()})
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in names}
    return {
        name: hashlib.sha256(Path(file).read_bytes().replace(b"\r", b"")).hexdigest()
        for name, file in files.items()
        if file and Path(file).is_file()
    }


def _source_files(packages: Iterable[str]) -> list[Path]:
    """Those of the packages, and of every loaded module that is the user's and may be a helper."""
    installed = [
        *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib", "scripts")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *models_py.__path__,
    ]
    paths = set()
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or name == "__main__" or not Path(file).is_absolute():
            continue
        if name in packages:
            paths.add(Path(file))
            for folder in getattr(module, "__path__", ()):
                paths.update(Path(folder).rglob("*.py"))
        elif not file.startswith(tuple(installed)):
            paths.add(Path(file))
    return sorted(paths)
