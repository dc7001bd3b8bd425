"""Who was left out of the cohort. Small steps are merged with their neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Picture, Table
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_label
from models_py.analyses.report.site_summary import SiteSummary
from models_py.base.privacy import WITHHELD, may_describe

SITES_A_CHART = 6
LETTERS_A_LINE = 40
LINE_INCHES = 0.15
BOX_LINES = 2.4  # the height of a box, with the space around it
BOX = {"boxstyle": "round,pad=0.35", "facecolor": "#eaf3fa", "edgecolor": COLOURS[0]}
ARROW = {"arrowstyle": "-|>", "color": SOFT, "linewidth": 0.8, "shrinkA": 8, "shrinkB": 8}
CAPTION = (
    "Stays left out, and the criteria that they failed. Criteria are merged where a step "
    "would show fewer than ten."
)


@dataclass(frozen=True)
class Step:
    """One criterion, or several that were merged."""

    criteria: list[str]
    main: str  # of several, the one that left out most of the stays, if any did
    left_out: str
    remaining: str

    @property
    def reasons(self) -> str:
        quoted = [f"“{self.main}” (most of them)"] if self.main else []
        return " or ".join(quoted + [f"“{it}”" for it in self.criteria if it != self.main])


def merged_steps(attrition: pd.DataFrame, shown: Mapping[int, str]) -> list[Step]:
    """`attrition` is one site's, and `shown` has its counts as they may be printed."""
    attrition = attrition.sort_values("step")
    attrition["lost"] = -attrition["remaining"].diff().fillna(0).astype(int)
    first, *rest = attrition.to_dict("records")
    steps = [Step([first["criterion"]], "", "", shown[first["step"]])]
    merged: list[dict] = []
    for row in rest:
        merged.append(row)
        if not (_is_count(shown[row["step"]]) or row is rest[-1]):
            continue
        lost, largest = sum(it["lost"] for it in merged), max(merged, key=lambda it: it["lost"])
        is_known = _is_count(steps[-1].remaining) and _is_count(shown[row["step"]])
        has_main = len(merged) > 1 and 2 * largest["lost"] > lost and may_describe(largest["lost"])
        steps.append(
            Step(
                criteria=[it["criterion"] for it in merged],
                main=largest["criterion"] if has_main else "",
                left_out=f"{lost:,}" if is_known else WITHHELD,
                remaining=shown[row["step"]],
            )
        )
        merged = []
    return steps


def _is_count(text: str) -> bool:
    return text[:1].isdigit()


def site_flows(sites: Mapping[str, SiteSummary], attrition: pd.DataFrame) -> dict[str, list[Step]]:
    """By the site's label."""
    return {
        site_label(it.site, 200): merged_steps(attrition[attrition["site"] == name], it.remaining)
        for name, it in sites.items()
        if it.remaining
    }


def flow_table(flows: Mapping[str, Sequence[Step]]) -> Table:
    cells = pd.DataFrame(
        [
            (
                site,
                step.reasons if step.left_out else step.criteria[0],
                step.left_out,
                step.remaining,
            )
            for site, steps in flows.items()
            for step in steps
        ],
        columns=["Site", "Criterion", "Stays left out", "Stays remaining"],
    )
    return Table(CAPTION, cells, "flow")


def flow_charts(flows: Mapping[str, Sequence[Step]]) -> Iterator[Picture]:
    sites = list(flows)
    for number in range(ceil(len(sites) / SITES_A_CHART)):
        part = sites[number * SITES_A_CHART :][:SITES_A_CHART]
        drawn = {site: [step for step in flows[site] if step.left_out != "0"] for site in part}
        yield _chart(drawn, f"flow_{number + 1}" if number else "flow")


def _chart(flows: Mapping[str, Sequence[Step]], name: str) -> Picture:
    lines = max(_places(steps)[-1] for steps in flows.values()) + BOX_LINES
    with canvas(len(flows), 2, LINE_INCHES * lines + 0.45) as page:
        for panel, (site, steps) in zip(page.panels, flows.items(), strict=True):
            panel.set(xlim=(0, 1), ylim=(lines - BOX_LINES / 2, -BOX_LINES / 2), title=site)
            panel.set_axis_off()
            _draw(panel, steps)
        findings = (
            f"{site}: {steps[-1].remaining} of {steps[0].remaining} stays remain."
            for site, steps in flows.items()
        )
        return page.picture(name, CAPTION, " ".join(findings))


def _draw(panel: Axes, steps: Sequence[Step]) -> None:
    places = _places(steps)
    for number, (step, y) in enumerate(zip(steps, places, strict=True)):
        count = "Count withheld" if step.remaining == WITHHELD else f"{step.remaining} stays"
        text = f"{count} studied" if number == len(steps) - 1 else count
        drawn = [panel.text(0.02, y, text, va="center", bbox=BOX)]
        if number:
            before = places[number - 1]
            drawn.append(panel.annotate("", (0.07, y), (0.07, before), arrowprops=ARROW))
            drawn.append(panel.text(0.12, (before + y) / 2, _exclusion(step), va="center"))
        for artist in drawn:  # they lie within the panel, and measuring them is slow
            artist.set_in_layout(False)


def _exclusion(step: Step) -> str:
    count = "Any" if step.left_out == WITHHELD else step.left_out
    return fill(f"{count} failed {step.reasons}", LETTERS_A_LINE, max_lines=10)


def _places(steps: Sequence[Step]) -> list[float]:
    """Each box's, in lines of text from the top."""
    places = [0.0]
    for step in steps[1:]:
        places.append(places[-1] + BOX_LINES + _exclusion(step).count("\n") + 1)
    return places
