"""How well each option predicts a set of rows, in shared resamples of their patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models_py.comparison.bootstrap import Bootstrap
from models_py.comparison.metrics.ranking import auroc
from models_py.comparison.metrics.scored_rows import Measure
from models_py.learning.offset_logistic import log_losses, log_odds
from models_py.learning.rows import sampling_weights

# By metric, then option: the value in the whole sample, then in each resample.
Evidence = dict[str, dict[str, np.ndarray]]


def log_loss(facts: pd.DataFrame, risk: np.ndarray) -> float:
    return float(sampling_weights(facts) @ _losses(facts["label"].to_numpy(), risk))


def weigh(facts: pd.DataFrame, risks: Mapping[str, np.ndarray], seed: int) -> Evidence:
    """`skill` is the percentage by which log loss is under that of one risk for everyone.

    AUROC cannot see a wrong level of risk, which is all that recalibration changes. Log loss sees
    both that and the ranking.
    """
    table = facts.filter(["label", "patient", "sampling_weight"])
    label, bootstrap = table["label"].to_numpy(), Bootstrap.of_patients(facts, seed)
    rate = np.average(label, weights=sampling_weights(table))
    uninformed = _losses(label, np.full(len(label), rate))
    measures: dict[tuple[str, str], Measure] = {}
    for option, risk in risks.items():
        rows = bootstrap.rows(table.assign(prediction=risk))
        measures |= {
            ("skill", option): rows.ratio(100 * (uninformed - _losses(label, risk)), uninformed),
            ("auroc", option): auroc(rows)["auroc"],
            ("observed_expected", option): rows.ratio(label, risk),
        }
    evidence: Evidence = {}
    for (metric, option), values in bootstrap.resample(measures).items():
        evidence.setdefault(metric, {})[option] = values
    return evidence


def _losses(label: np.ndarray, risk: np.ndarray) -> np.ndarray:
    return log_losses(label, log_odds(risk))
