"""Check a site's own rules against the concepts, units and value sets that exist."""

import re
from collections.abc import Iterator
from typing import Any

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.seeds import seed
from models_py.sources.local.cells import special_codes
from models_py.sources.local.mapping import Mapping
from models_py.sources.local.rules import IGNORE, AddedConcept, CodeRule
from models_py.sources.units import conversions, spelling

Row = dict[str, Any]
_HAS_ONE_UNIT = ("flag", "grade", "points", "ratio", "pH")
_KEY_COLUMNS = ("site", "stay_id", "hour", IGNORE)


class Vocabulary:
    """The shipped concepts, and those that the sites of a workspace add."""

    def __init__(self) -> None:
        self.added: dict[str, Row] = {}
        self.shipped: dict[str, Row] = {row["concept"]: row for row in seed("concepts")}

    def add(self, concepts: dict[str, AddedConcept]) -> None:
        for name, concept in concepts.items():
            row = {"concept": name, **concept.model_dump()}
            if name in self.shipped or name in _KEY_COLUMNS:
                raise WardhouseError(f"the name of its concept '{name}' is taken.")
            if self.added.setdefault(name, row) != row:
                raise WardhouseError(f"another site defines the concept '{name}' differently.")

    def mapping_rows(self, mapping: Mapping) -> Iterator[Row]:
        for name, table in mapping.tables.items():
            codes = table.codes | table.columns
            if patterns := [code for code in special_codes(table) if code.startswith("~")]:
                raise WardhouseError(f"pattern {patterns[0]} takes no missing, recode or multiply.")
            lowered = [code.strip().lower() for code in codes]
            if len({*lowered}) < len(lowered):
                twice = max(lowered, key=lowered.count)
                raise WardhouseError(f"table {name} has two rules for '{twice}'.")
            has_values = bool(table.value or table.columns)
            for code, rule in codes.items():
                # A mapping's own factor is applied as its table is read.
                yield self.row(name, code, rule, bool(table.unit), has_values) | {"multiply": 1}

    def row(
        self, table: str, code: str, rule: CodeRule, has_units: bool = True, has_values: bool = True
    ) -> Row:
        row = {"source_table": table, "code": code.strip(), **rule.model_dump()}
        try:
            if code.startswith("~"):
                re.compile(code[1:])
            if rule.concept == IGNORE:
                return row | {"concept": None}
            return row | self._checked(rule, has_units, has_values)
        except (WardhouseError, re.error) as error:
            raise WardhouseError(f"the rule for '{code}' in table {table}: {error}") from None

    def _checked(self, rule: CodeRule, has_units: bool, has_values: bool) -> Row:
        concepts = self.shipped | self.added
        if rule.concept not in concepts:
            raise unknown_name("concept", rule.concept, concepts)
        concept, unit, value_set = concepts[rule.concept], rule.unit, rule.value_set
        if not (has_values or value_set):
            if concept["kind"] == "measurement" and concept["scale"] != "flag":
                raise WardhouseError(f"{rule.concept} needs the table's `value` column.")
            value_set = "present"
        value_sets = {row["value_set"] for row in seed("value_sets")}
        if value_set and value_set not in value_sets:
            raise unknown_name("value_set", value_set, value_sets)
        if concept["unit"] in _HAS_ONE_UNIT or rule.concept in self.added:
            unit = unit or concept["unit"]
        spellings = {spelling(concept["unit"]), *conversions(rule.concept, concept["unit"])}
        if unit and spelling(unit) not in spellings:
            raise unknown_name(f"unit of {rule.concept}", spelling(unit), spellings)
        if not (unit or value_set or (has_units and not rule.force_unit)):
            raise WardhouseError(f"give its `unit`: one of {', '.join(sorted(spellings))}.")
        return {"unit": unit, "value_set": value_set}
