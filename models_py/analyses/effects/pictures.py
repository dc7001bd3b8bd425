"""Effect curves side by side, over the sites' distributions."""

from textwrap import fill

import pandas as pd

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.drawing import SOFT, canvas, line_styles

STRIP_SHARE = 0.18  # of a panel's height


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
        for panel, (feature, title) in zip(page.panels, titles.items(), strict=True):
            points = curves[curves["feature"] == feature]
            strip = panel.twinx()  # the distributions lie along the bottom
            for site, curve in points.groupby("site"):
                style = styles[sites[str(site)]]
                if curve["value"].isna().all():  # levels have no order to draw a line through
                    panel.plot(curve["level"].tolist(), curve["effect"], "o", color=style["color"])
                    strip.plot(curve["level"].tolist(), curve["share"], "_", color=style["color"])
                    panel.tick_params(axis="x", labelrotation=30)
                    panel.margins(x=0.3)
                    continue
                value, share = curve["value"], curve["share"]
                panel.plot(value, curve["effect"], marker="o", markersize=2.5, lw=1.3, **style)
                strip.plot(value, share, lw=0.6, **style)
                strip.fill_between(value, share, color=style["color"], alpha=0.1, lw=0)
            panel.axhline(0, color=SOFT, lw=0.6)
            low, high = panel.get_ylim()
            panel.set_yticks([tick for tick in panel.get_yticks() if low <= tick <= high])
            panel.set(
                title=title,
                xlabel=fill(axes[feature], page.letters),
                ylabel="Risk added (log-odds)",
                ylim=(high - (high - low) / (1 - STRIP_SHARE), high),
            )
            strip.set_ylim(0, strip.get_ylim()[1] / STRIP_SHARE)
            strip.set_axis_off()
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
            ends = {changes.idxmin(): changes.min(), changes.idxmax(): changes.max()}
            sizes = " and ".join(f"{change:+z.1f} at {site}" for site, change in ends.items())
            sentences.append(f"{title}: {way}, the log-odds change by {sizes}.")
    return " ".join(sentences)
