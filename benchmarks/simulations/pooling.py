"""`pooled` at a site of 2,000 stays beside 10,000 others, with and without site intercepts.

The figures are true ones: those of a hold-out's model, on the site's fresh patients.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from models_py import api
from simulations import Cell, evaluate
from simulations.truth import true_skill
from simulations.worlds import BENT, HOURLY, World

LOCAL_STAYS, OTHER_STAYS = 2000, 10_000
KEPT: list[Any] = []  # the models that the strategy below has been handed


def _keep(model: Any, recipe: Any, local_rows: Any) -> Any:
    KEPT.append(model)
    return model


# `pooled` at one site. A strategy's `adapt` gets the model at the test site's level.
KEPT_POOLED = api.StrategySpec(
    "Pooled", lambda site, sites: [list(sites)] if site.name == "here" else [], adapt=_keep
)


def pooled(
    world: World, model: str, shift: float, apart: float, generator: np.random.Generator
) -> dict[str, float]:
    """The site's log-odds are lower by `shift`, and an input with no effect is higher by `apart`.

    That input then stands in for the site, unless the site is itself an input of the fit.
    """
    here = world.differing(shift=-shift)

    def as_charted_here(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(x12=rows["x12"] + apart, is_here=1)

    local = as_charted_here(here.site("here", LOCAL_STAYS, generator))
    other = world.site("other", OTHER_STAYS, generator).assign(is_here=0)
    fresh = as_charted_here(here.population)
    ways = {"without": (False, world.features), "with": (True, world.features)}
    if apart:
        ways["with the site as an input too"] = (True, [*world.features, "is_here"])
    figures = {}
    for way, (site_intercepts, features) in ways.items():
        evaluate(
            local,
            other,
            models=[model],
            strategies=["simulations.pooling:KEPT_POOLED"],
            features=features,
            holdout=True,
            site_intercepts=site_intercepts,
        )
        risk = KEPT.pop().risk(fresh[features].astype("float32"))
        figures[f"observed/expected {way}"] = fresh["true_risk"].mean() / risk.mean()
        figures[f"skill {way}"] = true_skill(here, risk)
    return figures


CELLS = [
    Cell(
        f"{world.name}, {model}, shift {shift}" + (", other case mix" if apart else ""),
        partial(pooled, world, model, shift, apart),
        replicates,
    )
    for world, model, shift, apart, replicates in [
        (BENT, "logistic", 0.8, 0, 10),
        (BENT, "logistic", 0.8, 2, 8),
        (BENT, "xgboost", 0.8, 2, 5),
        (HOURLY, "logistic", 0.8, 0, 5),
    ]
]
