"""The tables and columns that each format is read from, as its dbt source declares them."""

from dataclasses import dataclass, field
from functools import cache

import yaml

from models_py.base.project import SOURCES

LOCAL = "local"  # the format whose tables a mapping file declares


@dataclass(frozen=True)
class RawTable:
    name: str
    columns: dict[str, str]  # name -> bigint, double, timestamp or varchar
    role: str  # how the ledger counts it: stays, dictionary, long, wide, orders, pumps, diagnoses
    is_optional: bool = False  # skipped where there is no file for it
    encoding: str = "utf-8"
    file_names: list[str] = field(default_factory=list)  # besides the table's own name
    optional_columns: list[str] = field(default_factory=list)  # empty where a file lacks them
    min_share_of_stays: float | None = None  # below it, a hospital does not use the table
    column_aliases: dict[str, str] = field(default_factory=dict)  # another name -> the column


@dataclass(frozen=True)
class Format:
    name: str
    tables: dict[str, RawTable]
    database: str  # whose patient ids these are
    population: str  # databases with the same population may hold the same patients
    result_times: str
    refused_releases: dict[str, str]


def format_names() -> list[str]:
    return sorted(path.parent.name for path in SOURCES.glob("*/_source.yml"))


def population_of(database: str) -> str:
    """An extract of a public database has that database's patients."""
    formats = (load_format(name) for name in format_names() if name != LOCAL)
    return next((source.population for source in formats if source.database == database), database)


@cache
def load_format(name: str) -> Format:
    (source,) = yaml.safe_load((SOURCES / name / "_source.yml").read_bytes())["sources"]
    tables = [
        RawTable(
            name=table["name"],
            columns={column["name"]: column["data_type"] for column in table["columns"]},
            **table["config"]["meta"],
        )
        for table in source["tables"]
    ]
    meta = source["config"]["meta"]
    return Format(
        name=name,
        tables={table.name: table for table in tables},
        database=meta.get("database", name),
        population=meta["population"],
        result_times=meta["result_times"],
        refused_releases=meta.get("refused_releases", {}),
    )
