"""Tests between methods (columns) that were measured on the same blocks (rows)."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

FEWEST_BLOCKS = 5


class PairedTest(NamedTuple):
    test: str
    first: str | None
    second: str | None
    statistic: float
    p_value: float
    blocks: int


def paired_tests(values: pd.DataFrame, lower_is_better: bool = False) -> Iterator[PairedTest]:
    """t and Wilcoxon for each pair; from three methods on, Friedman with Nemenyi as well."""
    for first, second in combinations(values.columns, 2):
        differences = (values[first] - values[second]).dropna()
        if len(differences) >= FEWEST_BLOCKS and differences.std() > 1e-12:
            results = {
                "t": stats.ttest_1samp(differences, 0),
                "wilcoxon": stats.wilcoxon(differences),
            }
            for test, result in results.items():
                yield PairedTest(
                    test, first, second, result.statistic, result.pvalue, len(differences)
                )
    complete = values.dropna()
    has_order = (complete.nunique(axis="columns") > 1).any()
    if len(complete) >= FEWEST_BLOCKS and complete.shape[1] >= 3 and has_order:
        yield from _rank_tests(complete, lower_is_better)


def critical_difference(methods: int, blocks: int) -> float:
    """Mean ranks further apart than this differ at the 5% level (Demšar 2006)."""
    q = stats.studentized_range.ppf(0.95, methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * blocks)))


def _rank_tests(values: pd.DataFrame, lower_is_better: bool) -> Iterator[PairedTest]:
    # It loads seaborn, which takes longer than a small run's scoring.
    from scikit_posthocs import posthoc_nemenyi_friedman

    blocks, methods = values.shape
    friedman = stats.friedmanchisquare(*values.to_numpy().T)
    yield PairedTest("friedman", None, None, friedman.statistic, friedman.pvalue, blocks)
    distance = critical_difference(methods, blocks)
    yield PairedTest("critical_difference", None, None, distance, np.nan, blocks)
    names = list(values.columns)
    ranks = values.rank(axis="columns", ascending=lower_is_better).mean().to_numpy()
    for name, rank in zip(names, ranks, strict=True):
        yield PairedTest("mean_rank", name, None, rank, np.nan, blocks)
    p_values = posthoc_nemenyi_friedman(values.to_numpy()).to_numpy()
    for one, other in combinations(range(methods), 2):
        gap = ranks[one] - ranks[other]
        yield PairedTest("nemenyi", names[one], names[other], gap, p_values[one, other], blocks)
