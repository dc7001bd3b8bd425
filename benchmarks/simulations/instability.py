"""The instability that refits on resamples show, beside that over fresh training samples."""

from functools import partial

import numpy as np

from models_py import api
from simulations import Cell, evaluate
from simulations.worlds import BENT, World

FRESH_SAMPLES = 8
DECISION_RISK = 0.1


def spreads(world: World, events: int, model: str, generator: np.random.Generator) -> dict:
    """Fresh sites' models are all tested at one site, as is the first one's refits."""
    patients, tested = world.patients_for(events), world.site("test", 500, generator)
    sources = [world.site(f"source {n}", patients, generator) for n in range(FRESH_SAMPLES)]
    options = {"models": [model], "strategies": ["external"], "net_benefit_at": [DECISION_RISK]}
    refitted = evaluate(
        tested, sources[0], analyses=["instability"], instability_refits=20, **options
    )
    (shown,) = (
        refitted.analyses["instability_summary"].query("test_site == 'test'").to_dict("records")
    )
    options["strategies"] = ["simulations.instability:AT_TEST"]
    fresh = evaluate(tested, *sources, **options).predictions
    by_source = fresh.groupby("train_sites", observed=True)["prediction"]
    risks = np.array([risk.to_numpy() for _, risk in by_source])
    # A refit is to the fitted model as a fresh sample's model is to the mean of such models.
    centre = risks.mean(axis=0)
    moves = (risks - centre) * np.sqrt(FRESH_SAMPLES / (FRESH_SAMPLES - 1))
    crosses = (centre + moves >= DECISION_RISK) != (centre >= DECISION_RISK)
    return {
        "mean difference": shown["mean_absolute_difference"],
        "true mean difference": np.abs(moves).mean(),
        "crosses": shown[f"crosses_{DECISION_RISK}"],
        "true crosses": crosses.mean(),
    }


AT_TEST = api.StrategySpec(
    "External",
    lambda site, sites: [[other] for other in sites if site.name == "test" != other.name],
)
CELLS = [
    Cell(f"{world.name}, {events} events, {model}", partial(spreads, world, events, model), runs)
    for world, events, model, runs in [
        (BENT, 50, "logistic", 6),
        (BENT, 100, "xgboost", 3),
    ]
]
