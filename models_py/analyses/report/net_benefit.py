"""Net benefit at many thresholds at once, with pointwise intervals."""

import numpy as np
import pandas as pd
from scipy import sparse

from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.intervals import widened, widening
from models_py.comparison.metrics.alerts import last_risk_with_interval, worth_of_false_alert
from models_py.comparison.metrics.scored_rows import ScoredRows


def net_benefits(rows: ScoredRows, bootstrap: Bootstrap, thresholds: np.ndarray) -> pd.DataFrame:
    """`thresholds` rise. Rows between two of them act alike, so each is tallied once."""
    reached = np.searchsorted(thresholds, rows.risk, side="right")

    def alerts(chosen: np.ndarray) -> np.ndarray:
        """By resample (row): all of the chosen rows, and then those that reach each threshold."""
        cells = (rows.patient[chosen], reached[chosen])
        shape = (rows.patients, len(thresholds) + 1)
        tallies = bootstrap.totals(sparse.csr_array((rows.weight[chosen], cells), shape=shape))
        return np.cumsum(tallies[:, ::-1], axis=1)[:, ::-1]

    true, false = alerts(rows.label), alerts(~rows.label)
    everyone, worth = true[:, :1] + false[:, :1], worth_of_false_alert(thresholds)
    resampled = (true[:, 1:] + worth * false[:, 1:]) / everyone
    factor = widening("net_benefit", rows.table)
    estimates = [estimate(widened(column, factor)) for column in resampled.T]
    value, low, high = np.reshape(estimates, (-1, 3)).T
    has_interval = thresholds <= last_risk_with_interval(rows)
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "net_benefit": value,
            "treat_all": (true[0, 0] + worth * false[0, 0]) / everyone[0],
            "ci_low": np.where(has_interval, low, np.nan),
            "ci_high": np.where(has_interval, high, np.nan),
            "true_alerts": true[0, 1:] / everyone[0],
            "false_alerts": false[0, 1:] / everyone[0],
        }
    )
