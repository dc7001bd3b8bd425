"""Which results get a curve, and how curves are laid out: a panel a site, a colour a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_labels
from models_py.analyses.report.steps import RiskBands, ranking_steps, steps
from models_py.base.privacy import SMALLEST_SHOWN
from models_py.comparison.intervals import is_cross_fitted
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.sites import separated
from models_py.comparison.strategies import STRATEGIES

TRAINING = {
    "local": "Trained here",
    "leave_one_out": "Trained at the other sites",
    "external": "Trained at another site",
}
SITES_A_FIGURE = 12  # a printed page
GUIDE: dict[str, Any] = {"color": SOFT, "linewidth": 0.7, "linestyle": ":"}
BANDS = (
    f"Each point adds a band of risk with at least {SMALLEST_SHOWN} patients who had the outcome "
    f"and {SMALLEST_SHOWN} who did not, so the curves are coarser than the figures in the tables."
)


@dataclass(frozen=True)
class Curve:
    key: Key
    risks: RiskBands
    ranking: RiskBands  # as `risks`, but by rank within the fold where each has its own model


Draw = Callable[[Axes, list[tuple[Curve, dict[str, Any]]]], None]


def first_repeat(result: Result, keys: list[Key]) -> Iterator[tuple[Key, pd.DataFrame]]:
    """Each result's predictions, with every tested row once."""
    for key in keys:
        rows = result.by_result[key]
        yield key, rows[rows["repeat"] == 0]


def drawn_keys(result: Result) -> list[Key]:
    """Two strategies, local and transferred where they ran. Of several sources, the largest."""
    ran = {key.strategy for key in result.scored}
    if "leave_one_out" in ran:
        ran.discard("external")
    order = dict.fromkeys([*TRAINING, *result.settings.strategies])
    strategies = [name for name in order if name in ran][:2]
    size = {site.name: site.cohort_rows for site in result.task.sites}
    by_size = sorted(
        result.scored, key=lambda key: sum(size[name] for name in _sources(result, key))
    )
    # A later key replaces an earlier one, so the largest source remains.
    largest = {(key.test_site, key.strategy, key.model): key for key in by_size}
    wanted = product(size, strategies, result.models)
    return [largest[choice] for choice in wanted if choice in largest]


def _sources(result: Result, key: Key) -> list[str]:
    return separated(key.train_sites, (site.name for site in result.task.sites))


def curves_of(result: Result) -> list[Curve]:
    curves = []
    for key, rows in first_repeat(result, drawn_keys(result)):
        risks = ranking = steps(rows)
        if risks and is_cross_fitted(rows):
            ranking = ranking_steps(rows)
        if risks and ranking:
            curves.append(Curve(key=key, risks=risks, ranking=ranking))
    return curves


def pictures(
    result: Result,
    curves: list[Curve],
    draw: Draw,
    name: str,
    caption: str,
    x_label: str,
    y_label: str,
) -> list[Picture]:
    """As many figures as it takes to keep the colours apart and each on one page."""
    models = list(dict.fromkeys(curve.key.model for curve in curves))
    sites = list(dict.fromkeys(curve.key.test_site for curve in curves))
    pages = [
        [
            curve
            for curve in curves
            if curve.key.model in models[model : model + len(COLOURS)]
            and curve.key.test_site in sites[site : site + SITES_A_FIGURE]
        ]
        for model in range(0, len(models), len(COLOURS))
        for site in range(0, len(sites), SITES_A_FIGURE)
    ]
    return [
        _picture(
            result,
            page,
            draw,
            f"{name}_{number}" if number > 1 else name,
            caption,
            x_label,
            y_label,
        )
        for number, page in enumerate(filter(None, pages), 1)
    ]


def _picture(
    result: Result,
    curves: list[Curve],
    draw: Draw,
    name: str,
    caption: str,
    x_label: str,
    y_label: str,
) -> Picture:
    sites = list(dict.fromkeys(curve.key.test_site for curve in curves))
    ran = {curve.key.strategy for curve in curves}
    strategies = [kind for kind in dict.fromkeys([*TRAINING, *sorted(ran)]) if kind in ran]
    dashes = dict(zip(strategies, ("-", "--"), strict=False))
    colours = {model: COLOURS[at % len(COLOURS)] for at, model in enumerate(result.models)}
    columns = len(sites) if len(sites) <= 4 else 3 if len(sites) in (5, 6, 9) else 4
    with canvas(len(sites), columns, 3.4 if columns <= 2 else 2.7) as page:
        for panel, site in zip(page.panels, sites, strict=True):
            at_site = [curve for curve in curves if curve.key.test_site == site]
            styles = [
                {"color": colours[key.model], "linestyle": dashes[key.strategy], "linewidth": 1.3}
                for key in (curve.key for curve in at_site)
            ]
            draw(panel, list(zip(at_site, styles, strict=True)))
            panel.set(xlabel=x_label, box_aspect=0.9 if len(sites) == 1 else None)
            panel.set_title(_title(result, at_site, 92 // columns))
        for panel in page.panels[::columns]:
            panel.set_ylabel(y_label)
        trained_on = {source for curve in curves for source in _sources(result, curve.key)}
        if any(site.is_synthetic and site.name in trained_on for site in result.task.sites):
            page.figure.suptitle("Training includes synthetic sites", color=SOFT, size=9)
        models = dict.fromkeys(curve.key.model for curve in curves)
        legend = {result.models[model].label: {"color": colours[model]} for model in models}
        for strategy, dash in dashes.items():
            label = TRAINING.get(strategy, STRATEGIES[strategy].label)
            legend[label] = {"color": "k", "linestyle": dash}
        page.legend(legend, 5 if len(legend) <= 5 and max(map(len, legend)) < 30 else 3)
        return page.picture(name, caption)


def _title(result: Result, curves: list[Curve], width: int) -> str:
    labels = site_labels(result.task.sites, 200)
    site = curves[0].key.test_site
    others = {name for curve in curves for name in _sources(result, curve.key)} - {site}
    lines = [f"At {labels[site]}"]
    if len(others) == 1:
        lines.append(f"Other site: {labels.get(min(others), min(others))}")
    return "\n".join(fill(line, width) for line in lines)


def notes(result: Result, curves: list[Curve]) -> list[str]:
    """What a reader should know of the curves that are, and are not, drawn."""
    absent = set(drawn_keys(result)) - {curve.key for curve in curves}
    remarks = []
    if absent:
        sites = ", ".join(sorted({key.test_site for key in absent}))
        remarks.append(
            f"Curves are left out at {sites} where too few patients, or too few different risks, "
            "would make a step show a small group."
        )
    if curves and len(result.task.splits) > 1:
        remarks.append("The curves are of the first repeat.")
    return remarks
