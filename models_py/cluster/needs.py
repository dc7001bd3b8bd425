"""What a worker must have for its results to equal this machine's."""

import os
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from models_py.comparison.provenance import code_fingerprint, versions
from models_py.warehouse.user_project import shipped_digest

LIBRARIES = ("dask", "distributed", "cloudpickle", "pyarrow", "dbt-core", "dbt-duckdb")


@cache  # so a worker that was running during an upgrade is known by the code it has loaded
def software() -> dict[str, str]:
    return {
        **versions(),
        **{name: version(name) for name in LIBRARIES},
        "Wardhouse's code": code_fingerprint()[:8],
        "Wardhouse's SQL": shipped_digest().hex()[:8],
    }


@dataclass(frozen=True)
class Needs:
    software: dict[str, str]
    # A file just made, which only a machine that shares its folder can see.
    marker: Path | None = None

    def unmet(self, threads: int = 1) -> str | None:
        """What is wrong with the process that calls this."""
        installed = software()
        if differences := [
            f"{name} {installed.get(name, 'missing')} ({wanted} here)"
            for name, wanted in self.software.items()
            if installed.get(name) != wanted
        ]:
            return f"has {', '.join(differences)}. Install the same versions, and restart it."
        if threads > 1:
            # Libraries' seeds and thread limits belong to the process.
            return (
                f"has {threads} threads, and fits in one process would disturb each other. Start "
                f"it with --nworkers {threads} --nthreads 1."
            )
        if self.marker and not os.access(self.marker, os.W_OK):
            return (
                f"cannot write to {self.marker.parent}. Builds, sequence models and federated "
                "strategies need the workspace at the same path on every worker."
            )
        return None
