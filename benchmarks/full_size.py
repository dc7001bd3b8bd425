"""Write synthetic Parquet files with a database's published numbers of stays and rows.

python benchmarks/full_size.py eicu|hirid|aumc FOLDER [--share 0.1]

A few hundred simulated stays are copied. In the large tables each reading is repeated through its
hour, as a monitor would chart it, and further copies get a code that no concept has. The result is
for time, memory and disk only: run benchmarks/cold_build.py on it.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
from replicate import IDS

from models_py.base.quoting import literal
from models_py.base.seeds import seed
from models_py.synth.formats import write_site
from models_py.synth.profiles import TEACHING
from models_py.synth.simulation import simulate

SIMULATED_STAYS = 200
ID_STEP = 10_000  # between copies: more than the span of any simulated id
UNMAPPED = 999_999
MONITORED = ("heart_rate", "sbp", "dbp", "map", "spo2", "respiratory_rate", "temperature")


@dataclass(frozen=True)
class Large:
    rows: float  # in millions, as published
    times: tuple[str, ...]
    into_hour: str = "(60 * {share})::integer"  # in the type of those columns
    values: tuple[str, ...] = ()
    # In a table of coded items: its column of codes, and the millions of rows that are mapped.
    code: str | None = None
    mapped: float | None = None


STAYS = {"eicu": 200_859, "hirid": 33_905, "aumc": 23_106}
LARGE = {
    "vitalPeriodic": Large(146.7, ("observationoffset",), values=("heartrate", "sao2")),
    "vitalAperiodic": Large(25.1, ("observationoffset",), values=("noninvasivemean",)),
    "nurseCharting": Large(151.6, ("nursingchartoffset", "nursingchartentryoffset")),
    "lab": Large(39.1, ("labresultoffset", "labresultrevisedoffset")),
    "respiratoryCharting": Large(20.2, ("respchartoffset", "respchartentryoffset")),
    "observation_tables": Large(
        777,
        times=("datetime", "entertime"),
        into_hour="to_seconds((3600 * {share})::integer)",
        values=("value",),
        code="variableid",
        mapped=640,
    ),
    "numericitems": Large(
        978,
        times=("measuredat", "registeredat"),
        into_hour="(3600 * {share})::integer * 1000",
        values=("value",),
        code="itemid",
        mapped=390,
    ),
}


def repeated(
    large: Large, all_shards: duckdb.DuckDBPyRelation, format_name: str
) -> tuple[str, list[str]]:
    """How often a row is repeated, and the columns that then change."""
    is_repeated = "true"
    if large.code:
        rules = seed(f"mappings/{format_name}_codes")
        codes = [literal(rule["code"]) for rule in rules if rule["concept"] in MONITORED]
        is_repeated = f"{large.code}::varchar in ({', '.join(codes)})"
    readings = len(all_shards.filter(is_repeated))

    def repeats_for(millions: float) -> int:
        wanted = millions * 1e6 * SIMULATED_STAYS / STAYS[format_name]
        return round((wanted - len(all_shards)) / readings) + 1

    mapped = repeats_for(large.mapped or large.rows)
    later = large.into_hour.format(share=f"(repeat % {mapped} / {mapped})")
    changed = [f"{name} + {later} as {name}" for name in large.times]
    # Or the repeats would compress far better than real readings.
    noise = "(hash(copy, repeat, place) % 3)::integer"
    changed += [f"{name} - if({name} > 60, {noise}, 0) as {name}" for name in large.values]
    if large.code:
        changed.append(f"if(repeat < {mapped}, {large.code}, {UNMAPPED}) as {large.code}")
    return f"if({is_repeated}, {repeats_for(large.rows)}, 1)", changed


def write_table(source: Path, folder: Path, format_name: str, copies: int) -> None:
    connection = duckdb.connect(config={"preserve_insertion_order": False, "memory_limit": "2GB"})
    if source.suffix == ".parquet":
        small = connection.read_parquet(str(source))
        all_shards = connection.read_parquet(str(source.with_name("*.parquet")))
    else:
        encoding = "latin-1" if format_name == "aumc" else "utf-8"
        read = f"from read_csv({literal(str(source))}, encoding='{encoding}', sample_size=-1)"
        small = all_shards = connection.sql(read)
    changed = [
        f"{name} || '-' || copy as {name}"
        if kind == "VARCHAR"
        else f"{name} + copy * {ID_STEP} as {name}"
        for name, kind in zip(small.columns, map(str, small.types), strict=True)
        if name in IDS
    ]
    copies = copies if changed else 1  # a table without ids is a dictionary
    name, repeats = source.name.split(".")[0], "1"
    for table in {name, *source.parts} & LARGE.keys():
        repeats, further = repeated(LARGE[table], all_shards, format_name)
        changed += further
    connection.execute(
        f"""create table one_copy as
        select *, row_number() over () as place, unnest(range({repeats})) as repeat from small"""
    )
    replaced = f"replace ({', '.join(changed)})" if changed else ""
    folder.mkdir(parents=True, exist_ok=True)
    connection.execute(
        f"""copy (
            select * exclude (copy, repeat, place) {replaced}
            from one_copy, range({copies}) as copies (copy)
        ) to {literal(str(folder / f"{name}.parquet"))}"""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=STAYS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=1.0, help="of the stays")
    arguments = parser.parse_args()
    copies = max(round(STAYS[arguments.format] * arguments.share / SIMULATED_STAYS), 1)
    course = simulate(stays=SIMULATED_STAYS, seed=1, profile=TEACHING)
    with tempfile.TemporaryDirectory() as name:
        write_site(course, arguments.format, Path(name))
        for source in sorted(Path(name).rglob("*.*")):
            if source.suffix != ".txt":
                folder = arguments.folder / source.parent.relative_to(name)
                write_table(source, folder, arguments.format, copies)


if __name__ == "__main__":
    main()
