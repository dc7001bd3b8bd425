"""Deal one hospital's real patients into a large and a small site, which then differ by nothing.

python benchmarks/dealt_sites.py WORKSPACE TASK [--features mean] [--small 1500] [--runs 8]

In a second round, a third of the small site's patients with the outcome are removed.
"""

import argparse
import logging
from collections import Counter

import numpy as np
import pandas as pd

from models_py import api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("task", help="one with a row for each patient")
    parser.add_argument("--features", default="mean", help="the aggregate to use")
    parser.add_argument("--small", type=int, default=1500)
    parser.add_argument("--runs", type=int, default=8)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = api.Store(arguments.workspace).pandas(f"features.{arguments.task}")
    features = list(rows.filter(like=f"_{arguments.features}_").dropna(axis=1, how="all"))
    rows = rows[["label", *features]].assign(patient_id=rows.index)

    losses, answers = [], Counter()
    for seed in range(arguments.runs):
        generator = np.random.default_rng(seed)
        is_small = generator.permutation(len(rows)) < arguments.small
        dealt = rows.assign(site=np.where(is_small, "small", "large"))
        options = {"models": ["logistic"], "features": features, "jobs": 1}
        alike = api.evaluate(dealt, strategies=["local", "external"], answer=False, **options)
        losses.append(alike.metrics.query("metric in ('generalisability_loss', 'site_loss')"))
        is_removed = is_small & (rows["label"] == 1) & (generator.random(len(rows)) < 1 / 3)
        shifted = api.evaluate(dealt[~is_removed], site_loss=False, **options)
        answers[shifted.answers.set_index("test_site")["answer"]["small"]] += 1

    table = pd.concat(losses).eval("excludes_0 = ci_low > 0 or ci_high < 0")
    print(table.groupby(["metric", "test_site"]).agg({"value": "mean", "excludes_0": "sum"}))
    print("The small site's answers, with fewer outcomes:", dict(answers))


if __name__ == "__main__":
    main()
