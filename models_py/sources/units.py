"""The units that a build accepts, from seeds/units.csv."""

from functools import cache
from typing import NamedTuple

import duckdb

from models_py.base.seeds import seed
from models_py.sources.macros import source_macros


class Conversion(NamedTuple):
    add: float = 0
    factor: float = 1
    needs_weight: bool = False


@cache
def spelling(unit: str) -> str:
    """A unit as the seed spells it: x10(3)/mcL is 10^3/ul."""
    query = f"select {source_macros().unit_spelling('$1')}"
    # A cursor of its own, as a connection serves only one thread at a time.
    ((spelt,),) = _scratch_database().cursor().execute(query, [unit]).fetchall()
    return spelt or ""


@cache
def _scratch_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


def _spellings_of(rule: dict[str, str]) -> list[str]:
    """A rule that only repairs a range of values has none."""
    return rule["spellings"].split("|") if rule["spellings"] else []


@cache
def all_spellings() -> frozenset[str]:
    return frozenset(spelt for rule in seed("units") for spelt in _spellings_of(rule))


@cache
def conversions(concept: str, to_unit: str) -> dict[str, Conversion]:
    """By spelling. The concept's rules come last, and so replace those for any concept."""
    return {
        spelt: Conversion(
            add=float(rule["add"] or 0),
            factor=float(rule["multiply"] or 1) / float(rule["divide"] or 1),
            needs_weight="true" in (rule["per_kg"], rule["times_kg"]),
        )
        for scope in ("", concept)
        for rule in seed("units")
        if rule["concept"] == scope and rule["to_unit"] == to_unit
        for spelt in _spellings_of(rule)
    }
