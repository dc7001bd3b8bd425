"""The cohort's flow chart. It draws only counts that the attrition table shows."""

from collections.abc import Mapping, Sequence
from math import ceil
from textwrap import fill

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_label
from models_py.analyses.report.site_summary import SiteSummary

SITES_A_CHART = 6
BOX = {"boxstyle": "round,pad=0.3", "facecolor": "#eaf3fa", "edgecolor": COLOURS[0]}
ARROW = {"arrowstyle": "-|>", "color": SOFT, "linewidth": 0.8, "shrinkA": 9, "shrinkB": 8}
CAPTION = "What remains after each criterion, with the number left out beside the arrow."


def flow_charts(sites: Mapping[str, SiteSummary], criteria: Mapping[int, str]) -> list[Picture]:
    counted = [summary for summary in sites.values() if summary.remaining]
    charts = ceil(len(counted) / SITES_A_CHART)
    size = ceil(len(counted) / max(charts, 1))
    return [
        _chart(counted[at * size :][:size], criteria, f"flow_{at + 1}" if at else "flow")
        for at in range(charts)
    ]


def _chart(sites: Sequence[SiteSummary], criteria: Mapping[int, str], name: str) -> Picture:
    names = [site_label(summary.site, 80 // max(len(sites), 3)) for summary in sites]
    texts = [fill(text, 36, max_lines=3) for text in criteria.values()]
    heading = 0.3 * max(text.count("\n") + 1 for text in names)
    with canvas(row_inches=0.5 * (len(criteria) + heading) - 0.3) as page:
        (panel,) = page.panels
        panel.set(xlim=(-0.42, 1), ylim=(len(criteria) - 0.6, -0.5 - heading))
        panel.set_axis_off()
        for row, text in enumerate(texts):
            panel.text(-0.42, row, text, va="center")
        for column, (site, title) in enumerate(zip(sites, names, strict=True)):
            x = (column + 0.5) / max(len(sites), 3)
            panel.text(x, -0.45, title, ha="center", va="bottom", size=8.5)
            counts = [site.remaining.get(step, "") for step in criteria]
            for row, count in enumerate(counts):
                panel.text(x, row, count, ha="center", va="center", bbox=BOX)
                if row:
                    panel.annotate("", (x, row), (x, row - 1), arrowprops=ARROW)
                    lost = _lost(counts[row - 1], count)
                    panel.text(x + 0.012, row - 0.5, lost, va="center", color=SOFT, size=8)
        # The labels lie within the panel, and measuring them all would double the time.
        page.figure.set_layout_engine("none")
        panel.set_position((0.01, 0.01, 0.98, 0.98))
        return page.picture(name, CAPTION)


def _lost(*texts: str) -> str:
    before, after = (text.replace(",", "") for text in texts)
    if not (before.isdigit() and after.isdigit()) or int(before) <= int(after):
        return ""
    return f"\N{MINUS SIGN}{int(before) - int(after):,}"
