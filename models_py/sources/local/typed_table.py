"""A Parquet file of typed rows, made from tables of text."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import duckdb
import pyarrow.parquet as pq

from models_py.base.build_settings import resource_limits
from models_py.base.errors import WardhouseError
from models_py.base.quoting import literal
from models_py.base.shortages import one_line
from models_py.base.workspace import Workspace
from models_py.sources.landing.cache import cache_name, landing_at
from models_py.sources.local.mapping import Mapping
from models_py.sources.local.text_table import TextTable

MEMORY_LIMIT = "1GB"  # beyond it DuckDB spills to disk


def clocks_of(typed_file: Path) -> set[str]:
    """Those that its timestamps were on: `utc`, or `wall` where no time zone is known."""
    return set(pq.read_metadata(typed_file).metadata[b"clocks"].decode().split())


@dataclass
class TypedTable(ABC):
    name: str
    mapping: Mapping
    texts: dict[str, TextTable]  # those that it is made from
    suffix: ClassVar[str]

    @abstractmethod
    def settings(self) -> object:
        """What in the mapping decides its rows."""

    @abstractmethod
    def query(self, db: duckdb.DuckDBPyConnection, clocks: set[str]) -> str:
        """Its rows. Adds the clocks that its timestamps are on to `clocks`."""

    @cached_property
    def path(self) -> Path:
        paths = [text.path for text in self.texts.values()]
        inputs = [self.name, self.settings(), [path.name for path in paths]]
        return paths[0].parent / f"{cache_name(inputs)}.{self.suffix}.parquet"

    def write(self, workspace: Workspace) -> None:
        with (
            landing_at(self.path) as unfinished,
            duckdb.connect(config=resource_limits(workspace, MEMORY_LIMIT)) as db,
        ):
            db.execute("set preserve_insertion_order = false; set TimeZone = 'UTC'")
            clocks: set[str] = set()
            try:
                rows = self.query(db, clocks)
                metadata = f"kv_metadata {{clocks: {literal(' '.join(clocks))}}}"
                db.execute(f"copy ({rows}) to {literal(unfinished)} (format parquet, {metadata})")
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                raise WardhouseError(f"table {self.name}: {one_line(error)}") from None
