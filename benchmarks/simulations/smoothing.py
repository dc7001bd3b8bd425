"""How far the report's smooth curves lie from the truth, beside the exact ones of the same rows.

Each figure is a mean absolute error along the curve. The model is a fixed, imperfect one.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score, roc_curve

from models_py.analyses.report.net_benefit import net_benefits
from models_py.analyses.report.smooth_curves import smooth_net_benefit, smooth_roc
from models_py.analyses.report.steps import steps
from models_py.comparison.bootstrap import Bootstrap
from simulations import Cell
from simulations.curves import true_benefits
from simulations.worlds import BENT, World

FALSE_ALERTS = np.linspace(0.02, 0.98, 49)


def with_predictions(rows: pd.DataFrame, generator: np.random.Generator) -> pd.DataFrame:
    """Too high, and with noise that has heavy tails."""
    noise = 0.6 * generator.standard_t(3, len(rows))
    return rows.assign(prediction=expit(0.4 + logit(rows["true_risk"]) + noise))


def sensitivity(rows: pd.DataFrame) -> np.ndarray:
    return np.interp(FALSE_ALERTS, *roc_curve(rows["label"], rows["prediction"])[:2])


def errors(world: World, events: int, generator: np.random.Generator) -> dict:
    everyone = with_predictions(world.population, generator)
    rows = world.with_truth("here", world.patients_for(events), generator)
    rows = with_predictions(rows, generator)
    if not (bands := steps(rows, fewest=1)):
        return {}
    bootstrap = Bootstrap.of_patients(rows, seed=0)
    scored = bootstrap.rows(rows)
    smooth = smooth_net_benefit(scored, net_benefits(scored, bootstrap, bands.edges[::-1]), 0)
    exact = net_benefits(scored, bootstrap, smooth["threshold"].to_numpy())
    risk, truth = (everyone[name].to_numpy() for name in ("prediction", "true_risk"))
    benefit = true_benefits(risk, truth, smooth["threshold"])
    roc = smooth_roc(bands, roc_auc_score(rows["label"], rows["prediction"]))
    gaps = {
        "ROC, smooth": np.interp(FALSE_ALERTS, *roc) - sensitivity(everyone),
        "ROC, exact": sensitivity(rows) - sensitivity(everyone),
        "net benefit, smooth": smooth["net_benefit"] - benefit,
        "net benefit, exact": exact["net_benefit"] - benefit,
    }
    return {name: np.abs(gap).mean() for name, gap in gaps.items()}


CELLS = [
    Cell(f"{BENT.name}, {events} events", partial(errors, BENT, events), 60)
    for events in (15, 50, 500)
]
