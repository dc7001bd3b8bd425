"""Whether pooled values and the range for a further site cover the truth.

Sites differ in the level of risk and in the strength of the effects. The truth is that of the
fitted model at many fresh sites: the pooled value should cover the median one's.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import norm, qmc

from models_py import api
from simulations import Cell, evaluate, truth
from simulations.worlds import BENT, HOURLY, World

RISK = 0.1
METRICS = ["auroc", "observed_expected", "calibration_slope", f"net_benefit_{RISK}"]
SOURCE = "source"
BINS = 100  # of the model's risk, in which the truth is added up
TRUE_ROWS = 20_000
# A site's two deviations, as standard normal values that are evenly spread.
FRESH_SITES = norm.ppf(qmc.Sobol(2, rng=np.random.default_rng(0)).random(64))
ONE_SOURCE = api.StrategySpec(
    "From one site",
    lambda site, sites: [[other] for other in sites if other.name == SOURCE and other != site],
    learn=truth.KEPT_EXTERNAL.learn,
)
ALL_OTHERS = api.StrategySpec(
    "From all others",
    lambda site, sites: [[other for other in sites if other != site]],
    learn=truth.KEPT_EXTERNAL.learn,
)


def at_site(world: World, risk: np.ndarray, deviations: np.ndarray, spread: float) -> np.ndarray:
    level, strength = spread * deviations[0], np.exp(spread / 2 * deviations[1])
    centre = logit(world.rate)
    return expit(centre + level + strength * (logit(risk) - centre))


def site(
    world: World, name: str, patients: int, spread: float, generator: np.random.Generator
) -> pd.DataFrame:
    rows = world.with_truth(name, patients, generator)
    risk = at_site(world, rows.pop("true_risk").to_numpy(), generator.normal(size=2), spread)
    return rows.assign(label=(generator.random(patients).repeat(world.hours) < risk).astype(int))


def true_metrics(world: World, predicted: np.ndarray, spread: float) -> pd.DataFrame:
    """A row for each of FRESH_SITES."""
    order = np.argsort(predicted[:TRUE_ROWS])
    risk, usual = predicted[order], world.population["true_risk"].to_numpy()[order]
    odds = logit(risk.clip(1e-6, 1 - 1e-6)).reshape(BINS, -1).mean(axis=1)
    design, records = np.column_stack([np.ones(BINS), odds]), []
    for deviations in FRESH_SITES:
        true = at_site(world, usual, deviations, spread)
        events = true.reshape(BINS, -1).mean(axis=1)
        others, coefficients = 1 - events, np.zeros(2)
        for _ in range(7):  # Newton's steps to the calibration line
            fitted = expit(design @ coefficients)
            information = design.T * (fitted * (1 - fitted)) @ design
            coefficients += np.linalg.solve(information, (events - fitted) @ design)
        records.append(
            [
                events @ (np.cumsum(others) - others / 2) / events.sum() / others.sum(),
                true.mean() / risk.mean(),
                coefficients[1],
                np.mean((risk >= RISK) * (true - (1 - true) * RISK / (1 - RISK))),
            ]
        )
    return pd.DataFrame(records, columns=METRICS)


def coverage(
    generator: np.random.Generator,
    world: World,
    sites: int,
    spread: float,
    strategy: str,
    model: str,
) -> dict[str, float]:
    names = [f"s{number}" for number in range(sites)] + [SOURCE] * (strategy == "ONE_SOURCE")
    # From 25 to 100 events at the usual rate, and more at a source.
    events = [300 if name == SOURCE else 25 * 4 ** generator.random() for name in names]
    frames = [
        site(world, name, round(count * world.patients_for(1000) / 1000), spread, generator)
        for name, count in zip(names, events, strict=True)
    ]
    truth.KEPT.clear()
    result = evaluate(*frames, models=[model], strategies=[f"simulations.further_site:{strategy}"])
    true = true_metrics(world, truth.risks_in(world, truth.KEPT[0][1]), spread)
    pooled = result.summary.query("average == 'random_effects'").set_index("metric")
    figures = {}
    for metric, line in pooled.filter(METRICS, axis="index").iterrows():
        figures[f"{metric} pooled"] = line["ci_low"] <= true[metric].median() <= line["ci_high"]
        if not np.isnan(line["next_low"]):
            further = true[metric].between(line["next_low"], line["next_high"])
            figures[f"{metric} further"] = further.mean()
    return figures


def cell(world: World, sites: int, spread: float, strategy: str, model: str, runs: int) -> Cell:
    name = f"{world.name}, {sites} sites, spread {spread}, {strategy.lower()}, {model}"
    run = partial(coverage, world=world, sites=sites, spread=spread, strategy=strategy, model=model)
    return Cell(name, run, runs)


CELLS = [
    cell(BENT, 5, 0.4, "ONE_SOURCE", "logistic", 60),
    cell(BENT, 15, 0.15, "ONE_SOURCE", "xgboost", 30),
    cell(HOURLY, 8, 0.4, "ALL_OTHERS", "logistic", 20),
]
