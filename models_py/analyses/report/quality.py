"""What the warehouse knows of each site's data, without a patient's value or a small count."""

from dataclasses import replace

import pandas as pd

from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.drawing import site_label
from models_py.base.errors import WardhouseError
from models_py.base.privacy import WITHHELD, may_count
from models_py.comparison.gaps import first_names
from models_py.comparison.result import Result
from models_py.warehouse.audit.data_quality import COVERAGE
from models_py.warehouse.store import Store

LEDGER = """
    select site, outcome, sum(row_count)::bigint as rows
    from quality.ledger group by all order by rows desc, outcome
"""
# Without the median that raised the doubt, which may be one patient's.
UNITS = """
    select distinct site, concept as "Concept", coalesce(declared_unit, '') as "Declared unit",
        coalesce(likely_unit, 'unknown') as "Likely unit"
    from quality.unit_checks order by all
"""
COVERAGE_TITLES = {
    "measured": "with values",
    "never_measured": "in a table that is filled, but for no one",
    "not_reported": "in no table that is routinely filled",
}


def quality_section(result: Result, store: Store) -> Section:
    sites = {site.whole: site for site in result.task.sites}
    names = {name: site_label(replace(site, name=name), 200) for name, site in sites.items()}

    def table(caption: str, cells: pd.DataFrame) -> Table:
        at_sites = cells[cells["site"].isin(names)]
        return Table(
            caption, at_sites.assign(site=at_sites["site"].map(names)).rename(columns=_title)
        )

    try:
        ledger, coverage, units = (store.sql(query) for query in (LEDGER, COVERAGE.query, UNITS))
    except WardhouseError:  # hours of fitting are not lost for this
        reason = "The warehouse's quality tables could not be read. “wardhouse audit” says why."
        return Section("Data quality", [reason])
    kept = pd.DataFrame(
        [
            (name, *_ledger(ledger[ledger["site"] == name]), site.result_times)
            for name, site in sites.items()
        ],
        columns=["site", "raw rows", "kept", "main reasons for the rest", "lab result times"],
    )
    coverage["routine_concepts_missing"] = coverage["routine_concepts_missing"].map(_first_names)
    coverage = coverage.rename(columns=COVERAGE_TITLES)
    doubts = table("Values that do not look like their declared unit.", units)
    return Section(
        "Data quality",
        [
            "These describe each site's whole extract. “wardhouse audit” has the exact figures.",
            table(
                "Every raw row is kept, or dropped for a named reason. Where result times are "
                "assumed, a lab value may be used earlier or later than clinicians had it.",
                kept,
            ),
            table("Concepts, such as heart rate, that each site has and lacks.", coverage),
            doubts if len(doubts.cells) else "The unit checks found nothing that looks wrong.",
        ],
    )


def _title(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _ledger(outcomes: pd.DataFrame) -> tuple[str, str, str]:
    """Rounded, since in some tables a raw row is a patient."""
    rows = outcomes.set_index("outcome")["rows"]
    total, kept = int(rows.sum()), int(rows.get("kept", 0))
    if not total:
        return "0", "", ""
    if not may_count(kept, total - kept):
        return WITHHELD, WITHHELD, ""
    reasons = [
        reason.replace("_", " ") for reason in rows.index if reason != "kept" and rows[reason]
    ]
    return f"about {float(f'{total:.2g}'):,.0f}", f"{kept / total:.0%}", ", ".join(reasons[:3])


def _first_names(listed: object) -> str:
    return first_names(listed.split(", ")) if isinstance(listed, str) else "none"
