"""How curves are laid out: a panel a site, a colour a model, a dash a strategy."""

from collections.abc import Callable
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.curves import TRAINING, Curve, sources
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_labels
from models_py.comparison.result import Result
from models_py.comparison.strategies import STRATEGIES

PANELS_A_FIGURE = 12  # a printed page
StyledCurves = list[tuple[Curve, dict[str, Any]]]


@dataclass(frozen=True)
class Chart:
    """One kind of figure."""

    name: str
    caption: str
    x_label: str
    y_label: str
    draw: Callable[[Axes, StyledCurves], None]
    # Shaded areas hide each other, so each strategy gets a panel of its own if one page holds them.
    is_shaded: bool = False


def pictures(result: Result, curves: list[Curve], chart: Chart) -> list[Picture]:
    """As many figures as it takes to keep the colours apart and each on one page."""
    models = list(dict.fromkeys(curve.key.model for curve in curves))
    sites = list(dict.fromkeys(curve.key.test_site for curve in curves))
    pages = [
        [
            curve
            for curve in curves
            if curve.key.model in models[model : model + len(COLOURS)]
            and curve.key.test_site in sites[site : site + PANELS_A_FIGURE]
        ]
        for model in range(0, len(models), len(COLOURS))
        for site in range(0, len(sites), PANELS_A_FIGURE)
    ]
    strategies = list(dict.fromkeys(curve.key.strategy for curve in curves))
    strategies.sort(key=lambda name: (name != "local", name not in TRAINING, name))
    dashes = dict(zip(strategies, ("-", "--"), strict=False))
    is_apart = chart.is_shaded and len(dashes) == 2 and 2 * len(sites) <= PANELS_A_FIGURE
    return [
        _picture(result, _panels(page, is_apart), chart, dashes, is_apart, number)
        for number, page in enumerate(filter(None, pages), 1)
    ]


def _panels(curves: list[Curve], is_apart: bool) -> list[list[Curve]]:
    panels: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        place = (curve.key.test_site, curve.key.strategy if is_apart else "")
        panels.setdefault(place, []).append(curve)
    return list(panels.values())


def _picture(
    result: Result,
    panels: list[list[Curve]],
    chart: Chart,
    dashes: dict[str, str],
    is_apart: bool,
    number: int,
) -> Picture:
    keys = [curve.key for curves in panels for curve in curves]
    colours = {model: COLOURS[at % len(COLOURS)] for at, model in enumerate(result.models)}
    columns = len(panels) if len(panels) <= 4 else 4
    if len(panels) in (5, 6, 9) and not is_apart:  # or a site's two panels would be parted
        columns = 3
    with canvas(len(panels), columns, 3.4 if columns <= 2 else 2.7) as page:
        for axes, curves in zip(page.panels, panels, strict=True):
            styles = [
                {"color": colours[key.model], "linestyle": dashes[key.strategy], "linewidth": 1.3}
                for key in (curve.key for curve in curves)
            ]
            chart.draw(axes, list(zip(curves, styles, strict=True)))
            axes.set(xlabel=chart.x_label, box_aspect=0.9 if len(panels) == 1 else None)
            axes.set_title(_title(result, curves, is_apart, 92 // columns))
        for axes in page.panels[::columns]:
            axes.set_ylabel(chart.y_label)
        trained_on = {source for key in keys for source in sources(result, key)}
        if any(site.is_synthetic and site.name in trained_on for site in result.task.sites):
            page.figure.suptitle("Training includes synthetic sites", color=SOFT, size=9)
        legend = {result.models[key.model].label: {"color": colours[key.model]} for key in keys}
        if not is_apart:
            for strategy in filter({key.strategy for key in keys}.__contains__, dashes):
                legend[_training(strategy)] = {"color": "k", "linestyle": dashes[strategy]}
        page.legend(legend)
        return page.picture(f"{chart.name}_{number}" if number > 1 else chart.name, chart.caption)


def _training(strategy: str) -> str:
    return TRAINING.get(strategy, STRATEGIES[strategy].label)


def _title(result: Result, curves: list[Curve], is_apart: bool, width: int) -> str:
    labels = site_labels(result.task.sites, 200)
    site, strategy = curves[0].key.test_site, curves[0].key.strategy
    others = {name for curve in curves for name in sources(result, curve.key)} - {site}
    other = labels.get(min(others), min(others)) if len(others) == 1 else None
    lines = [f"At {labels[site]}"]
    if is_apart:
        lines.append(
            f"Trained at {other}" if other and strategy in TRAINING else _training(strategy)
        )
    elif other:
        lines.append(f"Other site: {other}")
    return "\n".join(fill(line, width) for line in lines)
