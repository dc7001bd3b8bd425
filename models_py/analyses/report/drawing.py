"""One look for every figure."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, product
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from scipy.special import expit, logit

from models_py.analyses.report.blocks import LegendLine, Picture
from models_py.analyses.report.cutting import cut, group_by_panel
from models_py.comparison.frame_task import FORMAT, ONLY_SITE
from models_py.comparison.sites import Site

# A journal's page and column: 180 and 90 mm. No panel is wider than a column, or than a phone.
PAGE_INCHES, COLUMN_INCHES = 7.08, 3.54
MOST_COLUMNS = 3
LETTERS_AN_INCH = 15  # with room for wide ones
# Okabe and Ito's, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", "--", ":", "-.")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
MARKED_RISKS = np.array([0.0001, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999])
MOST_MARKS = 5
MISSING_GLYPH = "Glyph .* missing from font"  # the reader's browser draws it, with its own fonts
SOFT = "#6b7280"
STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": SOFT,
    "axes.prop_cycle": cycler("color", COLOURS),
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "wardhouse",
    "text.parse_math": False,  # a dollar sign in a user's name stays one
}


def line_styles(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Keywords for `plot`, by site or model."""
    styles = cycle(product(DASHES, COLOURS))
    return {
        name: {"linestyle": dash, "color": colour}
        for name, (dash, colour) in zip(names, styles, strict=False)
    }


def as_percent(share: float, _position: object = None) -> str:
    """Also a formatter of ticks."""
    return f"{100 * share:g}%"


def whole_percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def mark_risks(axes: Axes) -> None:
    """Label an x axis of log-odds with risks."""
    low, high = axes.get_xlim()
    risks = MARKED_RISKS[(logit(MARKED_RISKS) >= low) & (logit(MARKED_RISKS) <= high)]
    if len(risks) < 2:
        risks = np.unique([float(f"{risk:.2g}") for risk in expit(np.linspace(low, high, 5)[1:-1])])
    risks = risks[:: ceil(len(risks) / MOST_MARKS)]
    risks = risks[risks < 1]  # rounding can reach it
    axes.set_xticks(logit(risks), [as_percent(risk) for risk in risks])


class ReportFigure(Figure):
    """A notebook shows it without pyplot, which would keep every figure alive."""

    def svg(self) -> str:
        text = io.StringIO()
        with warnings.catch_warnings(), matplotlib.rc_context(STYLE):
            warnings.filterwarnings("ignore", MISSING_GLYPH)
            # savefig would draw it all twice.
            FigureCanvasSVG(self).print_svg(text, metadata={"Date": None, "Creator": None})
        return NOT_IN_XML.sub(" ", text.getvalue())

    _repr_svg_ = svg


class Canvas:
    """A grid of panels. Draw inside `with canvas(...)`, and end with `picture`.

    The page shows the panels one by one, so each needs its own title and labels.
    """

    def __init__(self, panels: int, columns: int, row_inches: float, **sharing: Any) -> None:
        rows, width = ceil(panels / columns), min(PAGE_INCHES, columns * COLUMN_INCHES)
        self.figure = ReportFigure((width, rows * row_inches), layout="constrained")
        grid = list(self.figure.subplots(rows, columns, squeeze=False, **sharing).flat)
        for unused in grid[panels:]:
            unused.remove()
        self.panels: list[Axes] = grid[:panels]
        for panel in self.panels if sharing else ():
            panel.tick_params(labelleft=True, labelbottom=True)
        self.letters = int(LETTERS_AN_INCH * (width / columns - 0.6))  # in a line of a title
        self._legend: dict[str, Line2D] = {}

    def legend(self, styles: dict[str, dict[str, Any]]) -> None:
        self._legend = {label: Line2D([], [], **style) for label, style in styles.items()}
        letters = int(LETTERS_AN_INCH * self.figure.get_figwidth())
        labels = [fill(label, letters - 8) for label in styles]
        columns = max(letters // (max(map(len, labels), default=0) + 8), 1)
        lines = ceil(sum(label.count("\n") + 1 for label in labels) / columns)
        self.figure.set_figheight(self.figure.get_figheight() + 0.15 + 0.17 * lines)
        self.figure.legend(self._legend.values(), labels, loc="outside lower center", ncols=columns)

    def picture(self, name: str, caption: str, finding: str = "") -> Picture:
        panels = group_by_panel(self.figure)
        for axes in self.figure.axes:
            title = axes.get_title("left").split("\n")
            axes.set_title("\n".join(fill(line, self.letters) for line in title))
        svg = self.figure.svg()
        return Picture(
            name=name,
            caption=caption,
            finding=finding or caption,
            svg=svg,
            panels=cut(svg, panels, self.figure),
            legend={label: _legend_line(line) for label, line in self._legend.items()},
            figure=self.figure,
        )


def _legend_line(line: Line2D) -> LegendLine:
    return LegendLine(
        colour=to_hex(line.get_color()),
        dash=str(line.get_linestyle()),
        width=line.get_linewidth(),
        has_marker=line.get_marker() not in ("None", ""),
    )


@contextmanager
def canvas(
    panels: int = 1, columns: int = MOST_COLUMNS, row_inches: float = 2.3, **sharing: Any
) -> Iterator[Canvas]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        yield Canvas(panels, min(columns, panels, MOST_COLUMNS), row_inches, **sharing)


def site_label(site: Site, width: int = 28) -> str:
    """A site's name in a figure, wrapped to `width` letters. Figures travel without the report."""
    if (site.name, site.format) == (ONLY_SITE, FORMAT):  # "at all" would mislead
        return "this site"
    needs_a_mark = site.is_synthetic and "synthetic" not in site.name
    return fill(f"{site.name} (synthetic)" if needs_a_mark else site.name, width)


def site_labels(sites: Iterable[Site], width: int = 28) -> dict[str, str]:
    """By name, as in `site_labels(result.task.sites)`."""
    return {site.name: site_label(site, width) for site in sites}
