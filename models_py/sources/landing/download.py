"""Land one site of a format whose tables are known."""

from pathlib import Path

from models_py.base.errors import WardhouseError
from models_py.sources.landing.cache import LandedTable, TableFile
from models_py.sources.landing.databases import UNKNOWN_POPULATION
from models_py.sources.landing.discovery import find_tables, release_of
from models_py.sources.landing.formats import Format


class Download:
    def __init__(self, source: Format, folder: Path, skipped: list[str], landing: Path) -> None:
        self.release = release_of(folder)
        if self.release in source.refused_releases:
            reason = source.refused_releases[self.release]
            raise WardhouseError(f"{folder} is release {self.release}. {reason}")
        self.database = source.database
        self.population = None if source.population == UNKNOWN_POPULATION else source.population
        self.result_times = source.result_times
        tables = source.tables.values()
        files = find_tables(folder, [table for table in tables if table.name not in skipped])
        self.tables = [LandedTable(table, files.get(table.name, []), landing) for table in tables]

    def files(self) -> list[TableFile]:
        return [landed.as_file(landed.table.role, landed.path) for landed in self.tables]
