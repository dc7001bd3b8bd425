"""The drafted block of one table of events."""

import pandas as pd

from models_py.sources.drafting.cells import DURATION, NUMBER, TIMESTAMP, mostly
from models_py.sources.drafting.document import Entry, simplest
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.drafting.reading import file_entries
from models_py.sources.drafting.roles import ID_ROLES, column_for, event_time, named_as
from models_py.sources.drafting.rules import code_items, column_items, concept_of, rule_entries
from models_py.sources.local.fields import SECONDS_IN


def long_layout(source: SampledSource) -> dict[str, str]:
    """The code, value and unit columns. None of them for a wide table."""
    drug = column_for(source, "drug")
    code = drug or column_for(source, "code") or column_for(source, "label")
    value, unit = column_for(source, "value"), column_for(source, "unit")
    if not code or not (value or drug):
        return {}
    return {key: name for key, name in [("code", code), ("value", value), ("unit", unit)] if name}


def code_dictionary(source: SampledSource) -> dict[str, str]:
    """Each code's label, if the file is a list of those and nothing else."""
    code, label = column_for(source, "code"), column_for(source, "label")
    if not (code and label) or event_time(source)[0] or not source.rows[code].is_unique:
        return {}
    described = source.rows[[name for name in (label, column_for(source, "qualifier")) if name]]
    return dict(zip(source.rows[code], described.fillna("").agg(" ".join, axis=1), strict=True))


def table_entry(name: str, source: SampledSource, key: Entry, dictionary: dict[str, str]) -> Entry:
    """A table that cannot be tied to stays and times for sure is left off as a whole."""
    time, time_doubt = event_time(source)
    entries = [*file_entries(source), Entry(key.key, key.value)]
    times = {"time": time or {"column": "COLUMN"}}
    used = {*(time or {}).values()}
    offset_unit = (time or {}).get("unit")
    written_like = NUMBER if offset_unit else TIMESTAMP
    if time and mostly(source.rows[time["column"]], DURATION):
        written_like = DURATION
    for setting, role in (("result_time", "result_time"), ("end", "stop")):
        column = column_for(source, role, written_like)
        if column and column not in used:
            used.add(column)
            times[setting] = {"column": column} | ({"unit": offset_unit} if offset_unit else {})
    entries += _time_entries(source, times)
    given = {entry.key for entry in entries}
    kind = "measurement" if "result_time" in given else None
    if layout := long_layout(source):
        kind = "treatment" if "end" in given or column_for(source, "drug") else kind
        entries += [Entry(setting, column) for setting, column in layout.items()]
        items = code_items(source, layout, dictionary)
    else:
        used |= {named.name for role in ID_ROLES for named in named_as(role, source.columns)}
        items = column_items(source, [column for column in source.columns if column not in used])
    rules = rule_entries(source, items, kind)
    entries.append(Entry("codes" if layout else "columns", children=rules))

    doubts = [key.doubt, time_doubt]
    if offset_unit and key.key == "patient_id":
        doubts.append("its times are offsets, but its rows name no stay")
    if not layout and not any(rule.is_on for rule in rules):
        doubts.append("no column is a sure match for a concept")
    note = "" if source.is_whole else "counts are of a sample"
    return Entry(name, note=note, doubt="; ".join(filter(None, doubts)), children=entries)


def _time_entries(source: SampledSource, times: dict[str, dict[str, str]]) -> list[Entry]:
    """A row of an hourly grid may sum up the hour to come, so it must not count before its end."""
    period = _grid_period(source, list(times.values()))
    if not period:
        return [Entry(setting, simplest(time)) for setting, time in times.items()]
    shift = {"add_minutes": f"{SECONDS_IN[period] / 60 - 1:g}"}
    note = f"all times are whole {period}, so each is moved to its last minute"
    return [Entry(setting, time | shift, note) for setting, time in times.items()]


def _grid_period(source: SampledSource, times: list[dict[str, str]]) -> str | None:
    unit = times[0].get("unit", "")
    if unit not in SECONDS_IN:
        return None
    cells = pd.concat([source.rows[time["column"]].dropna() for time in times]).drop_duplicates()
    numbers = cells.str.removesuffix(" s").str.replace(",", ".")
    seconds = pd.to_numeric(numbers, errors="coerce").dropna() * SECONDS_IN[unit]
    whole = (period for period in ("days", "hours") if (seconds % SECONDS_IN[period] == 0).all())
    return next(whole, None) if len(seconds) > 1 else None


def body_size_entry(name: str, stays: SampledSource, key: Entry) -> Entry | None:
    """Height and weight are measurements, but are often kept with the stay."""
    rules = rule_entries(stays, column_items(stays, stays.columns), "measurement")
    sizes = [rule for rule in rules if concept_of(rule) in ("height", "weight")]
    if not any(rule.is_on for rule in sizes):
        return None
    time = Entry("time", {"value": "0", "unit": "minutes"}, "taken to be known at admission")
    return Entry(name, children=[*file_entries(stays), key, time, Entry("columns", children=sizes)])
