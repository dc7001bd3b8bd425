"""Box plots that show no patient's value: quantiles for whiskers, and no outliers."""

from collections.abc import Mapping
from textwrap import fill

from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Picture
from models_py.analyses.report.characteristics import Observations, Population, rounded
from models_py.analyses.report.drawing import COLOURS, canvas, site_labels
from models_py.base.privacy import SMALLEST_SHOWN

GROUPS = {"With the outcome": COLOURS[1], "Without it": COLOURS[0]}
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
MOST_PLOTS = 12
PAGE_INCHES = 11
CAPTION = (
    f"Boxes show the median and quartiles, and need {4 * SMALLEST_SHOWN} patients. Whiskers reach "
    f"the 10th and 90th percentiles, and need {10 * SMALLEST_SHOWN}."
)


def box_plots(population: Population, names: Mapping[str, str]) -> list[Picture]:
    boxes: dict[str, list[tuple[Observations, Observations]]] = {}
    for feature, title in names.items():
        if len(boxes) < MOST_PLOTS and (sample := population.sample(feature)).is_numeric:
            groups = [population.groups(sample, site)[1:] for site in population.sites]
            if any(group.allows(0.25) for pair in groups for group in pair):
                boxes[title] = groups
    labels = site_labels(population.task.sites, 30)
    sites = [labels[site] for site in population.sites]
    inches = 0.7 + len(sites) * max(0.3, 0.15 * max(label.count("\n") + 1 for label in sites))
    size, titles = 3 * max(int(PAGE_INCHES // inches), 1), list(boxes)
    pictures: list[Picture] = []
    for start in range(0, len(titles), size):
        page_titles = titles[start : start + size]
        with canvas(len(page_titles), 3, inches) as page:
            for at, (panel, title) in enumerate(zip(page.panels, page_titles, strict=True)):
                for row, pair in enumerate(boxes[title]):
                    for shift, group, colour in zip(
                        (-0.19, 0.19), pair, GROUPS.values(), strict=True
                    ):
                        _box(panel, group, row + shift, colour)
                panel.set_title(fill(title, 32))
                panel.set_ylim(len(sites) - 0.5, -0.5)
                named = [] if at % 3 else sites
                panel.set_yticks(range(len(named)), named)
                panel.locator_params("x", nbins=4)
            page.legend({name: {"color": ink, "linewidth": 6} for name, ink in GROUPS.items()})
            pictures.append(page.picture(f"box_plots_{len(pictures) + 1}", CAPTION))
    return pictures


def _box(panel: Axes, group: Observations, y: float, colour: str) -> None:
    if not group.allows(0.25):
        return
    low, first, median, third, high = map(float, rounded(group.quantiles(SHARES)))
    if group.allows(0.1):
        panel.plot([low, high], [y, y], color=colour, linewidth=1)
    panel.fill_between([first, third], y - 0.15, y + 0.15, color=colour, linewidth=0)
    panel.plot([median, median], [y - 0.15, y + 0.15], color="k", linewidth=1.2)
