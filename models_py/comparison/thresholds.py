"""Which of a result's rows alert, under each rule of `threshold` that applies to it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from models_py.learning.options import parsed_rule

OWN_RULE = "its own"
_FURTHER = re.compile(r"alert_(.+)")


def with_thresholds(
    rows: pd.DataFrame, rules: Sequence[str], learnt: np.ndarray | None, own: float | None
) -> pd.DataFrame:
    """With `threshold` and `alert` by the first rule, and of several rules a column for each.

    `learnt` are the cuts of a rule such as `youden`. The model's `own` counts if there is no rule.
    """
    cuts: dict[str, tuple[str, float | np.ndarray]] = {}  # by rule: the column, and its cut
    if own is not None and not rules:
        cuts[OWN_RULE] = ("prediction", own)
    for rule in rules:
        kind, value = parsed_rule(rule)
        column = "points" if kind == "points" else "prediction"
        cut = value if kind in ("points", "risk") else learnt
        if cut is not None and column in rows and rows[column].notna().any():
            cuts[rule] = (column, cut)
    if not cuts:
        return rows
    alerts = {rule: rows[column].to_numpy() >= cut for rule, (column, cut) in cuts.items()}
    first = next(iter(cuts))
    by_rule = {f"alert_{rule}": alert for rule, alert in alerts.items() if len(rules) > 1}
    return rows.assign(threshold=cuts[first][1], alert=alerts[first], **by_rule)


def alerts_by_rule(rows: pd.DataFrame, rules: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """Of rows that `with_thresholds` gave. `rules` only name a single one."""
    several = {match[1]: name for name in rows.columns if (match := _FURTHER.fullmatch(name))}
    single = {next(iter(rules), OWN_RULE): "alert"} if "alert" in rows else {}
    return {rule: rows[name].to_numpy(dtype=bool) for rule, name in (several or single).items()}


def with_every_column(rows: pd.DataFrame, rules: Sequence[str]) -> pd.DataFrame:
    """So that all results fit one file. A rule that does not apply is null, which is not False."""
    names = ["alert", *(f"alert_{rule}" for rule in rules if len(rules) > 1)]
    last = rows.reindex(columns=["threshold", *names])
    last = last.astype(dict.fromkeys(names, "boolean"))
    return pd.concat([rows.drop(columns=last.columns, errors="ignore"), last], axis="columns")
