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
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from scipy.special import expit, logit

from models_py.analyses.report.blocks import Picture
from models_py.comparison.sites import Site

WIDTH_INCHES = 9.0
# Okabe and Ito's, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", "--", ":", "-.")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
MARKED_RISKS = np.array([0.0001, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999])
MOST_MARKS = 5
SOFT = "#6b7280"
STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.titlesize": 9.5,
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
            # The reader's browser draws the letters, with its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            # savefig would draw it all twice.
            FigureCanvasSVG(self).print_svg(text, metadata={"Date": None, "Creator": None})
        return NOT_IN_XML.sub(" ", text.getvalue())

    _repr_svg_ = svg


class Canvas:
    """A page-wide grid of panels. Draw inside `with canvas(...)`, and end with `picture`."""

    def __init__(self, panels: int, columns: int, row_inches: float, **sharing: Any) -> None:
        rows = ceil(panels / columns)
        self.figure = ReportFigure((WIDTH_INCHES, rows * row_inches + 0.5), layout="constrained")
        grid = list(self.figure.subplots(rows, columns, squeeze=False, **sharing).flat)
        for unused in grid[panels:]:
            unused.remove()
        self.panels: list[Axes] = grid[:panels]

    def legend(self, styles: dict[str, dict[str, Any]], columns: int = 4) -> None:
        lines = [Line2D([], [], **style) for style in styles.values()]
        self.figure.legend(lines, list(styles), loc="outside lower center", ncols=columns)

    def picture(self, name: str, caption: str) -> Picture:
        return Picture(name, caption, self.figure.svg(), self.figure)


@contextmanager
def canvas(
    panels: int = 1, columns: int = 3, row_inches: float = 2.6, **sharing: Any
) -> Iterator[Canvas]:
    with matplotlib.rc_context(STYLE):
        yield Canvas(panels, min(columns, panels), row_inches, **sharing)


def site_label(site: Site, width: int = 28) -> str:
    """A site's name in a figure, wrapped to `width` letters. Figures travel without the report."""
    return fill(f"{site.name} (synthetic)" if site.is_synthetic else site.name, width)


def site_labels(sites: Iterable[Site], width: int = 28) -> dict[str, str]:
    """By name, as in `site_labels(result.task.sites)`."""
    return {site.name: site_label(site, width) for site in sites}
