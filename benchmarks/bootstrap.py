"""Time 1,000 resamples of AUROC and AUPRC on 20,000 rows beside a scikit-learn loop.

python benchmarks/bootstrap.py
"""

import time

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.metrics.ranking import auprc, auroc
from models_py.comparison.rules import RESAMPLES

ROWS = 20_000


def sorted_once(label: np.ndarray, risk: np.ndarray) -> list:
    table = pd.DataFrame({"label": label, "prediction": risk, "patient": np.arange(ROWS)})
    bootstrap = Bootstrap.of_patients(table, seed=0)
    rows = bootstrap.rows(table)
    resampled = bootstrap.resample(auroc(rows) | auprc(rows))
    return [estimate(values)[1:] for values in resampled.values()]


def loop(label: np.ndarray, risk: np.ndarray) -> list:
    generator = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        drawn = generator.integers(ROWS, size=ROWS)
        values.append(
            [f(label[drawn], risk[drawn]) for f in (roc_auc_score, average_precision_score)]
        )
    return list(np.percentile(values, [2.5, 97.5], axis=0).T)


def main() -> None:
    generator = np.random.default_rng(0)
    for event_rate in (0.05, 0.25):
        risk = generator.beta(1, 1 / event_rate - 1, ROWS)
        label = generator.random(ROWS) < risk
        seconds, intervals = [], []
        for method in (sorted_once, loop):
            start = time.process_time()
            intervals.append(method(label, risk))
            seconds.append(time.process_time() - start)
        np.testing.assert_allclose(*intervals)
        ours, theirs = seconds
        print(f"{event_rate:.0%} events: {ours:.2f} s, loop {theirs:.1f} s, {theirs / ours:.0f}x")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
