"""Timestamps and offsets as seconds."""

from models_py.base.quoting import literal
from models_py.sources.local.fields import SECONDS_IN, Time
from models_py.sources.local.numbers import read_numbers
from models_py.sources.local.sql import TextSource
from models_py.sources.macros import source_macros

_PARTS = (
    r"(?i)^(.*?)(?:[T ,:]+(\d{1,2}:\d\d(?::\d\d)?)(?:[.,]\d+)? ?([ap]m)? ?"
    r"(?:(z|utc)|([-+])(\d\d):?(\d\d)?)?)?$"
)
_PART_NAMES = ["date", "clock", "half", "utc", "sign", "hours", "minutes"]
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})$"
_WITH_MONTH_NAME = ["%d%b%Y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]


def read_timestamps(source: TextSource, values: str, into: str) -> set[str]:
    """The rows of `values` (file, place, raw, ...), with `day`, `second` and `is_date_only`.

    `clock_second` and `may_be_utc` let macros/sources/dates.sql find the dates among times.

    Returns the clocks that they are on: `utc`, or `wall` where no time zone is known.
    """
    source.db.execute(f"""
        create or replace table time_parts as
        select *, unnest(regexp_extract(date, '{_YEAR_LAST}', ['former', 'latter', 'year']))
        from (select *, unnest(regexp_extract(raw, '{_PARTS}', {_PART_NAMES})) from ({values}))
    """)
    day_month = "former, latter" if _date_order(source) == "dmy" else "latter, former"
    zone = source.reading.time_zone
    local = f"timezone({literal(zone)}, to_timestamp(second))" if zone else "wall"
    source.db.execute(rf"""
        create or replace table {into} as
        select
            *,
            case
                when year != '' then try_strptime(
                    concat_ws('-', {day_month}, year), ['%d-%m-%y', '%d-%m-%Y']
                )
                when regexp_matches(date, '^\d{{4}}')
                    then try_strptime(translate(date, '/.', '--'), ['%Y-%m-%d', '%Y%m%d'])
                when regexp_matches(date, '\d{{4}}$') then try_strptime(date, {_WITH_MONTH_NAME})
            end::date as day,
            day + case
                when clock = '' then '00:00'::time
                when half = '' then try_cast(clock as time)
                else try_strptime(clock || upper(half), ['%I:%M%p', '%I:%M:%S%p'])::time
            end as wall,
            utc != '' or sign != '' as is_zoned,
            case
                when sign = '' then 0
                else (sign || '60')::integer * (hours::integer * 60 + ('0' || minutes)::integer)
            end as ahead,
            if(
                is_zoned,
                epoch(wall) - ahead,
                epoch({f"timezone({literal(zone)}, wall)" if zone else "wall"})
            )::bigint as second,
            {source_macros().is_placeholder_date("wall")} as is_placeholder,
            -- Spreadsheets drop the time of day at midnight, so one bare date proves nothing.
            -- SAS and databases add midnight to every date.
            coalesce(
                bool_and(clock = '') filter (not is_placeholder) over in_column
                or bool_and(wall = day) filter (not is_placeholder) over in_column
                    and count(*) filter (not is_placeholder) over in_column > 2,
                true
            ) as is_date_only,
            if(
                is_placeholder or is_date_only,
                null,
                -- Nobody writes 24:00 for a time that is not known.
                if(wall::date > day, 86400, epoch(if(wall = day, wall, {local})::time))::bigint
            ) as clock_second,
            if(is_zoned, ahead = 0, false) and {zone in (None, "UTC")} or {zone == "UTC"}
                as may_be_utc
        from time_parts
        window in_column as (partition by place)
    """)
    source.refuse(
        f"select file, place, raw from {into} where second is null",
        "which is not a time like 2020-01-31 14:05. Check `date_order` in the mapping file, "
        "give the `unit` of an offset, or list the value under `missing`",
    )
    zoned = source.db.execute(
        f"select distinct is_zoned from {into} where clock_second is not null"
    )
    return {"utc" if zone or is_zoned else "wall" for (is_zoned,) in zoned.fetchall()}


def _date_order(source: TextSource) -> str:
    if source.reading.date_order:
        return source.reading.date_order
    # Dates with points are day first wherever they are written.
    unsettled = "from time_parts where year != '' and not contains(date, '.')"
    ((day_first, month_first),) = source.db.execute(f"""
        select bool_or(former::integer > 12), bool_or(latter::integer > 12)
        {unsettled} and len(year) = 4
    """).fetchall()
    if day_first == month_first:
        source.refuse(
            f"select file, place, raw {unsettled} and (former != latter or len(year) = 2)",
            "which can be read in two ways. Set `date_order` in the mapping file to dmy or mdy",
        )
    return "mdy" if month_first else "dmy"


def read_offsets(source: TextSource, values: str, time: Time, into: str) -> None:
    """The rows of `values` (file, place, raw, ...), with `second`."""
    read_numbers(source, values, "offsets")
    if time.unit == "hh:mm":
        stated = r"""if(regexp_full_match(raw, '-?\d+:[0-5]\d(:[0-5]\d)?'), list_dot_product(
            list_resize(try_cast(string_split(ltrim(raw, '-'), ':') as double[]), 3, 0),
            [3600, 60, 1]
        ) * if(raw[1] = '-', -1, 1), null)"""
    else:
        stated = f"number * {SECONDS_IN[str(time.unit)]}"
    source.db.execute(f"""
        create or replace table {into} as
        select
            *,
            -- A duration from Parquet or Excel carries its own unit.
            try_cast(if(raw like '% s', try_cast(raw[:-3] as double), {stated}) as bigint) as second
        from offsets
    """)
    source.refuse(
        f"select file, place, raw from {into} where second is null",
        f"which is not a time in {time.unit}. Check its `unit` in the mapping file",
    )
