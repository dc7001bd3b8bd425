"""One setting of `stays`, read into a table of `key` and `value`."""

from models_py.base.quoting import literal
from models_py.sources.local.fields import SECONDS_IN, Fact
from models_py.sources.local.numbers import read_numbers
from models_py.sources.local.sql import TextSource, clean_id, is_none, is_one_of, recoded
from models_py.sources.local.times import read_offsets
from models_py.sources.local.words import categories_of, meaning_of, spelling_key

IDS = ("patient_id", "admission_id", "hospital_id")
FLAGS = ("died_in_unit", "died_in_hospital", "is_step_down")
MOMENTS = ("end", "observed_until", "hospital_admission", "hospital_discharge", "death")
DATES = ("start", "birth_date")
_YES, _NO = ["1", "true", "t", "yes", "y"], ["0", "false", "f", "no", "n"]
_FIX = "List it under `recode` or `missing` in the mapping file"
MAX_GRADES = 20
_CODE = r"[a-z]\d+(\.\d+)?"  # V45.1
_GRADE = r"\d\d? ?([a-e]\d?|[st+-])|\d+ ?[-/] ?\d+|\d+\+"  # 4a, 3+, 2-3


def is_timestamp(setting: str, fact: Fact) -> bool:
    return setting in MOMENTS + DATES and fact.unit is None


def pick(source: TextSource, setting: str, fact: Fact, into: str) -> None:
    """The distinct values of each stay or patient, recoded: key, source_id, file, place, raw."""
    missing = fact.missing + ([] if setting in IDS else source.reading.missing)
    missing = [mark for mark in missing if mark.lower() not in map(str.lower, fact.recode)]
    wanted = [is_one_of(source.text.column(name), values) for name, values in fact.where.items()]
    source.db.execute(f"""
        create table {into} as
        select key, source_id, min(file) as file, {literal(fact.column or setting)} as place, raw
        from (
            select *, {source.time(fact)} as raw from {source.name}_keyed
            where {" and ".join(["key is not null", *wanted])}
        )
        group by key, source_id, raw
        having raw is not null and not {is_one_of("raw", missing if fact.column else [])}
    """)
    if fact.column:
        # In a flag, or beside a plus, a dash may say no.
        has_plus = f"exists (from {into} where regexp_full_match(raw, '[+]+'))"
        dash_is_no = "true" if setting in FLAGS else has_plus
        unknown = is_none("raw", fact.recode, setting in IDS, dash_is_no)
        if setting == "birth_date":
            unknown += " or regexp_full_match(raw, '[-0/.: ]+')"
        source.db.execute(f"delete from {into} where {unknown}")
    if fact.recode:
        source.refuse(
            f"select file, place, raw from {into} where {recoded('raw', fact.recode)} is null",
            f"which the recode of {setting} does not have. {_FIX}",
        )
        source.db.execute(f"update {into} set raw = {recoded('raw', fact.recode)}")


