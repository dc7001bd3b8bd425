"""Do 95% intervals hold the true figure of the models that were fitted? And is AUROC biased?"""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as statsmodels
from scipy.optimize import brentq
from scipy.special import expit, logit

from simulations import Cell, evaluate, truth
from simulations.worlds import BENT, HOURLY, World

LOCAL, EXTERNAL = "simulations.truth:KEPT_LOCAL", "simulations.truth:KEPT_EXTERNAL"
DECISION_RISK = 0.1
SLOPE_BANDS = 200


def true_figures(world: World, models: list) -> pd.Series:
    """The mean over the models. As in the metric, they share a slope, each with its intercept."""
    true_risk, figures, bands = world.population["true_risk"].to_numpy(), [], []
    benefit = true_risk - (1 - true_risk) * DECISION_RISK / (1 - DECISION_RISK)
    for model in models:
        risk = truth.risks_in(world, model)
        order = np.argsort(-risk)
        ranked, odds = true_risk[order], logit(risk[order].clip(1e-6, 1 - 1e-6))
        precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
        # Equal bands of risk give the same line as the rows, far sooner.
        bands.append([values.reshape(SLOPE_BANDS, -1).mean(axis=1) for values in (ranked, odds)])
        figures.append(
            dict.fromkeys(["auroc", "auroc_delong"], truth.true_auroc(world, risk))
            | {
                "auprc": precision @ ranked / ranked.sum(),
                "brier": np.mean(true_risk * (1 - risk) ** 2 + (1 - true_risk) * risk**2),
                "observed_expected": true_risk.sum() / risk.sum(),
                f"net_benefit_{DECISION_RISK}": np.mean(benefit * (risk >= DECISION_RISK)),
            }
        )
    rates, odds = np.concatenate(bands, axis=1)
    design = np.column_stack([odds, np.eye(len(models)).repeat(SLOPE_BANDS, axis=0)])
    line = statsmodels.GLM(rates, design, statsmodels.families.Binomial()).fit()
    true = pd.DataFrame(figures).mean()
    true["calibration_slope"] = line.params[0]
    true["calibration_intercept"] = brentq(lambda at: np.mean(expit(odds + at) - rates), -5, 5)
    return true


def covered(metrics: pd.DataFrame, true: pd.Series) -> dict[str, float]:
    """NaN for an interval that is not given."""
    given = metrics.set_index("metric").reindex(true.index)
    holds = (given["ci_low"] <= true) & (true <= given["ci_high"])
    return holds.where(given["ci_low"].notna()).to_dict()


def cross_fitted(world: World, model: str, events: int, generator: np.random.Generator) -> dict:
    truth.KEPT.clear()
    site = world.site("here", world.patients_for(events), generator)
    metrics = evaluate(site, models=[model], strategies=[LOCAL]).metrics
    true = true_figures(world, [fitted for _, fitted in truth.KEPT])
    value = metrics.set_index("metric")["value"]
    biases = {
        f"bias of {name}": value[name] - true["auroc"] for name in ("auroc", "auroc_all_pairs")
    }
    return covered(metrics, true) | biases


def transferred(world: World, events: int, generator: np.random.Generator) -> dict:
    """An external model, and its difference from the local one. Both sites count."""
    truth.KEPT.clear()
    names = ("here", "there")
    sites = [world.site(name, world.patients_for(events), generator) for name in names]
    result = evaluate(*sites, strategies=["local", LOCAL, EXTERNAL], site_loss=False)
    figures = []
    for site, source in (names, names[::-1]):
        # Of a site's fits, the five without a fold come first.
        *by_fold, _ = (model for sites, model in truth.KEPT if sites == {site})
        *_, whole = (model for sites, model in truth.KEPT if sites == {source})
        true = true_figures(world, [whole])
        local = np.mean([truth.true_auroc(world, truth.risks_in(world, fit)) for fit in by_fold])
        true["generalisability_loss"] = local - true["auroc"]
        metrics = result.metrics.query("strategy == @EXTERNAL and test_site == @site")
        figures.append(covered(metrics, true))
    return pd.DataFrame(figures).astype(float).mean().to_dict()


def cells(world: World, model: str, events: tuple[int, ...], replicates: int) -> list[Cell]:
    return [
        Cell(
            f"cross-fitted {model}, {world.name}, {count} events",
            partial(cross_fitted, world, model, count),
            replicates,
        )
        for count in events
    ]


CELLS = [
    *cells(BENT, "logistic", (30, 100), 200),
    *cells(BENT, "xgboost", (30, 100), 100),
    *cells(HOURLY, "logistic", (30,), 150),
    *cells(HOURLY, "xgboost", (30,), 80),
    Cell("external, non-linear, 30 events", partial(transferred, BENT, 30), 60),
]
