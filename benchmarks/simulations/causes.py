"""How often "why it loses" names a cause that is not there, the right one, and the right site.

One hospital, `odd`, has the planted difference. The others are alike.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from simulations import Cell, evaluate
from simulations.worlds import BENT, World

ODD, INPUT = "odd", "x0"
Site = Callable[[World, str, int, np.random.Generator], pd.DataFrame]


@dataclass(frozen=True)
class Planted:
    site: Site
    kind: str | None = None  # the right cause; None if nothing should be named
    concept: str = ""


def _differing(**differences: float) -> Site:
    return lambda world, *drawn: world.differing(**differences).site(*drawn)


def _recorded(change: Callable[[pd.Series, np.random.Generator], pd.Series]) -> Site:
    def site(world: World, name: str, stays: int, generator: np.random.Generator) -> pd.DataFrame:
        rows = world.site(name, stays, generator)
        return rows.assign(**{INPUT: change(rows[INPUT], generator)})

    return site


def _sicker(world: World, name: str, stays: int, generator: np.random.Generator) -> pd.DataFrame:
    """Admitted for a high value of the strongest input, which means what it does elsewhere."""
    rows = world.site(name, 4 * stays, generator)
    return rows.loc[(rows[INPUT] + generator.standard_normal(len(rows))).nlargest(stays).index]


PLANTED = {
    "nothing": Planted(_differing()),
    "sicker patients": Planted(_sicker),
    "reversed": Planted(_differing(reverses=True), "effect", INPUT),
    "offset": Planted(_recorded(lambda values, _: values + 1.5), "values", INPUT),
    "unit": Planted(_recorded(lambda values, _: 10 * (values + 5)), "scale", INPUT),
    "missing": Planted(
        _recorded(lambda values, generator: values.mask(generator.random(len(values)) < 0.9)),
        "missing",
        INPUT,
    ),
    "outcome rate": Planted(_differing(shift=0.7), "rate"),
    "case mix": Planted(_differing(case_mix=0.55), "case_mix"),
}


def trial(
    world: World,
    planted: Planted,
    stays: tuple[int, ...],
    model: str,
    generator: np.random.Generator,
) -> dict[str, float]:
    odd, *others = stays
    sites = [world.site(f"site{at}", size, generator) for at, size in enumerate(others)]
    run = evaluate(
        planted.site(world, ODD, odd, generator), *sites, models=[model], answer=True, folds=3
    )
    found = run.analyses.get("causes_found", pd.DataFrame(columns=["kind", "concept", "odd_site"]))
    is_right = (found["kind"] == planted.kind) & (found["concept"] == planted.concept)
    figures = {"loss": "causes_hospitals" in run.analyses, "wrong cause": (~is_right).any()}
    if planted.kind:
        figures["right cause"] = is_right.any()
    if len(stays) > 2 and planted.kind not in (None, "case_mix"):
        named = found.loc[is_right, "odd_site"]
        figures["right site"] = (named == ODD).any()
        figures["wrong site"] = (named.notna() & (named != ODD)).any()
    return figures


SETTINGS = {
    "3 sites": (BENT, (1500, 2000, 1000), "logistic", 20),
    "2 sites": (BENT, (2000, 3000), "xgboost", 5),
}
CELLS = [
    Cell(
        f"{name}, {setting}",
        partial(trial, world, planted, stays, model),
        replicates * (1 if planted.kind else 2),
    )
    for setting, (world, stays, model, replicates) in SETTINGS.items()
    for name, planted in PLANTED.items()
]
