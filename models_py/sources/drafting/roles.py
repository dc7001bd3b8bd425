"""Which column plays which part."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from models_py.sources.drafting.cells import CLOCK, DATE, DURATION, NUMBER, TIMESTAMP, mostly
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.drafting.vocabulary import Words, joined, readings, word_lists, words

ID_ROLES = ("stay_id", "admission_id", "patient_id", "any_id")


class Named(NamedTuple):
    name: str
    is_sure: bool


@cache
def _ranks(role: str) -> dict[str, tuple[int, bool]]:
    """By name, its place in the role's list and whether it is sure."""
    names = word_lists("columns")["roles"][role].split("|")
    return {
        joined(words(spelt)): (rank, not name.startswith("?"))
        for rank, name in enumerate(names)
        for spelt in (name, name.replace(" ", ""))
    }


def _plainer(said: Words) -> Words:
    """`lab_result_dttm` is `result time`."""
    lists = word_lists("columns")
    if len(said) < 2:
        return said
    if said[-1] in words(lists["time_suffixes"]):
        said = (*said[:-1], "time")
    return said[1:] if said[0] in words(lists["prefixes"]) else said


def named_as(role: str, names: Iterable[str]) -> list[Named]:
    """The names that suggest the role, the likeliest first."""
    ranks = {
        name: _ranks(role)[key]
        for name in names
        for said in readings(name)
        for key in (joined(_plainer(said)), joined(said))
        if key in _ranks(role)
    }
    return [Named(name, is_sure=ranks[name][1]) for name in sorted(ranks, key=ranks.__getitem__)]


def column_for(source: SampledSource, role: str, pattern: str = "(?s).*") -> str | None:
    """The likeliest column by name, among those whose cells look like `pattern`."""
    candidates = named_as(role, source.columns)
    return next((name for name, _ in candidates if mostly(source.rows[name], pattern)), None)


def time_unit(column: str) -> tuple[str | None, str]:
    """The unit of time in a column's name, and the rest of the name."""
    for said in readings(column):
        for unit, names in word_lists("columns")["time_units"].items():
            if {*said} & {*words(names)}:
                return unit, " ".join(word for word in said if word not in words(names))
    return None, column


def event_time(source: SampledSource) -> tuple[dict[str, str] | None, str]:
    """When each row happened, as a mapping states it, and any doubt about that."""
    rows = source.rows
    other_times = {column_for(source, role) for role in ("result_time", "stop", "birth_date")}
    stamps = [
        name for name in source.columns if name not in other_times and mostly(rows[name], TIMESTAMP)
    ]
    clocks = [name for name in source.columns if mostly(rows[name], CLOCK)]
    if stamps:
        named = named_as("time", stamps)
        column = named[0].name if named else stamps[0]
        doubt = "" if named or len(stamps) == 1 else f"the time could be {' or '.join(stamps)}"
        if clocks and mostly(rows[column], DATE):
            doubt = doubt or ("several columns hold a time of day" if len(clocks) > 1 else "")
            return {"column": column, "clock": clocks[0]}, doubt
        return {"column": column}, doubt
    if clocks:
        passes_midnight = rows[clocks[0]].str.match(r"2[5-9]:|[3-9]\d:|\d{3}").any()
        doubt = "" if passes_midnight else f"{clocks[0]} may be a time of day, not an offset"
        return {"column": clocks[0], "unit": "hh:mm"}, doubt
    if duration := column_for(source, "time", DURATION):
        return {"column": duration, "unit": "seconds"}, ""
    fillers = {*words(word_lists("columns")["offset"])}
    for name in source.columns:
        unit, rest = time_unit(name)
        if unit and {*rest.split()} <= fillers and mostly(rows[name], NUMBER):
            return {"column": name, "unit": unit}, ""
    if offset := column_for(source, "time", NUMBER) or column_for(source, "length", NUMBER):
        return {"column": offset, "unit": "UNIT"}, f"{offset} does not name its unit of time"
    return None, "no column of times was recognised"
