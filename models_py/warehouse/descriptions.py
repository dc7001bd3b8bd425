"""A task in a reader's words."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from models_py.warehouse.freshness.graph import has_table
from models_py.warehouse.store import Connection

# As the macro json_comment() writes it.
_COMMENT = re.compile(r"/\* description: (\{[^*]*\}) \*/")


@dataclass(frozen=True)
class TaskDescription:
    """Each is empty where it is not known."""

    title: str = ""  # "Death in the ICU"
    who: str = ""  # "Adults in intensive care"
    when: str = ""  # "24 hours after admission to the unit"
    outcome: str = ""  # "Death before leaving the unit"

    def updated(self, words: Mapping[str, str | None]) -> Self:
        """With those of `words` that are given, each as one line without a full stop."""
        lines = {name: " ".join((text or "").split()).rstrip(".") for name, text in words.items()}
        return replace(self, **{name: line for name, line in lines.items() if line})


def read_description(connection: Connection, task: str) -> TaskDescription:
    """What cohort() was told. Of a model that calls it several times, what all calls agree on."""
    if not has_table(connection, "meta.queries"):
        return TaskDescription()
    query = "select query from meta.queries where relation = ? and query is not null"
    compiled = connection.execute(query, [f"cohorts.{task}"]).fetchall()
    calls = [json.loads(text).items() for (sql,) in compiled for text in _COMMENT.findall(sql)]
    agreed = set.intersection(*map(set, calls)) if calls else set()
    return TaskDescription().updated(dict(agreed))
