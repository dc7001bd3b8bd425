"""Do a site's intervals hold the figures of hospitals like its own, where those differ?"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from simulations import Cell, evaluate, truth
from simulations.worlds import BENT, World

PATIENTS = 3000
# Of the hospitals' log-odds, and of the logarithm of their size.
LEVEL_SPREAD, SIZE_SPREAD = 0.4, 0.6


def with_levels(rows: pd.DataFrame, level: np.ndarray) -> np.ndarray:
    return expit(logit(rows["true_risk"].to_numpy()) + level)


@cache
def population_risk(world: World) -> np.ndarray:
    """Each fresh patient is at a hospital of their own."""
    levels = np.random.default_rng(0).normal(0, LEVEL_SPREAD, len(world.population))
    return with_levels(world.population, levels)


def many_hospitals(world: World, count: int, generator: np.random.Generator) -> dict:
    sizes = generator.lognormal(0, SIZE_SPREAD, count)
    hospital = generator.choice(count, PATIENTS, p=sizes / sizes.sum())
    rows = world.with_truth("network", PATIENTS, generator)
    risk = with_levels(rows, generator.normal(0, LEVEL_SPREAD, count)[hospital])
    network = rows.drop(columns="true_risk").assign(label=generator.random(PATIENTS) < risk)
    source = world.site("source", 1000, generator)
    figures = {}
    ways = {"hospitals": network.assign(hospital_id=hospital), "patients": network}
    for resampled, site in ways.items():
        truth.KEPT.clear()
        strategies = ["simulations.truth:KEPT_EXTERNAL"]
        site = site.astype({"label": int})
        metrics = evaluate(source, site, strategies=strategies, features=world.features).metrics
        given = metrics.query("train_sites == 'source'").set_index("metric")
        (model,) = (fitted for sites, fitted in truth.KEPT if sites == {"source"})
        for name, true in true_figures(world, truth.risks_in(world, model)).items():
            figures[f"{resampled}: {name}"] = (
                given["ci_low"][name] <= true <= given["ci_high"][name]
            )
    return figures


def true_figures(world: World, risk: np.ndarray) -> dict[str, float]:
    true_risk = population_risk(world)
    labels, weights = np.repeat([1, 0], len(risk)), np.r_[true_risk, 1 - true_risk]
    return {
        "auroc": roc_auc_score(labels, np.tile(risk, 2), sample_weight=weights),
        "observed_expected": true_risk.sum() / risk.sum(),
    }


CELLS = [
    Cell(f"{count} hospitals", partial(many_hospitals, BENT, count), 60) for count in (20, 100)
]
