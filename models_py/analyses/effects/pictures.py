"""Effect curves side by side, over the sites' distributions."""

from textwrap import fill
from typing import cast

import pandas as pd
from matplotlib.gridspec import SubplotSpec

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.drawing import SOFT, canvas, line_styles

LABEL_LETTERS = 30


def draw_curves(
    curves: pd.DataFrame,
    titles: dict[str, str],
    axes: dict[str, str],
    sites: dict[str, str],
    name: str,
    caption: str,
) -> Picture:
    """`curves` has `site` and `feature` beside the columns of `effect_curve`."""
    styles = line_styles(list(sites.values()))
    with canvas(len(titles), row_inches=2.9) as page:
        for place, (feature, title) in zip(page.panels, titles.items(), strict=True):
            points = curves[curves["feature"] == feature]
            # The distributions lie in a strip below, on the same axis of values.
            cell = cast(SubplotSpec, place.get_subplotspec())
            halves = cell.subgridspec(2, 1, height_ratios=(3, 1))
            place.remove()
            panel = page.figure.add_subplot(halves[0])
            strip = page.figure.add_subplot(halves[1], sharex=panel)
            for site, curve in points.groupby("site"):
                column = "level" if curve["value"].isna().all() else "value"
                value, style = curve[column].tolist(), styles[sites[str(site)]]
                if column == "level":  # levels have no order to draw a line through
                    panel.plot(value, curve["effect"], "o", color=style["color"])
                    strip.plot(value, curve["share"], "_", color=style["color"])
                    strip.tick_params(axis="x", labelrotation=30)
                    panel.margins(x=0.3)
                    continue
                panel.plot(value, curve["effect"], marker="o", markersize=2.5, lw=1.3, **style)
                strip.plot(value, curve["share"], lw=0.8, **style)
                strip.fill_between(value, curve["share"], color=style["color"], alpha=0.1, lw=0)
            panel.axhline(0, color=SOFT, lw=0.6)
            panel.set(title=title, ylabel="Risk added (log-odds)")
            panel.tick_params(labelbottom=False)
            strip.set(
                yticks=[], ylabel="Rows", ylim=(0, None), xlabel=fill(axes[feature], LABEL_LETTERS)
            )
        page.legend(styles)
        return page.picture(name, caption, _finding(curves, titles))


def _finding(curves: pd.DataFrame, titles: dict[str, str]) -> str:
    """For each input, the two sites whose curves rise least and most from end to end."""
    sentences = []
    for feature, title in titles.items():
        points = curves[curves["feature"] == feature]
        effects = points.groupby("site")["effect"]
        if points["value"].isna().all():
            way, changes = "between categories", effects.max() - effects.min()
        else:
            way, changes = "from low to high values", effects.last() - effects.first()
        if not changes.empty:
            ends = dict.fromkeys([changes.idxmin(), changes.idxmax()])
            sizes = " and ".join(f"{changes[site]:+z.1f} at {site}" for site in ends)
            sentences.append(f"{title}: {way}, the log-odds change by {sizes}.")
    return " ".join(sentences)
