"""Land one local site."""

from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.workspace import Workspace
from models_py.sources.landing.cache import TableFile, has_landed
from models_py.sources.local.cells import Cells, amount_columns, columns_of
from models_py.sources.local.fill_down import runs_of
from models_py.sources.local.mapping import STAYS, Mapping
from models_py.sources.local.padded_ids import refuse_dropped_zeros
from models_py.sources.local.stays import StayRows, stay_sources, table_of
from models_py.sources.local.text_table import TextTable, find_files
from models_py.sources.local.typed_table import TypedTable, clocks_of


class Extract:
    release = None

    def __init__(self, mapping: Mapping, folder: Path, skipped: list[str], landing: Path) -> None:
        self.mapping = mapping
        self.database = mapping.database
        self.population = mapping.population
        has_result_times = any(table.result_time for table in mapping.tables.values())
        self.result_times = "recorded" if has_result_times else "assumed"
        stays = mapping.stays
        parts = stays.joined | mapping.tables
        for name in skipped:
            if name not in parts or name == stays.table:
                raise unknown_name("table in skip_tables", name, {*parts} - {str(stays.table)})
        columns = {name: columns_of(table) for name, table in mapping.tables.items()}
        for name, (_, key) in stay_sources(mapping).items():
            columns.setdefault(name, []).extend(key.columns())
        settings: dict[str, dict[str, list[str]]] = {name: {} for name in columns}
        for setting, facts in stays.facts().items():
            for fact in facts:
                table = table_of(mapping, fact)
                columns[table] += fact.columns()
                if fact.column and not fact.where:
                    settings[table].setdefault(setting, []).append(fact.column)
        texts = {}
        for name, wanted in columns.items():
            part = stays if name == STAYS else parts[name]
            files = [] if name in skipped else find_files(folder, str(part.file))
            texts[name] = replace(
                TextTable.of(name, files, wanted, mapping.reading_of(part), landing),
                fill_down=part.fill_down,
                runs=runs_of(part, settings[name], wanted),
                amounts=amount_columns(mapping, name),
            )
        self.tables = list(texts.values())
        self.typed: dict[str, TypedTable] = {
            STAYS: StayRows(STAYS, mapping, {name: texts[name] for name in stay_sources(mapping)}),
            **{name: Cells(name, mapping, {name: texts[name]}) for name in mapping.tables},
        }

    def write_typed(self, workspace: Workspace) -> None:
        """Once the tables of text are written."""
        for table in self.typed.values():
            if not has_landed(table.path):
                table.write(workspace)
        parts = self.mapping.stays.joined | self.mapping.tables
        for text in self.tables:
            if text.table.name in parts:
                refuse_dropped_zeros(parts[text.table.name], text, self.typed[STAYS].path)
        on_clock = {
            clock: name for name, table in self.typed.items() for clock in clocks_of(table.path)
        }
        if len(on_clock) > 1:
            raise WardhouseError(
                f"table {on_clock['utc']} has times in a known zone, and {on_clock['wall']} has "
                "times in none. Set `time_zone` at the top of the mapping file."
            )

    def files(self) -> list[TableFile]:
        stays = self.typed[STAYS].path
        files = []
        for text in self.tables:
            name = text.table.name
            table = self.mapping.tables.get(name)
            role = "stays" if table is None else "wide" if table.columns else "long"
            path = self.typed[name].path if table else stays
            files.append(text.as_file(role, path))
        if self.mapping.stays.table:
            files.append(
                TableFile(
                    name=STAYS,
                    role="stays",
                    is_skipped=False,
                    path=stays,
                    rows=_stay_count(stays),
                    unreadable_rows=0,
                )
            )
        return files


def _stay_count(path: Path) -> int:
    return len(pq.read_table(path, columns=["stay_id"], partitioning=None)["stay_id"].unique())
