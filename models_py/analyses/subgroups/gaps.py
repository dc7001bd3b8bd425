"""The contrasts between subgroups, in words and tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from models_py.analyses.presenting import folded, narrow_table, threshold_in_words
from models_py.analyses.report.blocks import Block, Table
from models_py.analyses.report.tables import Estimate
from models_py.analyses.subgroups.contrasts import FEWEST_EXPECTED
from models_py.analyses.subgroups.groupings import NAMED, grouping_title, subgroup_title
from models_py.analyses.views import View
from models_py.base.privacy import WITHHELD, is_visible
from models_py.base.wording import listed
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result

MOST_NAMED = 3
RATIO = "observed_expected"
# Alerts rightly follow the outcome rate, so a difference in their number is no finding.
JUDGED = (RATIO, "sensitivity", "events_caught")
# Each metric's title, and its decimals. None is a percentage.
TITLES = {
    RATIO: ("Observed / expected", 2),
    "sensitivity": ("Events caught", None),
    "events_caught": ("Events caught", None),
    "alert_rate": ("Stays that alert", None),
    "alerts_per_patient_day": ("Alerts a patient-day", 2),
}
METHOD = (
    "Each subgroup is set against the largest known one of its kind, with a 95% interval. A ratio "
    "of observed/expected other than 1 means that the same risk stands for different outcome "
    "rates. Alerts rightly differ where outcome rates do. A subgroup is compared if it could "
    f"expect {FEWEST_EXPECTED} patients with the outcome. One interval in 20 misses by chance."
)


class Compared(NamedTuple):
    """One result's rows of `contrasts`."""

    view: View
    key: Key
    table: pd.DataFrame

    @property
    def judged(self) -> pd.DataFrame:
        return self.table[self.table["metric"].isin(JUDGED) & self.table["ci_low"].notna()]

    @property
    def gaps(self) -> pd.DataFrame:
        """Those whose interval excludes equality."""
        judged = self.judged
        equal = (judged["metric"] == RATIO).astype(float)
        return judged[(judged["ci_low"] > equal) | (judged["ci_high"] < equal)]

    @property
    def alerting(self) -> str:
        return threshold_in_words(self.table["threshold"].iloc[0])


Gap = tuple[Compared, dict]  # with one of its rows


def finding(results: Sequence[Compared]) -> str:
    """Small subgroups are counted too, but never named."""
    groupings = dict.fromkeys(name for it in results for name in it.table["grouping"])
    kinds = listed(grouping_title(name).lower() if name in NAMED else name for name in groupings)
    sites = list(dict.fromkeys(it.view.site for it in results))
    where = listed(sites) if len(sites) <= MOST_NAMED else f"{len(sites)} hospitals"
    scope = f"Patients were compared by {kinds} at {where}."
    judged, gaps = pd.concat(it.judged for it in results), pd.concat(it.gaps for it in results)
    if judged.empty:
        return f"{scope} The subgroups had too few events to tell."
    if gaps.empty:
        return (
            "No subgroup was shown to differ in how true its risks are, or in the events caught. "
            f"{scope} A small difference can go unseen."
        )
    made, found = ((table["metric"] == RATIO).sum() for table in (judged, gaps))
    by_chance = f"about {round(made / 20)}" if made > 10 else "fewer than 1"
    sentences = [
        f"In {found} of {made} comparisons between subgroups, the same risk stands for different "
        f"outcome rates; chance alone would give {by_chance}."
        if found
        else "No subgroup's risks were shown to be less true than another's."
    ]
    if len(gaps) > found:
        sentences.append(
            f"The share of events caught differs in {len(gaps) - found} of {len(judged) - made} "
            "comparisons. That can also happen with true risks, where one group's are lower."
        )
    hidden = [] if is_visible(gaps["is_shown"]).all() else ["A gap in a small group is not listed."]
    return " ".join([*sentences, scope, *hidden])


def gap_blocks(result: Result, results: Sequence[Compared], name: str) -> list[Block]:
    """Each hospital's clearest gap, and the others folded."""
    gaps = [
        (it, line)
        for it in results
        for line in it.gaps[is_visible(it.gaps["is_shown"])].to_dict("records")
    ]
    first: dict[str, Gap] = {}
    further = []
    for gap in sorted(gaps, key=lambda gap: _precedence(gap[1])):
        if first.setdefault(gap[0].view.site, gap) is not gap:
            further.append(gap)
    return [
        *_gap_table(result, "Each hospital's clearest gap", list(first.values()), name),
        *folded("Further gaps", *_gap_table(result, "Further gaps", further, f"{name}_further")),
    ]


def _gap_table(result: Result, title: str, gaps: Sequence[Gap], name: str) -> Iterator[Table]:
    if not gaps:
        return
    cells = pd.DataFrame(
        {
            "Hospital": it.view.site_label,
            "Model": it.view.model_title(result, it.key),
            "Subgroup": subgroup_title(line["grouping"], line["level"]),
            "Gap": _gap(line),
        }
        for it, line in gaps
    )
    caption = f"{title} between subgroups, with 95% intervals."
    if rules := dict.fromkeys(it.alerting for it, line in gaps if line["metric"] != RATIO):
        caption += f" Alerts are from {' or '.join(rules)}."
    yield narrow_table(caption, cells, ["Hospital", "Model"], name)


def _precedence(line: dict) -> tuple[bool, float]:
    """Risks that mean something else come first, then the intervals furthest from equality."""
    is_ratio, ends = line["metric"] == RATIO, np.array([line["ci_low"], line["ci_high"]])
    return not is_ratio, -np.abs(np.log(ends) if is_ratio else ends).min()


def _gap(line: dict) -> str:
    contrast, reference = _contrast(line), line["reference"][:40]
    if line["metric"] == RATIO:
        return f"At the same risk, {contrast.text(2)} times the outcomes of “{reference}”"
    ends = sorted([abs(contrast.low), abs(contrast.high)])
    points = Estimate(*(100 * np.array([abs(contrast.value), *ends]))).text(0)
    side = "higher" if contrast.value > 0 else "lower"
    return f"Share of events caught {points} points {side} than in “{reference}”"


def _contrast(line: dict) -> Estimate:
    return Estimate(line["contrast"], line["ci_low"], line["ci_high"])


def contrast_tables(result: Result, results: Sequence[Compared], name: str) -> Iterator[Table]:
    for it in results:
        shown = it.table[is_visible(it.table["is_shown"])]
        shown = shown[shown.groupby("grouping")["level"].transform("nunique") > 1]
        lines: dict[tuple, dict[str, str]] = {}
        for line in shown.to_dict("records"):
            subgroup = line["grouping"], line["level"]
            title, digits = TITLES[line["metric"]]
            lines.setdefault(subgroup, {"Subgroup": subgroup_title(*subgroup)})
            lines[subgroup][title] = _cell(line, digits)
        if lines:
            caption = (
                f"Subgroups at {it.view.site_label}, each against its reference with a 95% "
                f"interval: {it.view.model_title(result, it.key)}, alerting from {it.alerting}."
            )
            yield Table(caption, pd.DataFrame(lines.values()).fillna(WITHHELD), name)


def _cell(line: dict, digits: int | None) -> str:
    if np.isnan(line["value"]):
        return "undefined"
    value = f"{line['value']:.0%}" if digits is None else f"{line['value']:.{digits}f}"
    if line["level"] == line["reference"]:
        return f"{value} (reference)"
    kind = "ratio" if line["metric"] == RATIO else "gap"
    return f"{value}; {kind} {_contrast(line).shown(digits)}"