def read_fact(source: TextSource, setting: str, fact: Fact, picked: str, into: str) -> None:
    """A time is in seconds: a timestamp's from `<source>_times`, an offset's from the start."""
    db = source.db
    distinct = f"select min(file) as file, place, raw from {picked} group by place, raw"
    is_added, order = "." in setting, "value"  # attributes.x or outcomes.x
    if is_timestamp(setting, fact):
        db.execute(f"create or replace table typed as from {source.name}_times")
        if setting != "birth_date":
            db.execute("delete from typed where is_placeholder")
        if setting in ("start", "end"):
            source.refuse(
                f"select file, place, raw from typed semi join {picked} using (place, raw) "
                "where is_date_only",
                f"but {setting} needs a time of day. Name its column as `clock`",
            )
        value = f"""{{
            second: second + {fact.add_minutes * 60}, day: day, lacks_century: len(year) = 2,
            is_date: is_date_only, clock: clock_second, may_be_utc: may_be_utc
        }}"""
    elif fact.unit and setting != "age":
        read_offsets(source, distinct, fact, "typed")
        value = f"second + {fact.add_minutes * 60}"
        value = f"floor(({value}) / 60)::bigint" if is_added else value
    elif setting in ("age", "admission_year", "admission_month"):
        db.execute(rf"update {picked} set raw = regexp_replace(raw, '^(89|90) ?\+$', '90')")
        read_numbers(source, distinct, "typed")
        _refuse_unless(source, "number is not null", "a number")
        years = SECONDS_IN.get(fact.unit or "years", 0) / SECONDS_IN["years"]
        # `> 89` is how databases hide the ages from 90 on.
        value = f"(number + regexp_matches(raw, '^>[^=]')::integer) * {years}::double"
    elif is_added:
        read_numbers(source, distinct, "typed")
        db.execute("alter table typed add is_rewritten boolean default false")
        if not (fact.recode or fact.allow_text):
            _keep_numeric(source, setting)
        # Codes such as 007 or 250.00 stay as written.
        in_other_style = "contains(raw, ',') or number != by_point or is_rewritten"
        text = f"if(number is not null and ({in_other_style}), number::varchar, raw)"
        value, order = rf"regexp_replace({text}, '^(-?\d+)\.0$', '\1')", "(number, value)"
    else:
        db.execute(f"create or replace table typed as {distinct}")
        value = _word(source, setting)
    db.execute(f"""
        create or replace table candidates as
        select key, source_id, {picked}.file, place, raw, {value} as value, {order} as rank
        from {picked} inner join typed using (place, raw)
    """)
    if not fact.take:
        is_id = setting in ("patient_id", "admission_id")
        meaning = "value" if is_id else spelling_key("value::varchar")
        # refuse() puts one pair of quotes around it: 'a' and 'b' for 'id'.
        both = "format('{}'' and ''{}'' for ''{}', min(raw), max(raw), min(source_id))"
        source.refuse(
            f"select min(file), place, {both} from candidates "
            f"group by place, key having count(distinct {meaning}) > 1",
            f"which can have only one {setting}. Choose with `where` or `take`",
        )
    db.execute(f"""
        create table {into} as
        select key, arg_{fact.take or "min"}(value, rank) as value from candidates group by key
    """)


def _keep_numeric(source: TextSource, setting: str) -> None:
    """One text would make a category of every number, so it must look like a code or a grade."""
    ((numbers, texts, are_grades),) = source.db.execute(f"""
        select
            count(number),
            count(*) - count(number),
            count(number) <= {MAX_GRADES} and bool_and(number % 1 = 0)
        from typed
    """).fetchall()
    if numbers <= texts:
        return
    code = f"{_CODE}|{_GRADE}" if are_grades else _CODE
    source.refuse(
        f"select file, place, raw from typed where number is null "
        f"and not regexp_full_match(lower(raw), {literal(code)})",
        f"but the other values of {setting} are numbers. {_FIX}, "
        "or set `allow_text: true` if they are categories",
    )
    if not texts:
        # `<0.5` and `12%` are read as in a table. Among grades, `>2` is one of its own.
        source.db.execute(f"""
            update typed set is_rewritten = try_cast(raw as double) is null
            where not ({are_grades} and regexp_matches(raw, '^[<>≤≥]'))
        """)


def _word(source: TextSource, setting: str) -> str:
    if setting in FLAGS:
        _refuse_unless(source, is_one_of("raw", _YES + _NO), "true or false")
        return is_one_of("raw", _YES)
    if setting == "setting":
        _refuse_unless(source, is_one_of("raw", ["icu", "ed"]), "icu or ed")
        return "lower(raw)"
    # The other categories end in `other`. These would become unknown without a word.
    if setting in ("sex", "admission_type", "discharged_to"):
        is_known = f"{meaning_of(source.db, setting, 'typed.raw')}['is_known'] is true"
        _refuse_unless(source, is_known, f"one of {', '.join(categories_of(setting))}")
    return clean_id("raw")


def _refuse_unless(source: TextSource, condition: str, expected: str) -> None:
    query = f"select file, place, raw from typed where not ({condition})"
    source.refuse(query, f"which is not {expected}. {_FIX}")
