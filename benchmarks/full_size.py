"""Write synthetic Parquet files with a database's published numbers of stays and rows.

python benchmarks/full_size.py eicu|hirid|aumc FOLDER [--share 0.1]

A few hundred simulated stays are copied. In the large tables each row is repeated through its hour,
as a monitor would chart it, and further copies get a code that no concept has. For time, memory
and disk only: time `benchmarks/cold_build.py` on the result.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
from replicate import IDS

from models_py.base.quoting import literal
from models_py.synth.formats import write_site
from models_py.synth.profiles import TEACHING
from models_py.synth.simulation import simulate

SIMULATED_STAYS = 200
ID_STEP = 10_000  # between copies: more than the span of any simulated id
UNMAPPED = 999_999


@dataclass(frozen=True)
class Large:
    rows: float  # in millions, as published
    times: tuple[str, ...]
    a_minute: str = "1"  # in the unit of those columns
    values: tuple[str, ...] = ()
    # In a table of coded items: its column of codes, and the millions of rows that are mapped.
    code: str | None = None
    mapped: float | None = None


STAYS = {"eicu": 200_859, "hirid": 33_905, "aumc": 23_106}
LARGE = {
    "vitalPeriodic": Large(146.7, ("observationoffset",), values=("heartrate", "sao2")),
    "vitalAperiodic": Large(25.1, ("observationoffset",), values=("noninvasivemean",)),
    "nurseCharting": Large(
        151.6,
        ("nursingchartoffset", "nursingchartentryoffset"),
        code="nursingchartcelltypevalname",
        mapped=75,  # a guess: eICU publishes no counts by item
    ),
    "lab": Large(39.1, ("labresultoffset", "labresultrevisedoffset")),
    "respiratoryCharting": Large(20.2, ("respchartoffset", "respchartentryoffset")),
    "observation_tables": Large(
        777, ("datetime", "entertime"), "interval 1 minute", ("value",), "variableid", mapped=640
    ),
    "numericitems": Large(
        978, ("measuredat", "registeredat"), "60000", ("value",), "itemid", mapped=390
    ),
}


def repeated(
    large: Large, columns: dict[str, str], rows: int, copies: int
) -> tuple[str, list[str]]:
    """How the table's rows are multiplied, and the columns that then change."""
    repeats = round(large.rows * 1e6 / (rows * copies))
    mapped = round(repeats * (large.mapped or large.rows) / large.rows)
    changed = [
        f"{name} + repeat % {mapped} * 60 // {mapped} * {large.a_minute} as {name}"
        for name in large.times
    ]
    # Or the repeats would compress far better than real readings.
    noise = "(hash(copy, repeat, place) % 3)::integer"
    changed += [f"{name} - if({name} > 60, {noise}, 0) as {name}" for name in large.values]
    if large.code:
        unmapped = f"{UNMAPPED}::{columns[large.code]}"
        changed.append(f"if(repeat < {mapped}, {large.code}, {unmapped}) as {large.code}")
    return f"select *, unnest(range({repeats})) as repeat from small", changed


def write_table(source: Path, target: Path, whole_copies: int, copies: int) -> None:
    connection = duckdb.connect(config={"preserve_insertion_order": False, "memory_limit": "2GB"})
    path = literal(str(source))
    encoding = "latin-1" if source.suffix == ".csv" else "utf-8"
    read = (
        path
        if source.suffix == ".parquet"
        else f"read_csv({path}, encoding='{encoding}', sample_size=-1)"
    )
    connection.execute(f"create table small as select *, row_number() over () as place from {read}")
    small = connection.table("small")
    columns = dict(zip(small.columns, map(str, small.types), strict=True))
    ids = [name for name in columns if name in IDS]
    changed = [
        f"{name} || '-' || copy as {name}"
        if columns[name] == "VARCHAR"
        else f"{name} + copy * {ID_STEP} as {name}"
        for name in ids
    ]
    rows = "select *, 0 as repeat from small"
    names = [source.name.split(".")[0], *source.parts[:-1]]
    if large := next((LARGE[name] for name in names if name in LARGE), None):
        # A table in shards has its rows shared among them.
        in_all_shards = f"from {literal(str(source.with_name('*.parquet')))}"
        count = len(connection.sql(in_all_shards) if source.suffix == ".parquet" else small)
        rows, further = repeated(large, columns, count, whole_copies)
        changed += further
    connection.execute(f"create table one_copy as {rows}")
    replaced = f"replace ({', '.join(changed)})" if changed else ""
    target.mkdir(parents=True, exist_ok=True)
    connection.execute(
        f"""copy (
            select * exclude (copy, repeat, place) {replaced}
            from one_copy, range({copies if ids else 1}) as copies (copy)
        ) to {literal(str(target / (names[0] + ".parquet")))}"""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=STAYS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=1.0, help="of the stays")
    arguments = parser.parse_args()
    whole_copies = round(STAYS[arguments.format] / SIMULATED_STAYS)
    copies = max(round(whole_copies * arguments.share), 1)
    with tempfile.TemporaryDirectory() as name:
        small = Path(name)
        write_site(
            simulate(stays=SIMULATED_STAYS, seed=1, profile=TEACHING), arguments.format, small
        )
        for source in sorted(small.rglob("*.*")):
            if source.suffix != ".txt":
                target = arguments.folder / source.parent.relative_to(small)
                write_table(source, target, whole_copies, copies)


if __name__ == "__main__":
    main()
