"""Is a loss put down to the site where none differs, and found where an effect is reversed?"""

from functools import cache, partial

import numpy as np
import pandas as pd

from simulations import Cell, evaluate, truth
from simulations.worlds import BENT, HOURLY, World

SITES_FOR_TRUTH = 20


@cache
def true_site_loss(here: World, there: World, model: str, patients: int) -> float:
    """Between the average models of so many patients from each, on those of `here`."""
    if here == there:
        return 0.0
    generator, means = np.random.default_rng(0), []
    for world in (here, there):
        truth.KEPT.clear()
        for _ in range(SITES_FOR_TRUTH):
            site = world.site("any", patients, generator)
            evaluate(site, models=[model], strategies=["simulations.truth:KEPT_LOCAL"])
        risks = (truth.risks_in(here, fitted) for _, fitted in truth.KEPT)
        means.append(np.mean([truth.true_auroc(here, risk) for risk in risks]))
    return means[0] - means[1]


def two_sites(
    large: World, small: World, model: str, events: tuple[int, int], generator: np.random.Generator
) -> dict:
    worlds = {"large": large, "small": small}
    sizes = dict(zip(worlds, map(large.patients_for, events), strict=True))
    sites = [world.site(name, sizes[name], generator) for name, world in worlds.items()]
    metrics = evaluate(*sites, models=[model], strategies=["local", "external"]).metrics
    figures = {}
    for site, source in (("large", "small"), ("small", "large")):
        losses = metrics.query("strategy == 'external' and test_site == @site").set_index("metric")
        total, loss = losses.loc["generalisability_loss"], losses.loc["site_loss"]
        true = true_site_loss(worlds[site], worlds[source], model, sizes["small"])
        figures |= {
            f"at {site}: total excludes 0": _excludes(total, 0),
            f"at {site}: site_loss excludes 0": _excludes(loss, 0),
            f"at {site}: covers": not _excludes(loss, true),
            f"at {site}: bias": loss["value"] - true,
        }
    return figures


def _excludes(figure: pd.Series, value: float) -> bool:
    return not figure["ci_low"] <= value <= figure["ci_high"]


def cell(world: World, model: str, events: tuple[int, int], runs: int, reverses: bool) -> Cell:
    kind = "reversed" if reverses else "alike"
    name = f"{world.name}, {kind}, {model}, {events[0]} and {events[1]} events"
    run = partial(two_sites, world, world.differing(reverses=reverses), model, events)
    return Cell(name, run, runs)


CELLS = [
    cell(BENT, "logistic", (300, 60), 100, reverses=False),
    cell(BENT, "xgboost", (200, 50), 30, reverses=False),
    cell(HOURLY, "logistic", (200, 50), 50, reverses=False),
    cell(BENT, "logistic", (300, 60), 40, reverses=True),
]
