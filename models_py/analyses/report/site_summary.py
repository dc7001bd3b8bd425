"""What a report may say about each site. Templates get counts only as the text made here."""

from dataclasses import dataclass

from models_py.base.privacy import SMALLEST_SHOWN, WITHHELD, is_small, show_nested
from models_py.comparison.result import Result
from models_py.comparison.rules import FEWEST_FOR_PRECISION
from models_py.comparison.sites import Site
from models_py.learning.rows import rarer_outcome_patients


@dataclass(frozen=True)
class SiteSummary:
    site: Site
    rows: str
    patients: str
    events: str
    remaining: dict[int, str]  # by attrition step
    absent_features: int
    is_scored: bool
    is_imprecise: bool
    # AUPRC and Brier score stay close to the event rate, which would give a small count away.
    hides_event_rate: bool


def summarise_sites(result: Result) -> dict[str, SiteSummary]:
    task = result.task
    absent = (~task.is_recorded).sum(axis="columns")
    return {site.name: _summarise(result, site, absent.get(site.name, 0)) for site in task.sites}


def _summarise(result: Result, site: Site, absent_features: int) -> SiteSummary:
    task = result.task
    rows = task.tested_rows(site.name)
    rarer = rarer_outcome_patients(rows)
    patients = rows["patient"].nunique()
    event_patients = rows.loc[rows["label"] == 1, "patient"].nunique()
    hides_event_rate = any(map(is_small, (rarer, event_patients, patients)))

    # None for a part of a site: the whole's counts, less the other parts', could give one away.
    attrition = task.attrition[task.attrition["site"] == site.name]
    remaining = dict(zip(attrition["step"], attrition["remaining"], strict=True))
    # Where the cohort ends and starts matters more than the steps between.
    steps = list(remaining)
    steps = list(dict.fromkeys(steps[-1:] + steps))
    # A total of 10 beside "at least 5 of each" and "under 10" would leave only one answer.
    smallest = 2 * SMALLEST_SHOWN if hides_event_rate else SMALLEST_SHOWN
    counts = [len(rows), *(remaining[step] for step in steps), patients]
    rows_text, *step_texts, patients_text = show_nested(counts, smallest)

    events = int(rows["label"].sum())
    if not events:
        events_text = "0"
    elif hides_event_rate:
        events_text = f"<{SMALLEST_SHOWN}" if is_small(events) else WITHHELD
    else:
        events_text = f"{events:,} ({events / len(rows):.1%})"

    is_scored = bool((result.metrics["test_site"] == site.name).any())
    return SiteSummary(
        site=site,
        rows=rows_text,
        patients=patients_text,
        events=events_text,
        remaining=dict(zip(steps, step_texts, strict=True)),
        absent_features=absent_features,
        is_scored=is_scored,
        is_imprecise=is_scored and rarer < FEWEST_FOR_PRECISION,
        hides_event_rate=hides_event_rate,
    )


def criteria(result: Result) -> dict[int, str]:
    """The cohort's criteria, by attrition step."""
    steps = result.task.attrition.drop_duplicates("step")
    return dict(zip(steps["step"], steps["criterion"], strict=True))
