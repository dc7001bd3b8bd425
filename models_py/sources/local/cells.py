"""A long or wide table as one row per value."""

import duckdb

from models_py.base.quoting import literal
from models_py.base.seeds import seed
from models_py.sources.local.mapping import Code, EventTable, Mapping
from models_py.sources.local.numbers import read_numbers
from models_py.sources.local.sql import TextSource, clean_id, is_none, is_one_of, recoded
from models_py.sources.local.times import read_offsets, read_timestamps
from models_py.sources.local.typed_table import TypedTable

_READING_SETTINGS = {"missing", "recode", "multiply"}
_TIMES = """
    second, known_second, end_second, second_clock, known_second_clock, end_second_clock,
    may_be_utc, entry_id
"""


def columns_of(table: EventTable) -> list[str]:
    fields = [field for field in (table.stay_id, table.patient_id, *table.times) if field]
    named = [name for name in (table.code, table.value, table.unit, table.entry_id) if name]
    return [*named, *table.columns, *(name for field in fields for name in field.columns())]


def amount_columns(mapping: Mapping, name: str) -> list[str]:
    """Those of a table that hold amounts, such as urine, in lower case."""
    if not (table := mapping.tables.get(name)):
        return []
    scales = {row["concept"]: row["scale"] for row in seed("concepts")}
    scales |= {concept: added.scale for concept, added in mapping.concepts.items()}
    rules = [*table.columns.items(), *((table.value or "", rule) for rule in table.codes.values())]
    amounts = {column for column, rule in rules if scales.get(rule.concept) == "amount"}
    return sorted(column.strip().lower() for column in amounts)


def special_codes(table: EventTable) -> dict[str, Code]:
    """Those whose values are not simply read as numbers."""
    codes = table.codes | table.columns
    return {name: code for name, code in codes.items() if code.model_fields_set & _READING_SETTINGS}


