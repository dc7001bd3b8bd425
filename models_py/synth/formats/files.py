"""Writing a frame as one of a database's files."""

import gzip
import shutil
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

from models_py.base.quoting import quoted


def write_csv_gz(
    path: Path,
    columns: list[str],
    rows: pd.DataFrame,
    *,
    numbered: bool,
    header: str | None = None,
) -> None:
    """Write exactly `columns`, empty where `rows` lacks one. Equal rows give equal bytes.

    `numbered` fills the first column with a row id. `header` replaces the line of plain names.
    """
    if numbered:
        rows = rows.assign(**{columns[0]: range(1, len(rows) + 1)})
    selected = ", ".join(quoted(name) if name in rows else "null" for name in columns)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        body = Path(scratch) / "body.csv"
        present = rows[[name for name in columns if name in rows]]
        duckdb.from_df(present).select(selected).write_csv(str(body), header=False)
        with body.open("rb") as plain, gzip.GzipFile(path, "wb", 1, mtime=0) as packed:
            packed.write(f"{header or ','.join(columns)}\n".encode())
            shutil.copyfileobj(plain, packed)
