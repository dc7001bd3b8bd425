"""What a run's numbers depend on, besides its settings."""

import hashlib
import platform
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd

import models_py
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.own_code import own_code_fingerprint
from models_py.comparison.task import Task
from models_py.learning.mapped import by_column

LIBRARIES = (
    *("wardhouse", "duckdb", "numpy", "pandas", "scipy", "scikit-learn", "interpret-core"),
    *("statsmodels", "scikit-posthocs", "igann", "torch", "lightgbm"),
)


def versions() -> dict[str, str]:
    by_name = {"python": platform.python_version()}
    for name in (*LIBRARIES, "xgboost", "xgboost-cpu"):
        with suppress(PackageNotFoundError):
            by_name[name.removesuffix("-cpu")] = version(name)
    return by_name


def data_fingerprint(task: Task) -> str:
    """A SHA-256 of every value that the run read."""
    digest = hashlib.sha256(task.sequences.fingerprint.encode() if task.sequences else b"")
    for table in (task.rows, task.features, task.scores):
        for name, column in by_column(table):
            values = column if column.dtype == "float32" else pd.util.hash_pandas_object(column)
            digest.update(str(name).encode())
            digest.update(values.to_numpy().tobytes())
    return digest.hexdigest()


def code_fingerprint() -> str:
    """The same on every system for one release, whatever its line endings."""
    paths = sorted(Path(models_py.__path__[0]).rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(path.read_text("utf-8") for path in paths).encode()).hexdigest()


def run_key(task: Task, settings: ComparisonOptions, fingerprint: str) -> str:
    """Equal for two runs only if one may take over the other's fits."""
    sites = [asdict(site) for site in task.sites]
    described = repr(
        (settings.record(), own_code_fingerprint(settings), sites, fingerprint, versions())
    )
    return hashlib.sha256((described + code_fingerprint()).encode()).hexdigest()
