"""A funnel plot that may be shared.

A point's height and place give its hospital's count of events, and so would a shrunken value. So
a hospital has a point only if the report may give that count. The others are drawn together, by
bands of size.
"""

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter, NullFormatter

from models_py.analyses.hospitals.comparing import ComparedHospitals
from models_py.analyses.hospitals.estimates import FALSE_ALARM
from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas
from models_py.base.privacy import ENOUGH_PATIENTS, is_visible, may_describe
from models_py.comparison.statistics.shrinkage import funnel_p_value

SMALLEST_DRAWN = 0.25  # effective expected events; the first band takes in all that are smaller
FEWEST_IN_A_BAND = 3  # hospitals
TOGETHER = "Those with few events, together"
STYLES: dict[str, dict[str, Any]] = {
    "Observed": {"color": COLOURS[4], "marker": "o", "linestyle": ""},
    "Best estimate": {"color": COLOURS[0], "marker": "o", "linestyle": ""},
    TOGETHER: {"color": COLOURS[2], "linewidth": 3},
    "95% limits for one hospital": {"color": SOFT, "linestyle": "--"},
    "95% limits for all at once": {"color": SOFT, "linestyle": "-"},
}
CAPTION = (
    "Observed over expected outcomes, by the hospital's size. A hospital stands out if it is "
    "outside the solid limits."
)
IN_BANDS = " Those with few events are added up in bands, to which the limits do not apply."
LIMITS = (
    "If hospitals are alike, at most 1 in 20 falls outside the dashed limits, and in 19 studies of "
    "20 none falls outside the solid ones."
)
OWN_POINTS = (
    f"A hospital has its own point only if {ENOUGH_PATIENTS} had the outcome, and as many did not. "
    "So at one size, points tend to lie high and bands low."
)


class Band(NamedTuple):
    start: float
    end: float
    ratio: float


def funnel_plot(by_model: Sequence[ComparedHospitals], name: str, finding: str) -> Picture:
    """Of one site's hospitals."""
    tables = [
        table.assign(may_be_shown=is_visible(table["may_be_shown"]))
        for table in (compared.estimates.hospitals for compared in by_model)
    ]
    largest = max(table["precision"].max() for table in tables)
    right = 2 ** np.ceil(np.log2(max(largest, 2)))
    highest = max(table.loc[table["may_be_shown"], "observed_expected"].max() for table in tables)
    top = np.fmax(1.1 * highest, 3 if right > 16 else 6)
    with canvas(len(by_model), 3, 3.2, sharex=True, sharey=True) as page:
        for panel, compared, table in zip(page.panels, by_model, tables, strict=True):
            _draw(panel, table, right, top)
            mark = " (synthetic)" if compared.is_synthetic else ""
            panel.set_title(f"{shorten(compared.model_label, 30)} at {compared.site}{mark}")
        has_bands = not all(table["may_be_shown"].all() for table in tables)
        page.legend({label: it for label, it in STYLES.items() if has_bands or label != TOGETHER})
        return page.picture(name, CAPTION + (IN_BANDS if has_bands else ""), finding)


def bands(hospitals: pd.DataFrame) -> Iterator[Band]:
    """The hospitals that have no point, between powers of two.

    A band is widened until it has enough patients of each outcome, also when it is the last.
    """
    hidden = hospitals[~hospitals["may_be_shown"]]
    octave = np.floor(np.log2(hidden["precision"].clip(lower=SMALLEST_DRAWN)))
    if not _may_be_drawn(hidden):
        return
    start = octave.min()
    for last in np.unique(octave):
        members, rest = hidden[octave.between(start, last)], hidden[octave > last]
        if _may_be_drawn(members) and (rest.empty or _may_be_drawn(rest)):
            ratio = members["observed"].sum() / members["expected"].sum()
            yield Band(start=2**start, end=2 ** (last + 1), ratio=round(ratio, 2))
            start = last + 1


def _may_be_drawn(hospitals: pd.DataFrame) -> bool:
    patients = hospitals[["patients_with_outcome", "patients_without"]].sum()
    return len(hospitals) >= FEWEST_IN_A_BAND and bool(may_describe(patients).all())


def _draw(panel: Axes, hospitals: pd.DataFrame, right: float, top: float) -> None:
    in_bands, alone = list(bands(hospitals)), hospitals[hospitals["may_be_shown"]]
    left = min([right / 4, *(band.start for band in in_bands), *alone["precision"] / 1.5])
    sizes, ratios = np.meshgrid(np.geomspace(left, 1.1 * right, 80), np.linspace(0, top, 300))
    limits = [STYLES["95% limits for all at once"], STYLES["95% limits for one hospital"]]
    panel.contour(
        sizes,
        ratios,
        np.log(funnel_p_value(ratios, sizes) + 1e-300),  # whose contours are smoother
        np.log([FALSE_ALARM / len(hospitals), FALSE_ALARM]),
        colors=[style["color"] for style in limits],
        linestyles=[style["linestyle"] for style in limits],
        linewidths=1,
    )
    panel.axhline(1, color=SOFT, linewidth=0.6)
    for band in in_bands:
        ends = [1.03 * band.start, band.end / 1.03]
        panel.plot(ends, [band.ratio] * 2, **STYLES[TOGETHER])
    # Rounded, or the points' sum would tell what is left for the hospitals that have none.
    observed, shrunken = alone["observed_expected"].round(2), alone["shrunken"].round(2)
    size = 2 ** np.log2(alone["precision"]).round(1)
    panel.vlines(size, observed, shrunken, color=COLOURS[0], linewidth=0.4)
    panel.plot(size, observed, markersize=3.5, **STYLES["Observed"])
    panel.plot(size, shrunken, markersize=2.5, **STYLES["Best estimate"])
    panel.set_xscale("log", base=2)
    panel.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
    panel.set(xlabel="Size, in expected events", ylabel="Observed/expected")