class Cells(TypedTable):
    suffix = "cells"

    @property
    def table(self) -> EventTable:
        return self.mapping.tables[self.name]

    def settings(self) -> object:
        special = special_codes(self.table)
        return [
            self.mapping.reading_of(self.table).model_dump(),
            self.table.model_dump(exclude={"codes", "columns"}),
            list(self.table.columns),
            {name: code.model_dump(include=_READING_SETTINGS) for name, code in special.items()},
        ]

    def query(self, db: duckdb.DuckDBPyConnection, clocks: set[str]) -> str:
        table = self.table
        source = TextSource(db, self.texts[self.name], self.mapping.reading_of(table), "source")
        key = table.stay_id or table.patient_id
        assert key
        source.add_ids(key)
        self._read_times(source, clocks)
        self._read_values(source)
        kept = f"row_id, key, {_TIMES}"
        return f"""
            select
                {literal(self.name)} as source_table,
                row_id,
                coalesce(typed.clean_code, '') as code,
                {"key" if table.stay_id else "null"}::bigint as stay_id,
                {"key" if table.patient_id else "null"}::bigint as patient_key,
                {table.time.unit is not None} as is_offset,
                {_TIMES}, number, text, unit
            from ({self._cells(source, self._timed_rows(source), kept)}) as cells
            inner join typed
                on cells.code is not distinct from typed.code
                    and cells.raw is not distinct from typed.raw
            where {"not is_missing" if table.columns else "true"}
        """

    def _cells(self, source: TextSource, rows: str, kept: str) -> str:
        table, column = self.table, source.text.column
        if table.columns:
            listed = ", ".join(f"{column(name)} as {literal(name)}" for name in table.columns)
            return f"""
                select {kept}, code, raw, null::varchar as unit
                from ({rows}) unpivot (raw for code in ({listed}))
            """
        code, raw, unit = (
            column(name) if name else "null::varchar"
            for name in (table.code, table.value, table.unit)
        )
        return f"select {kept}, {code} as code, {raw} as raw, {unit} as unit from ({rows})"

    def _read_values(self, source: TextSource) -> None:
        """Each distinct value is read once, into `typed`."""
        special = special_codes(self.table)
        missing, marks = [is_one_of("raw", source.reading.missing)], []
        has_no_text, number = ["is_missing"], ["when is_missing then null"]
        for name, code in special.items():
            is_code = is_one_of("code", [name])
            missing.append(f"{is_code} and {is_one_of('raw', code.missing)}")
            marks.append(f"when {is_code} then {is_none('raw', code.recode)}")
            has_no_text += [is_code] if code.recode else []
            value = f"{recoded('raw', code.recode)}::double" if code.recode else "number"
            number.append(f"when {is_code} then round({value} * '{code.multiply}'::double, 10)")
        missing.append(f"case {' '.join(marks)} when true then {is_none('raw')} end")
        place = "code" if self.table.columns else literal(self.table.value)
        values = f"""
            select
                code, raw, min(file) as file, {place} as place,
                {" or ".join(missing)} as is_missing
            from ({self._cells(source, "from source", "file")})
            group by code, raw
        """
        read_numbers(source, values, "numbers")
        source.db.execute(f"""
            create table typed as
            select
                code,
                raw,
                is_missing,
                {"code" if self.table.columns else clean_id("code")} as clean_code,
                case {" ".join(number)} else number end as number,
                if({" or ".join(has_no_text)}, null, translate(raw, '≤≥', '<>')) as text
            from numbers
        """)

    def _read_times(self, source: TextSource, clocks: set[str]) -> None:
        """Each distinct time is read once, into time_0, time_1, ... for the table's `times`."""
        queries = []
        for at, time in enumerate(self.table.times):
            # An offset of -1 is a time, even where a value of -1 is missing.
            missing = [
                mark for mark in source.reading.missing if not time.unit or mark[-1:].isalpha()
            ]
            queries.append(f"""
                select {at} as field, {literal(time.column)} as place, min(file) as file, raw
                from (select file, {source.time(time)} as raw from source)
                group by raw
                having raw is not null and not ({is_one_of("raw", missing)} or {is_none("raw")})
            """)
        if self.table.time.unit is None:
            clocks |= read_timestamps(source, " union all ".join(queries), "times")
        for at, time in enumerate(self.table.times):
            if time.unit:
                read_offsets(source, queries[at], time, "times")
            stamp = """
                if(is_date_only, 12 * 3600, 0) as half_day, clock_second, may_be_utc
                from times where not is_placeholder
            """
            offset = """
                0 as half_day, null::bigint as clock_second, false as may_be_utc
                from times where true
            """
            source.db.execute(f"""
                create table time_{at} as
                select raw, second + {time.add_minutes * 60} as second,
                {offset if time.unit else stamp} and field = {at}
            """)

    def _timed_rows(self, source: TextSource) -> str:
        """A column of dates is placed here. The models find the dates in a column of times."""
        table = self.table
        joins = [
            f"left join time_{at} on {source.time(time)} = time_{at}.raw"
            for at, time in enumerate(table.times)
        ]
        known_second = "if(time_0.half_day > 0, time_0.second + 2 * time_0.half_day, null)"
        known_clock = end = end_clock = "null::bigint"
        noon = "time_0.half_day"
        for at in range(1, len(table.times)):
            # A sample was drawn before its result came back, and a dose began before it ended.
            later = f"if(time_{at}.half_day = 0, time_{at}.second - time_0.second, null)"
            noon = f"least({noon}, if({later} >= 0, {later} // 2, null))"
        if table.result_time:
            known_second = f"coalesce(time_1.second + 2 * time_1.half_day, {known_second})"
            known_clock = "time_1.clock_second"
        if table.end:
            last = f"time_{len(table.times) - 1}"
            end, end_clock = f"{last}.second + 2 * {last}.half_day", f"{last}.clock_second"
        entry_id = (
            clean_id(source.text.column(table.entry_id)) if table.entry_id else "null::varchar"
        )
        return f"""
            select
                source_keyed.*,
                time_0.second + {noon} as second,
                {known_second} as known_second,
                {end} as end_second,
                time_0.clock_second as second_clock,
                {known_clock} as known_second_clock,
                {end_clock} as end_second_clock,
                time_0.may_be_utc,
                {entry_id} as entry_id
            from source_keyed {" ".join(joins)}
        """
