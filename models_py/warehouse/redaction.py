"""A user's SQL and variables, without the secrets and patients' ids that they may hold."""

import re

import duckdb

from models_py.base.privacy import WITHHELD
from models_py.warehouse.freshness.graph import has_table

SECRET_NAME = re.compile(
    r"password|passwd|pwd|secret|token|salt|pepper|credential|key_id|(?:api|access|private|hash)_?key",
    re.IGNORECASE,
)
_NAME = rf"(?:{SECRET_NAME.pattern})\w*"
# Each matches what precedes a secret, as its first group, and then the secret.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""({_NAME}['"]?\s*[=:,]\s*['"]|{_NAME}\s+['"])[^'"\n]+(?=['"])""",
        rf"""({_NAME}=)[^\s'"&;{{]+""",
        r"(://[^\s/:@]+:)[^\s@{]+(?=@)",
    )
]
_WORD = re.compile(r"\w+(?:-\w+)*")
SHORTEST_ID = 5  # a shorter one cannot be told from a number of minutes


def redacted(text: str, connection: duckdb.DuckDBPyConnection) -> str:
    for secret in _SECRETS:
        text = secret.sub(rf"\1{WITHHELD}", text)
    ids = _ids_among(_WORD.findall(text), connection)
    return _WORD.sub(lambda word: WITHHELD if word[0] in ids else word[0], text)


def is_private(name: str, value: str, connection: duckdb.DuckDBPyConnection) -> bool:
    """Of a variable, whose value is given as JSON."""
    return bool(SECRET_NAME.search(name)) or redacted(value, connection) != value


def _ids_among(words: list[str], connection: duckdb.DuckDBPyConnection) -> set[str]:
    possible = [word for word in set(words) if len(word) >= SHORTEST_ID and re.search(r"\d", word)]
    if not possible or not has_table(connection, "core.stays"):
        return set()
    query = """
        select distinct id
        from (select columns('^(stay|source_stay|patient|admission)_id$')::varchar from core.stays)
            unpivot (id for kind in (columns(*)))
        where list_contains(?, id)"""
    return {found for (found,) in connection.execute(query, [possible]).fetchall()}
