"""Birth dates that lack their century, or stand for "unknown"."""

import duckdb

# The first day of common calendars in software. Others are so early that the age is impossible.
_PLACEHOLDERS = ["1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01"]
# Those of Unix and SAS are also birthdays.
_EPOCHS = ["1970-01-01", "1960-01-01"]
# A placeholder has this many times the patients of a date that is common by chance.
TIMES_COMMON, TIMES_COMMON_AT_EPOCH = 5, 2
# With no century, an age below this could as well be 100 more.
UNCLEAR_YEARS = 5


def settle_births(db: duckdb.DuckDBPyConnection) -> None:
    """Adds `born` to the table `stays`: the day of birth, where it can be believed."""
    db.execute("alter table stays add born date; update stays set born = birth_date.day")
    db.execute(f"""
        update stays set born = null
        where born::varchar in {_PLACEHOLDERS}
            or birth_date.lacks_century and (born - interval 100 years)::date::varchar
                in {_PLACEHOLDERS}
    """)
    _choose_centuries(db)
    _drop_shared_dates(db)


def _choose_centuries(db: duckdb.DuckDBPyConnection) -> None:
    """The last such date before the stay. Among adults alone, an infant may be a centenarian."""
    age = "date_sub('year', born, start.day)"
    db.execute(f"""
        update stays
        set born = born + to_years(100 * floor((year(start.day) - year(born)) / 100)::integer)
        where birth_date.lacks_century;

        update stays set born = born - interval 100 years
        where birth_date.lacks_century and born > start.day;

        update stays set born = null
        where birth_date.lacks_century and {age} < {UNCLEAR_YEARS} and (
            select median({age}) >= 18 and not bool_or({age} between {UNCLEAR_YEARS} and 15)
            from stays
        )
    """)


def _drop_shared_dates(db: duckdb.DuckDBPyConnection) -> None:
    """Dates that were rounded to the year are all shared, and so are those of newborns."""
    db.execute(f"""
        with dates as (
            select born, count(distinct coalesce(patient_id, source_stay_id)) as patients
            from stays
            where born < start.day - interval 1 year
            group by born
        ),
        others as (
            select
                coalesce(quantile_disc(patients, 0.9), 1) as common,
                bool_and(dayofyear(born) = 1) as are_years
            from (from dates order by patients desc, born offset 1)
        )
        update stays set born = null
        where born in (
            select born from dates, others
            where patients >= common * if(
                born::varchar in {_EPOCHS} and are_years is not true,
                {TIMES_COMMON_AT_EPOCH},
                {TIMES_COMMON}
            )
        )
    """)
