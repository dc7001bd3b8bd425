"""Tests of whether independent groups differ. A p-value is NaN where the test is undefined."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats


def _can_differ(groups: Sequence[np.ndarray]) -> bool:
    return len(groups) > 1 and all(map(len, groups)) and len(pd.unique(np.concatenate(groups))) > 1


def mann_whitney(first: np.ndarray, second: np.ndarray) -> float:
    return stats.mannwhitneyu(first, second).pvalue if _can_differ([first, second]) else np.nan


def chi_squared(*groups: np.ndarray) -> float:
    """Pearson's, with Yates's correction for two groups of two categories."""
    if not _can_differ(groups):
        return np.nan
    counts = pd.DataFrame([pd.Series(group).value_counts() for group in groups]).fillna(0)
    return stats.chi2_contingency(counts).pvalue


def anova(*groups: np.ndarray) -> float:
    varies_within = any(len(np.unique(group)) > 1 for group in groups)
    return stats.f_oneway(*groups).pvalue if _can_differ(groups) and varies_within else np.nan


def kruskal_wallis(*groups: np.ndarray) -> float:
    return stats.kruskal(*groups).pvalue if _can_differ(groups) else np.nan


def dunn(groups: Mapping[str, np.ndarray]) -> dict[tuple[str, str], float]:
    """Each pair of three groups or more, adjusted by Holm's method."""
    if len(groups) < 3 or not _can_differ(list(groups.values())):
        return {}
    from scikit_posthocs import posthoc_dunn  # slow to load

    names, sizes = list(groups), [len(group) for group in groups.values()]
    rows = pd.DataFrame(
        {
            "value": np.concatenate(list(groups.values())),
            "group": np.repeat(range(len(names)), sizes),
        }
    )
    p_values = posthoc_dunn(rows, "value", "group", p_adjust="holm").to_numpy()
    pairs = combinations(range(len(names)), 2)
    return {(names[first], names[second]): p_values[first, second] for first, second in pairs}
