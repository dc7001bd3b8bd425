"""The warehouse's own reading of names and words, so that a mapping is checked by the same SQL."""

import duckdb
import pyarrow as pa

from models_py.base.quoting import literal
from models_py.base.seeds import seed
from models_py.sources.macros import source_macros


def spelling_key(text: str) -> str:
    return str(source_macros().spelling_key(text))


def meaning_of(db: duckdb.DuckDBPyConnection, attribute: str, text: str) -> str:
    """SQL for a word's `category` and `is_known`. `db` gets the table that it reads."""
    # `rowid` keeps the order of the rules, as it does in the seed's table.
    rules = pa.Table.from_pylist(seed("categories"))
    db.register("rules_as_text", rules.append_column("rowid", pa.array(range(len(rules)))))
    db.execute("""
        create or replace view categories as
        select * replace (
            nullif(unless, '') as unless,
            nullif(category, '') as category,
            is_known::boolean as is_known
        )
        from rules_as_text
    """)
    return str(source_macros().meaning_of(literal(attribute), text, "categories"))


def categories_of(attribute: str) -> list[str]:
    rows = [row for row in seed("categories") if attribute in row["attribute"].split("|")]
    return list(dict.fromkeys(row["category"] for row in rows if row["category"]))
