"""Ids that are the same but for leading zeros, which a spreadsheet drops from one file."""

import glob
from pathlib import Path

import duckdb

from models_py.base.errors import WardhouseError
from models_py.base.quoting import literal
from models_py.sources.local.mapping import Keyed
from models_py.sources.local.sql import clean_id
from models_py.sources.local.text_table import TextTable

_IN_STAYS = {"stay_id": "source_stay_id", "patient_id": "patient_id", "hospital_id": "hospital_id"}


def refuse_dropped_zeros(part: Keyed, text: TextTable, stays: Path) -> None:
    """However few they are: those stays would seem to have had no drug, or to have lived."""
    setting, given = part.key
    if not given.column:
        return
    pairs = duckdb.connect().execute(f"""
        with ours as (select distinct {_IN_STAYS[setting]} as id from {_rows(stays)}),
        theirs as (
            select {clean_id("raw")} as id
            from (select distinct {text.column(given.column)} as raw from {_rows(text.path)})
        )
        select unmatched.id, unserved.id
        from (from theirs except from ours) as unmatched
        inner join (from ours except from theirs) as unserved
            on ltrim(unmatched.id, '0') = ltrim(unserved.id, '0')
        order by all
        limit 1
    """)
    if pair := pairs.fetchone():
        raise WardhouseError(
            f"column {given.column} of table {text.table.name} has the id '{pair[0][:80]}', and "
            f"the stays have '{pair[1][:80]}'. A spreadsheet has dropped the leading zeros from "
            "one of them, so those rows would be lost. Export the column as text."
        )


def _rows(path: Path) -> str:
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"
