"""`pooled` at a site of 2,000 stays beside 10,000 others, with and without site intercepts.

The figures are true ones: those of the first fold's model, on the site's fresh patients.
"""

from functools import partial

import numpy as np

from models_py import api
from simulations import Cell, evaluate
from simulations.truth import risks_in, true_skill
from simulations.worlds import BENT, HOURLY, World

LOCAL_STAYS, OTHER_STAYS = 2000, 10_000
KEPT = []  # the models that the strategy below has been handed


def _keep(model, recipe, local_rows):
    KEPT.append(model)
    return model


# `pooled` at one site. A strategy's `adapt` gets the model at the test site's level.
KEPT_POOLED = api.StrategySpec(
    "Pooled", lambda site, sites: [list(sites)] if site.name == "here" else [], adapt=_keep
)


def pooled(world: World, shift: float, model: str, generator: np.random.Generator) -> dict:
    here = world.differing(shift=-shift)
    sites = here.site("here", LOCAL_STAYS, generator), world.site("other", OTHER_STAYS, generator)
    figures = {}
    for name, site_intercepts in (("without", False), ("with", True)):
        evaluate(
            *sites,
            models=[model],
            strategies=["simulations.pooling:KEPT_POOLED"],
            holdout=True,
            site_intercepts=site_intercepts,
        )
        risk = risks_in(here, KEPT.pop())
        figures[f"observed/expected {name}"] = here.population["true_risk"].mean() / risk.mean()
        figures[f"skill {name}"] = true_skill(here, risk)
    return figures


CELLS = [
    Cell(f"{world.name}, {model}, shift {shift}", partial(pooled, world, shift, model), replicates)
    for world, model, shift, replicates in [
        (BENT, "logistic", 0, 40),
        (BENT, "logistic", 0.8, 40),
        (BENT, "xgboost", 0, 25),
        (BENT, "xgboost", 0.8, 25),
        (HOURLY, "logistic", 0.8, 20),
        (HOURLY, "xgboost", 0.8, 10),
    ]
]
