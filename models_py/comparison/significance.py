"""Paired and rank tests of models and of strategies, across splits and across sites."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from models_py.comparison.contrasts import COMPARATIVE_LOSS, MODEL_LOSS, SOURCE_LOSS
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.scoring import Scored
from models_py.comparison.statistics.paired import FEWEST_BLOCKS, PairedTest, paired_tests

SPLIT_COLUMNS = [*RESULT_KEY, "metric", "repeat", "split", "value"]
SCOPE_COLUMNS = ["across", "compares", *RESULT_KEY, "metric"]
TESTED_METRICS = ["auroc", MODEL_LOSS, SOURCE_LOSS, COMPARATIVE_LOSS]


def split_table(scored: Mapping[Key, Scored]) -> pd.DataFrame:
    records = [
        (*key, metric, repeat, split, value)
        for key, figures in scored.items()
        for metric, values in figures.by_split.items()
        for (repeat, split), value in np.ndenumerate(values)
    ]
    return pd.DataFrame(records, columns=SPLIT_COLUMNS)


def significance(metrics: pd.DataFrame, splits: pd.DataFrame, sites: set[str]) -> pd.DataFrame:
    records: list[dict] = []
    # One round of folds is too few measurements, and for an external model not even several fits.
    if splits["repeat"].nunique() > 1:
        blocks = ["repeat", "split"]
        records += _tests(
            splits, "splits", blocks, "model", ["strategy", "train_sites", "test_site"]
        )
        records += _tests(splits, "splits", blocks, "strategy", ["model", "test_site"])
    if len(sites) >= FEWEST_BLOCKS:
        at_sites = metrics[metrics["test_site"].isin(sites)]
        records += _tests(at_sites, "sites", ["test_site"], "model", ["strategy"])
        records += _tests(at_sites, "sites", ["test_site"], "strategy", ["model"])
    return pd.DataFrame(records, columns=[*SCOPE_COLUMNS, *PairedTest._fields])


def _tests(
    table: pd.DataFrame, across: str, blocks: list[str], compares: str, fixed: list[str]
) -> Iterator[dict]:
    """Where a strategy has several sources for one block, their mean stands for it."""
    table = table[table["metric"].isin(TESTED_METRICS if compares == "model" else ["auroc"])]
    for names, group in table.groupby(["metric", *fixed]):
        scope = dict(zip(["metric", *fixed], names, strict=True))
        values = group.pivot_table("value", blocks, compares)
        for outcome in paired_tests(values, lower_is_better=scope["metric"] != "auroc"):
            yield {"across": across, "compares": compares, **scope, **outcome._asdict()}
