"""What a task's two tables were made from: variables, definitions and concepts."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import duckdb

from models_py.base.errors import WardhouseError
from models_py.base.privacy import WITHHELD
from models_py.warehouse.freshness.graph import grouped, has_table, reachable
from models_py.warehouse.freshness.project import PACKAGE, TableOrigin
from models_py.warehouse.ingredients import made_from
from models_py.warehouse.redaction import is_private

# These hold every concept, of which a reader takes only those that it names.
_BY_CONCEPT = ("core.", "quality.", "staging.", "derived.measurements", "derived.definitions")
# A cohort or a user's own SQL can read any concept, so meta.features would not tell them all.
_NAME = re.compile(r"'(\w+)'|\bscores\.(\w+)")


class TaskInputs:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, task: str, sites: Sequence[str] | None
    ) -> None:
        self.connection, self.task, self.sites = connection, task, sites
        self.cohort, self.features = f"cohorts.{task}", f"features.{task}"

    def variables(self) -> dict[str, Any]:
        """Those that were set, as they may be shown. The rest have their defaults."""
        values = {
            name: value
            for _, kind, _, name, value in self.origins()
            if kind in ("variable", "command") and value is not None and name != "studies"
        }
        return {
            name: WITHHELD if is_private(name, value, self.connection) else json.loads(value)
            for name, value in values.items()
        }

    def origins(self) -> list[TableOrigin]:
        """Of the two tables, and of all that they were made from."""
        upstream = reachable([self.cohort, self.features], self._inputs)
        rows = self._rows("meta.origins", ", ".join(TableOrigin._fields))
        return [TableOrigin(*row) for row in sorted(rows, key=str) if row[0] in upstream]

    def queries(self) -> list[tuple[str, str, str]]:
        """The relation, package and compiled SQL of the two tables."""
        rows = self._rows("meta.queries", "relation, package, query", "query is not null")
        return sorted(row for row in rows if row[0] in (self.cohort, self.features))

    def formats(self) -> dict[str, str]:
        """By site."""
        return dict(self._of_sites("core.sites", "format"))

    def definitions(self, relation: str) -> dict[str, dict[str, str]]:
        """Each site's choice for the definitions that are behind one of the two tables."""
        upstream = reachable([relation], self._inputs, self._is_by_concept)
        words = {name.partition(".")[2] for name in upstream} | self._concepts(upstream)
        choices: dict[str, dict[str, str]] = {}
        for site, name, choice in self._of_sites("derived.definitions", "definition, choice"):
            if name in words:
                choices.setdefault(name, {})[site] = choice
        return choices

    def refuse_failing_codes(self) -> None:
        columns = "concept, code, source_table, cause"
        for site, concept, code, table, cause in self._of_concepts(
            "staging.staged_failures", columns
        ):
            raise WardhouseError(
                f"The task {self.task} reads {concept}, and at site '{site}' code '{code}' of "
                f"{table} loses most of its rows as {cause}. Correct its unit or leave the code "
                "out, and run `dbt build`. `wardhouse audit` has the details."
            )

    def doubted_units(self) -> list[tuple[str, str]]:
        """Site and concept."""
        return sorted(set(self._of_concepts("quality.unit_checks", "concept")))

    def _of_concepts(self, relation: str, columns: str) -> list[tuple]:
        if not (rows := self._of_sites(relation, columns)):
            return []
        upstream = reachable([self.cohort, self.features], self._inputs, self._is_by_concept)
        read = self._concepts(upstream)
        return [row for row in rows if read.intersection(row[1].split(", "))]

    def _concepts(self, relations: set[str]) -> set[str]:
        """Those that the SQL of `relations` names, and those that they are computed from."""
        queries = self._rows("meta.queries", "relation, query")
        texts = [
            text for name, text in queries if name in relations and not self._is_by_concept(name)
        ]
        named = {"".join(name) for text in texts for name in _NAME.findall(text or "")}
        return {concept for name in named for concept in made_from(name)}

    def _is_by_concept(self, relation: str) -> bool:
        return relation.startswith(_BY_CONCEPT) and relation in self._shipped

    @cached_property
    def _shipped(self) -> set[str]:
        return {
            name for (name,) in self._rows("meta.queries", "relation", f"package = '{PACKAGE}'")
        }

    @cached_property
    def _inputs(self) -> dict[str, list[str]]:
        if not has_table(self.connection, "meta.inputs"):
            return {}
        return grouped(self.connection, "select relation, input from meta.inputs")

    def _of_sites(self, relation: str, columns: str) -> list[tuple]:
        rows = self._rows(relation, f"site, {columns}")
        return sorted(row for row in rows if self.sites is None or row[0] in self.sites)

    def _rows(self, relation: str, columns: str, condition: str = "true") -> list[tuple]:
        if not has_table(self.connection, relation):
            return []
        query = f"select {columns} from {relation} where {condition}"
        return self.connection.execute(query).fetchall()
