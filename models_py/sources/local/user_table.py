"""A table that a user hands to a command, read as the files of an extract are."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from models_py.base.errors import WardhouseError
from models_py.base.spreadsheet import from_safe_csv
from models_py.sources.landing.cache import naming_file
from models_py.sources.landing.readers import Damage
from models_py.sources.local.files import preview, read_file
from models_py.sources.local.mapping import Reading
from models_py.sources.local.sql import TextSource
from models_py.sources.local.times import read_timestamps


def column_names(table: Path | pd.DataFrame) -> list[str]:
    """In lower case."""
    with _without_a_mapping():
        names = preview(table, 1).column_names if isinstance(table, Path) else table.columns
    return [str(name).strip().lower() for name in names]


def read_columns(table: Path | pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Those that it has of these lower-case names, as trimmed text. Empty rows are left out."""
    if isinstance(table, Path):
        cells = _read(table, names)
    else:
        cells = table.rename(columns=lambda name: str(name).strip().lower()).filter(list(names))
    texts = {name: column.astype("str").fillna("").str.strip() for name, column in cells.items()}
    cells = pd.DataFrame(texts).reset_index(drop=True)
    return from_safe_csv(cells[cells.ne("").any(axis="columns")]).reset_index(drop=True)


def _read(path: Path, names: Sequence[str]) -> pd.DataFrame:
    header = column_names(path)
    columns, damage = [name for name in names if name in header], Damage()
    if not columns:
        return pd.DataFrame()
    with _without_a_mapping(), naming_file(path):
        batches = list(read_file(path, Reading(), columns, damage))
        if damage.rows:
            raise WardhouseError(damage.first)
    return pa.Table.from_batches(batches).to_pandas() if batches else pd.DataFrame(columns=columns)


@contextmanager
def _without_a_mapping() -> Iterator[None]:
    """There is no mapping file in which to set what an extract's error asks for."""
    try:
        yield
    except WardhouseError as error:
        message = re.sub(r"Set `encoding` in the mapping file.*", "Save it as UTF-8.", str(error))
        message = message.replace("set `sheet` to one of", "save just one of its sheets:")
        raise WardhouseError(message) from None


def as_seconds(cells: pd.Series, reading: Reading, origin: str, is_utc: bool = False) -> pd.Series:
    """Of timestamps. One that is only a date counts from the end of its day.

    Without a `time_zone`, they must name a zone if the site's clock `is_utc`, and none otherwise.
    """
    with duckdb.connect() as connection:
        connection.execute("set TimeZone = 'UTC'")
        connection.register("cells", pd.DataFrame({"raw": cells.unique()}))
        source = _Cells(connection, reading, f"{origin}: {cells.name}")
        read_timestamps(source, "select 0 as file, '' as place, raw from cells", "read")
        if not reading.time_zone:
            source.refuse(
                f"select raw from read where is_zoned != {is_utc} and not is_date_only",
                "which has no time zone, though the site's own times have one"
                if is_utc
                else "which has a time zone, though the site's own times have none",
            )
        read = connection.sql(
            "select raw, second + 86400 * is_date_only::integer as second from read"
        )
        return cells.map(read.df().set_index("raw")["second"])


class _Cells(TextSource):
    def __init__(self, db: duckdb.DuckDBPyConnection, reading: Reading, origin: str) -> None:
        self.db, self.reading, self.name = db, reading, origin

    def refuse(self, query: str, problem: str) -> None:
        if first := self.db.execute(f"from ({query}) order by all limit 1").fetchone():
            raise WardhouseError(
                f"{self.name} holds '{first[-1][:80]}', {problem.partition('. ')[0]}. Write times "
                "as the site's files do, or give a column `minute` or `hour` from the stay's start."
            )
