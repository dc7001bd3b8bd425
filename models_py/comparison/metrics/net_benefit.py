"""True alerts less false ones weighed by the odds of the risk acted on (Vickers and Elkin 2006)."""

import numpy as np

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    measures = {}
    for risk in rows.decision_risks:
        benefit = np.where(rows.label, 1, -risk / (1 - risk))
        measures[f"net_benefit_{risk:g}"] = rows.ratio(benefit * (rows.risk >= risk))
        measures[f"net_benefit_treat_all_{risk:g}"] = rows.ratio(benefit)
    return measures
