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
from models_py.warehouse.audit.recipe import Recipe
from models_py.warehouse.audit.sample import take_half

ROWS = "its rows"  # as a name to declare: which rows a table has


class Verdict(IntEnum):
    PROVED = 0
    DECLARED = 1
    NOT_CHECKED = 2
    LOOKS_AHEAD = 3


@dataclass
class Finding:
    name: str
    verdict: Verdict = Verdict.PROVED
    why: str = ""
    changed: int = 0
    values: set[str] = field(default_factory=set)  # enough of them to tell whether it varies

    def worsen(self, verdict: Verdict, why: str = "") -> None:
        if verdict > self.verdict:
            self.verdict, self.why = verdict, why


# For each name, whether it changed in each prediction on which the two can be compared.
Compare = Callable[[pd.DataFrame], dict[str, np.ndarray]]


@dataclass
class Trial:
    """The findings on one model, gathered over the samples of its sites."""

    built: duckdb.DuckDBPyConnection
    recipe: Recipe
    settings: dict[str, Any]
    declared: Declarations
    findings: dict[str, Finding] = field(default_factory=dict)
    outside: set[str] = field(default_factory=set)
    predictions: int = 0

    def finding(self, name: str) -> Finding:
        return self.findings.setdefault(name, Finding(name))

    def halves(self, grace_minutes: int = 0) -> Iterator[None]:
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
                finding.worsen(Verdict.LOOKS_AHEAD)
            elif rebuild.failure:
                why = f"its SQL does not run on the past alone: {rebuild.failure}"
                finding.worsen(Verdict.NOT_CHECKED, why)
            else:
                finding.worsen(Verdict.NOT_CHECKED, "its rows are gone without the future")

    def excuse(self, reasons: dict[str, str], up_to: Verdict) -> None:
        for name, finding in self.findings.items():
            if Verdict.DECLARED < finding.verdict <= up_to and name in reasons:
                finding.verdict, finding.why = Verdict.DECLARED, reasons[name]

    def _rebuilds(self, inputs: list[str]) -> Iterator[tuple[Rebuild, Verdict, str]]:
        given = partial(Rebuild, self.built, self.recipe, self.settings)
        yield given(lambda _: False, with_earlier=False), Verdict.PROVED, ""
        if self.recipe.cohort in self.recipe.in_order(inputs):
            yield given(lambda _: False, with_earlier=True), Verdict.PROVED, ""
        reasons = {name: self.declared.reason_for_input(name) for name in sorted(self.outside)}
        if stated := {name: reason for name, reason in reasons.items() if reason}:
            why = "; ".join(f"{name}: {reason}" for name, reason in stated.items())
            yield given(stated.__contains__, with_earlier=True), Verdict.DECLARED, why
        if others := [name for name in reasons if name not in stated]:
            why = f"depends on {' or '.join(others)}, which cannot be cut at the prediction time"
            yield given(lambda _: True, with_earlier=True), Verdict.NOT_CHECKED, why


def differs(before: pd.Series, after: pd.Series) -> np.ndarray:
    pair = (before, after)
    if all(map(is_numeric_dtype, pair)) and any(map(is_float_dtype, pair)):
        numbers = [each.to_numpy(float, na_value=np.nan) for each in pair]
        return ~np.isclose(numbers[0], numbers[1], rtol=1e-5, atol=1e-6, equal_nan=True)
    old, new = (each.astype(object).map(str, na_action="ignore") for each in pair)
    return ((old != new) & (old.notna() | new.notna())).to_numpy()
