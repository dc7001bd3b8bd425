"""Where a user's sites, warehouse, caches and results live."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from models_py.base.project import PROJECT_ROOT

# A raw folder that holds this file is reported as synthetic wherever it appears.
SYNTHETIC_MARKER = "SYNTHETIC.txt"


@dataclass(frozen=True)
class Workspace:
    home: Path

    @classmethod
    def locate(cls, home: str | Path | None = None) -> Self:
        """The workspace at `home`, else at $WARDHOUSE_HOME, else in the current folder."""
        return cls(Path(home or os.environ.get("WARDHOUSE_HOME") or ".").expanduser().resolve())

    def resolve(self, path: str) -> Path:
        """A path as sites.yml gives it."""
        return (self.home / Path(path).expanduser()).resolve()

    @property
    def sites_file(self) -> Path:
        return self.home / "sites.yml"

    @property
    def project(self) -> Path:
        """A workspace that is a dbt project is built as such, with the user's own models."""
        return self.home if (self.home / "dbt_project.yml").exists() else PROJECT_ROOT

    @property
    def warehouse(self) -> Path:
        return self.home / "warehouse.duckdb"

    @property
    def cache(self) -> Path:
        """Safe to delete: everything in it is made again from the raw files."""
        return self.home / ".wardhouse"

    @property
    def landing(self) -> Path:
        return self.cache / "landing"

    @property
    def shards(self) -> Path:
        """The sites' own warehouses, during a build on a cluster."""
        return self.cache / "shards"

    @property
    def fits(self) -> Path:
        """What an interrupted evaluation resumes from."""
        return self.cache / "fits"

    @property
    def federations(self) -> Path:
        """What an interrupted federation resumes from."""
        return self.cache / "federations"

    @property
    def results(self) -> Path:
        return self.home / "results"
