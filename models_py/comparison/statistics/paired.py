"""Methods (columns) that were measured on the same blocks (rows)."""

import numpy as np
import pandas as pd
from scipy import stats

FEWEST_BLOCKS = 5
FEWEST_TO_RANK = 3


def mean_ranks(values: pd.DataFrame, lower_is_better: bool = False) -> pd.Series:
    """1 is best. Empty with too few methods or blocks, or where all are always equal."""
    blocks, methods = values.shape
    has_order = (values.nunique(axis="columns") > 1).any()
    if blocks < FEWEST_BLOCKS or methods < FEWEST_TO_RANK or not has_order:
        return pd.Series(dtype=float)
    return values.rank(axis="columns", ascending=lower_is_better).mean()


def paired_t(differences: np.ndarray, trains_on_others: bool) -> tuple[float, float]:
    """The statistic and its two-sided p-value.

    Where each block's models learnt from the other blocks, every pair of blocks enters the mean
    twice, once in each role. That makes their differences agree more than independent ones would.
    The variance then takes a second term, as in Nadeau and Bengio's test. With k - 2 for their
    k - 1, it is right even when all the noise comes from such pairs.
    """
    blocks = len(differences)
    share = 1 / blocks + (1 / (blocks - 2) if trains_on_others else 0)
    statistic = differences.mean() / np.sqrt(share * differences.var(ddof=1))
    return statistic, 2 * stats.t.sf(abs(statistic), blocks - 1)


def holm(p_values: pd.Series) -> pd.Series:
    """Adjusted for their number, gaps aside. statsmodels' own runs a slow garbage collection."""
    rising = p_values.dropna().sort_values()
    adjusted = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)
