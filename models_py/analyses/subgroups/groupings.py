"""The ways to divide stays into subgroups: SQL expressions over what is known of a stay."""

import re
from collections.abc import Sequence
from itertools import pairwise

import duckdb
import pandas as pd
import pyarrow as pa
import sqlglot
from sqlglot import exp

from models_py.base.errors import WardhouseError, argument, unknown_name
from models_py.comparison.reading import is_text
from models_py.warehouse.store import NO_DOWNLOADS

UNKNOWN = "unknown"
QUOTE_NAMES = "A name with a space or a dot goes in double quotes."
# A subgroup's name is printed in the report.
IDENTIFIERS = {"stay_id", "source_stay_id", "patient_id", "admission_id", "episode_id"}
# Anonymous is any function that sqlglot does not know, which takes in those that read files.
REFUSED = (
    *(exp.Query, exp.Table, exp.Anonymous, exp.ReadCSV, exp.ReadParquet, exp.AggFunc, exp.Window),
    *(exp.Star, exp.Columns, exp.Explode, exp.Unnest, exp.Rand, exp.Placeholder),
)
# Each is an expression, the values at which its bands start, and their unit.
NAMED: dict[str, tuple[str, tuple[int, ...], str]] = {
    "age": ("age", (45, 65, 80), ""),
    "sex": ("sex", (), ""),
    "ethnicity": ("ethnicity", (), ""),
    "language": ("language", (), ""),
    "unit": ("unit_type", (), ""),
    "time_before_unit": ("-hospital_admission_minute / 1440", (1, 7), " days"),
    "stay_length": ("los_minutes / 1440", (2, 7), " days"),
    "severity": ("apache_ii", (10, 15, 20), " APACHE II"),
    "comorbidity": ("charlson", (1, 3, 5), " Charlson"),
}
TITLES = {"time_before_unit": "Time before the unit", "stay_length": "Length of stay"}


def grouping_title(grouping: str) -> str:
    return TITLES.get(grouping, grouping.capitalize()) if grouping in NAMED else grouping[:60]


def subgroup_title(grouping: str, level: str) -> str:
    return f"{grouping_title(grouping)}: {level[:40]}"


def _option() -> str:
    return argument("subgroups", flag="--subgroup")


def parsed(grouping: str) -> exp.Condition:
    text = NAMED[grouping][0] if grouping in NAMED else grouping
    try:
        statements = sqlglot.parse(text, dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        raise WardhouseError(
            f"{_option()} cannot be read as SQL: {grouping}. {QUOTE_NAMES}"
        ) from None
    tree = statements[0] if len(statements) == 1 else None
    if not isinstance(tree, exp.Condition) or tree.find(*REFUSED):
        raise WardhouseError(
            f"{_option()} takes one expression on a stay's own columns, with standard functions "
            f"and no subquery, aggregate or file: {grouping}"
        )
    if named := IDENTIFIERS & columns_of(tree):
        raise WardhouseError(f"{_option()} cannot use {min(named)}: the report would show it.")
    return tree


def columns_of(tree: exp.Condition) -> set[str]:
    return {column.name.lower() for column in tree.find_all(exp.Column)}


def columns_in(groupings: Sequence[str]) -> set[str]:
    return {column for grouping in groupings for column in columns_of(parsed(grouping))}


def is_available(name: str, stays: pa.Table) -> bool:
    """Whether the stays have what a named grouping reads, and as numbers if it has bands."""
    columns = columns_in([name])
    return columns <= set(stays.column_names) and not (
        bands(name) and any(is_text(stays.schema.field(column).type) for column in columns)
    )


def subgroups_of(groupings: Sequence[str], stays: pa.Table) -> pd.DataFrame:
    """A column for each grouping, by stay."""
    columns = {name: levels(name, stays) for name in groupings}
    return pd.DataFrame(columns, index=stays["stay_id"].to_numpy())


def bands(grouping: str) -> list[str]:
    """The names of a named number's subgroups, in order."""
    _, starts, unit = NAMED.get(grouping, ("", (), ""))
    between = (f"{low} to <{high}" for low, high in pairwise(starts))
    return [name + unit for name in (f"<{starts[0]}", *between, f"≥{starts[-1]}")] if starts else []


def levels(grouping: str, stays: pa.Table) -> pd.Categorical:
    """Each stay's subgroup. The query sees only the columns it names, and no file."""
    tree, columns = parsed(grouping), set(stays.column_names) - IDENTIFIERS
    if unknown := columns_of(tree) - columns:
        choices = columns | set(NAMED) if re.fullmatch(r"\w+", grouping) else columns
        error = unknown_name(f"{_option()} or column", min(unknown), choices)
        raise WardhouseError(f"{error} {QUOTE_NAMES}") if "." in grouping else error
    with duckdb.connect(config={**NO_DOWNLOADS, "enable_external_access": False}) as connection:
        connection.register("stays", stays.select(sorted({"site", *columns_of(tree)})))
        try:
            values = connection.sql(f"select {tree.sql('duckdb')} from stays").df().iloc[:, 0]
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise WardhouseError(f"{_option()} {grouping} failed: {cause}") from None
    if names := bands(grouping):
        edges = [-float("inf"), *NAMED[grouping][1], float("inf")]
        subgroups = pd.Categorical(pd.cut(values.astype(float), edges, right=False, labels=names))
    else:
        subgroups = pd.Categorical(values.astype("str"))
    with_unknown = subgroups.categories.union([UNKNOWN], sort=False)
    return subgroups.set_categories(with_unknown).fillna(UNKNOWN)
