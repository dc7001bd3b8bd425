"""Numbers, with either decimal mark."""

from models_py.sources.local.sql import TextSource

# Whether a value is a number when the mark is a point, and when it is a comma.
_SHAPE = r"[-+]?(\d+|[1-9]\d{{0,2}}([{group} '']\d{{3}})+)?([{mark}]\d*)?([eE][-+]?\d+)?"
_BARE = r"""regexp_replace(
    translate(raw, '−’' || chr(160) || chr(8239), '-''  '),
    '^([<>]=?|[≤≥]|less than|greater than)\s*|\s*%$', '', 'gi'
)"""  # noqa: RUF001
# Under a declared mark, the odd value typed with the other one is still clear. More is a mistake.
MAX_CONTRARY_SHARE = 0.05


def _read_with(mark: str, group: str) -> str:
    shape = _SHAPE.format(mark=mark, group=group)
    plain = f"translate(bare, '{mark}{group} ''', '.')"
    return f"if(regexp_full_match(bare, '{shape}'), try_cast({plain} as double), null)"


def read_numbers(source: TextSource, values: str, into: str) -> None:
    """The rows of `values` (file, place, raw, ...), with `number` where `raw` is one."""
    source.db.execute(f"""
        create or replace table {into} as
        select
            *,
            {_read_with(".", ",")} as by_point,
            {_read_with(",", ".")} as by_comma,
            coalesce(by_point, by_comma) as number
        from (select *, {_BARE} as bare from ({values}))
    """)
    ((points, commas),) = source.db.execute(f"""
        select count(*) filter (by_comma is null), count(*) filter (by_point is null)
        from {into} where number is not null
    """).fetchall()
    mark = source.reading.decimal
    rows = f"select file, place, raw from {into} where number is not null"
    if mark:
        contrary, column = (commas, "by_point") if mark == "." else (points, "by_comma")
        if contrary > MAX_CONTRARY_SHARE * (points + commas):
            problem = f"but `decimal` in the mapping file is '{mark}'"
            source.refuse(f"{rows} and {column} is null", problem)
    else:
        mark = "," if commas and not points else "."
        unclear = ["false"]
        if mark == ".":
            unclear.append("contains(raw, ',')")
        if commas or (not points and source.text.may_group_with_points):
            unclear.append("contains(raw, '.')")
        source.refuse(
            f"{rows} and by_point != by_comma and ({' or '.join(unclear)})",
            'which can be read in two ways. Set `decimal` in the mapping file to "." or ","',
        )
    if mark == ",":
        source.db.execute(f"update {into} set number = by_comma where by_comma is not null")
