"""Judge columns by how much a rebuild needs to be given before they come out as they were."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from models_py.warehouse.audit.declarations import Declarations
from models_py.warehouse.audit.past import set_clock
from models_py.warehouse.audit.rebuild import Rebuild
from models_py.warehouse.audit.recipe import TaskRecipe
from models_py.warehouse.audit.sample import take_half

ROWS = "its rows"  # as a name to declare: which rows a table has


class AuditVerdict(IntEnum):
    PROVED = 0
    DECLARED = 1
    NOT_CHECKED = 2
    LOOKS_AHEAD = 3


@dataclass
class AuditFinding:
    name: str
    verdict: AuditVerdict = AuditVerdict.PROVED
    why: str = ""
    changed: int = 0
    values: set[str] = field(default_factory=set)  # enough of them to tell whether it varies

    def worsen(self, verdict: AuditVerdict, why: str = "") -> None:
        if verdict > self.verdict:
            self.verdict, self.why = verdict, why


# For each name, whether it changed in each prediction on which the two can be compared.
Compare = Callable[[pd.DataFrame], dict[str, np.ndarray]]


@dataclass
class ModelAudit:
    """The findings on one model, gathered over the samples of its sites."""

    built: duckdb.DuckDBPyConnection
    recipe: TaskRecipe
    settings: dict[str, Any]
    declared: Declarations
    findings: dict[str, AuditFinding] = field(default_factory=dict)
    outside: set[str] = field(default_factory=set)
    predictions: int = 0

    def finding(self, name: str) -> AuditFinding:
        return self.findings.setdefault(name, AuditFinding(name))

    def halves(self, grace_minutes: int = 0) -> Iterator[None]:
        """Sets the tables `moments` and `clock` to each half of the sample in turn."""
        for half in (0, 1):
            if size := take_half(self.built, half):
                set_clock(self.built, grace_minutes)
                self.predictions += size
                yield

    def judge(
        self, inputs: list[str], query: str, values: dict[str, pd.Series], compare: Compare
    ) -> None:
        """`values` are those that `query` is to give again, for each name."""
        pending = {name: self.finding(name) for name in values}
        for name, finding in pending.items():
            finding.values.update(map(str, values[name].astype(str).unique()[:2]))
        for rebuild, verdict, why in self._rebuilds(inputs):
            after = rebuild.run(inputs, query)
            self.outside |= rebuild.outside
            changes = {} if after is None else compare(after)
            for name in pending.keys() & changes.keys():
                if not changes[name].any():
                    pending.pop(name).worsen(verdict, why)
            if not pending:
                return
        for name, finding in pending.items():
            if name in changes:
                finding.changed += int(changes[name].sum())
                finding.worsen(AuditVerdict.LOOKS_AHEAD)
            elif rebuild.failure:
                why = f"its SQL does not run on the past alone: {rebuild.failure}"
                finding.worsen(AuditVerdict.NOT_CHECKED, why)
            else:
                finding.worsen(AuditVerdict.NOT_CHECKED, "its rows are gone without the future")

    def excuse(self, reasons: dict[str, str], up_to: AuditVerdict) -> None:
        for name, finding in self.findings.items():
            if AuditVerdict.DECLARED < finding.verdict <= up_to and name in reasons:
                finding.verdict, finding.why = AuditVerdict.DECLARED, reasons[name]

    def _rebuilds(self, inputs: list[str]) -> Iterator[tuple[Rebuild, AuditVerdict, str]]:
        """Each is given more than the last, and has the verdict on what it first reproduces."""
        given = partial(Rebuild, self.built, self.recipe, self.settings)
        yield given(lambda _: False, with_earlier=False), AuditVerdict.PROVED, ""
        if self.recipe.cohort in self.recipe.in_order(inputs):
            yield given(lambda _: False, with_earlier=True), AuditVerdict.PROVED, ""
        reasons = {name: self.declared.reason_for_input(name) for name in sorted(self.outside)}
        if stated := {name: reason for name, reason in reasons.items() if reason}:
            why = "; ".join(f"{name}: {reason}" for name, reason in stated.items())
            yield given(stated.__contains__, with_earlier=True), AuditVerdict.DECLARED, why
        if others := [name for name in reasons if name not in stated]:
            why = f"depends on {' or '.join(others)}, which cannot be cut at the prediction time"
            yield given(lambda _: True, with_earlier=True), AuditVerdict.NOT_CHECKED, why


def differs(before: pd.Series, after: pd.Series) -> np.ndarray:
    pair = (before, after)
    if all(map(is_numeric_dtype, pair)) and any(map(is_float_dtype, pair)):
        numbers = [column.to_numpy(float, na_value=np.nan) for column in pair]
        return ~np.isclose(numbers[0], numbers[1], rtol=1e-5, atol=1e-6, equal_nan=True)
    old, new = (column.astype(object).map(str, na_action="ignore") for column in pair)
    return ((old != new) & (old.notna() | new.notna())).to_numpy()
