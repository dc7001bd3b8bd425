"""Pointwise coverage of the calibration and decision curves, and of the model-based c.

The truth is that of the fitted models, on fresh patients. `local` is cross-fitted, and `external`
comes from a site with three times the patients and a higher outcome rate.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from simulations import Cell, evaluate
from simulations.truth import KEPT, risks_in
from simulations.worlds import BENT, HOURLY, World

STRATEGIES = {"here": "simulations.truth:KEPT_LOCAL", "there": "simulations.truth:KEPT_EXTERNAL"}
NAMES = {"here": "local", "there": "external"}
BANDWIDTH = 0.15  # of the true curve's kernel, in standard deviations of the log-odds


def true_rates(risk: np.ndarray, truth: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The mean true risk at these predicted risks, by a local line that assumes no shape."""
    odds = logit(risk.clip(1e-6, 1 - 1e-6))
    levels, level, counts = np.unique(odds.round(2), return_inverse=True, return_counts=True)
    excess = np.bincount(level, truth - risk) / counts
    rates = []
    for centre in logit(at):
        kernel = counts * np.exp(-0.5 * ((levels - centre) / (BANDWIDTH * odds.std())) ** 2)
        rates.append(expit(centre) + np.polyfit(levels - centre, excess, 1, w=np.sqrt(kernel))[1])
    return np.array(rates)


def true_benefits(risk: np.ndarray, truth: np.ndarray, thresholds: pd.Series) -> np.ndarray:
    return np.array([((truth - at) / (1 - at))[risk >= at].sum() for at in thresholds]) / len(risk)


def true_model_based_c(risks: list[np.ndarray]) -> float:
    in_order = pairs = 0.0
    for risk in risks:
        level = np.unique(risk, return_inverse=True)[1]
        events, others = np.bincount(level, risk), np.bincount(level, 1 - risk)
        in_order += events @ (np.cumsum(others) - others / 2)
        pairs += events.sum() * others.sum()
    return in_order / pairs


def covers(table: pd.DataFrame, truth: np.ndarray | float) -> pd.Series:
    is_inside = (table["ci_low"] <= truth) & (truth <= table["ci_high"])
    return is_inside[table["ci_low"].notna()]


def coverage(world: World, events: int, model: str, generator: np.random.Generator) -> dict:
    KEPT.clear()
    patients = world.patients_for(events)
    result = evaluate(
        world.site("here", patients, generator),
        world.differing(shift=0.4).site("there", 3 * patients, generator),
        models=[model],
        strategies=list(STRATEGIES.values()),
        site_loss=False,
    )
    figures = {}
    for source, strategy in STRATEGIES.items():
        fitted = [kept for sites, kept in KEPT if sites == {source}]
        # `local` is fitted first, a model for each fold, and then `external` once.
        risks = [risks_in(world, kept) for kept in (fitted[:5] if source == "here" else fitted[5:])]
        risk, truth = np.concatenate(risks), np.tile(world.population["true_risk"], len(risks))
        chosen, name = f"test_site == 'here' and strategy == {strategy!r}", NAMES[source]
        calibration = result.curves["calibration"].query(chosen)
        if len(calibration):
            is_inside = covers(calibration, true_rates(risk, truth, calibration["risk"].to_numpy()))
            figures[f"{name} calibration"] = is_inside.mean()
            figures[f"{name} calibration, lowest risk"] = is_inside.head(1).mean()
            figures[f"{name} calibration, highest risk"] = is_inside.tail(1).mean()
        decision = result.curves["decision_curve"].query(chosen)
        is_inside = covers(decision, true_benefits(risk, truth, decision["threshold"]))
        figures[f"{name} net benefit"] = is_inside.mean()
        figures[f"{name} net benefit, highest threshold"] = is_inside.tail(1).mean()
        c = result.metrics.query(f"{chosen} and metric == 'model_based_c'")
        figures[f"{name} model-based c"] = covers(c, true_model_based_c(risks)).mean()
    return figures


CELLS = [
    Cell(f"{world.name}, {events} events, {model}", partial(coverage, world, events, model), runs)
    for world, events, model, runs in [
        (BENT, 20, "logistic", 50),
        (BENT, 50, "logistic", 50),
        (HOURLY, 100, "logistic", 30),
        (BENT, 100, "xgboost", 25),
    ]
]
