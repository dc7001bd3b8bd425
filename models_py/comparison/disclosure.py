"""Which of a site's counts and metrics may leave it, in a report, a bundle, a study or a reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import NamedTuple, Self

import pandas as pd

from models_py.base.privacy import (
    WITHHELD,
    is_withholding,
    may_count,
    patients_by_outcome,
    show_nested,
)
from models_py.comparison.contrasts import (
    COMPARATIVE_LOSS,
    MODEL_LOSS,
    SITE_LOSS,
    SIZE_LOSS,
    SOURCE_LOSS,
)
from models_py.comparison.task import Task


class Reveals(Flag):
    """The counts that a reader could work out from a metric and the site's totals."""

    NOTHING = 0
    EVENTS = auto()  # patients with the outcome, and without it
    ALERTS = auto()  # those behind the true and false alerts and silences
    SPARED = auto()  # those who had the outcome at none of their predictions


_METRICS_THAT_REVEAL = {
    Reveals.NOTHING: (
        *("auroc", "auroc_within_fold", "points_auroc"),
        *(MODEL_LOSS, SITE_LOSS, SIZE_LOSS, COMPARATIVE_LOSS, SOURCE_LOSS),
    ),
    Reveals.EVENTS: (
        *("auprc", "brier", "observed_expected", "model_based_c"),
        *("calibration_slope", "calibration_intercept", "calibration_error"),
    ),
    Reveals.EVENTS | Reveals.ALERTS: (
        *("sensitivity", "specificity", "ppv", "npv", "f1"),
        *("warning_hours", "alerts_per_patient_day", "utility"),
        *("true_alert_share", "number_needed_to_evaluate"),
    ),
    Reveals.EVENTS | Reveals.SPARED: ("stay_auroc",),
    Reveals.EVENTS | Reveals.SPARED | Reveals.ALERTS: (
        *("stay_sensitivity", "stay_ppv", "events_caught"),
    ),
}
# A metric that is not listed here is never shown. It is in metrics.csv, which stays.
REVEALS = {metric: counts for counts, metrics in _METRICS_THAT_REVEAL.items() for metric in metrics}
# In full, an AUROC is a fraction whose denominator gives the count of events.
DIGITS_THAT_HIDE_EVENTS = 2


class ShownCounts(NamedTuple):
    rows: str
    patients: str
    events: str
    wider: list[str]


@dataclass(frozen=True)
class Disclosure:
    """What may be shown of one site's rows, or, after `with_alerts`, of one result there."""

    rows: int
    patients: int
    events: int
    hidden: Reveals

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """`rows` have `patient` and `label`."""
        had_outcome = rows.groupby("patient")["label"].max()
        hidden = Reveals.NOTHING
        if not may_count(*patients_by_outcome(rows)):
            hidden |= Reveals.EVENTS
        if not may_count(int((had_outcome == 0).sum())):
            hidden |= Reveals.SPARED
        events = int(rows["label"].sum())
        return cls(rows=len(rows), patients=len(had_outcome), events=events, hidden=hidden)

    @classmethod
    def at(cls, task: Task, site: str) -> Self:
        """Of its tested rows."""
        if (key := (site, is_withholding())) not in task.disclosures:
            task.disclosures[key] = cls.of(task.tested_rows(site))
        return task.disclosures[key]

    def hiding_the_level(self, applies: bool) -> Self:
        """For a result whose level of risk would count another site's events."""
        return replace(self, hidden=self.hidden | Reveals.EVENTS) if applies else self

    def with_alerts(self, alert_counts: Iterable[int]) -> Self:
        if may_count(*alert_counts):
            return self
        return replace(self, hidden=self.hidden | Reveals.ALERTS)

    @property
    def hides_event_rate(self) -> bool:
        return Reveals.EVENTS in self.hidden

    def shows(self, metric: str) -> bool:
        return metric in REVEALS and not REVEALS[metric] & self.hidden

    def digits(self, wanted: int) -> int:
        """The decimals to which a metric may be given."""
        return min(wanted, DIGITS_THAT_HIDE_EVENTS) if self.hides_event_rate else wanted

    def counts(self, wider: Sequence[int] = ()) -> ShownCounts:
        """`wider` counts groups that hold these rows, as attrition does, the most wanted first."""
        nested = [self.rows, *wider, self.patients]
        rows, *wider_texts, patients = show_nested(nested, has_small_part=self.hides_event_rate)
        if not self.events and may_count(self.patients):
            events = "0"
        elif self.hides_event_rate:
            events = WITHHELD
        else:
            events = f"{self.events:,} ({self.events / self.rows:.1%})"
        return ShownCounts(rows=rows, patients=patients, events=events, wider=wider_texts)
