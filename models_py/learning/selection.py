"""Ways to choose features. Each returns their names."""

import numpy as np
import pandas as pd
from scipy.stats import sem
from sklearn.base import BaseEstimator
from xgboost import XGBClassifier

from models_py.learning.encoding import sample_rows
from models_py.learning.offset_logistic import log_losses, log_odds
from models_py.learning.rows import Rows

SAMPLES = 5
SAMPLE_ROWS = 1000
FEWEST_SAMPLE_EVENTS = 100  # 1,000 rows of a rare outcome might hold none
CORRELATION_ROWS = 20_000
FEWEST_TO_CORRELATE = 30
DROPPED_A_ROUND = 0.2  # one at a time would take hundreds of fits


def uncorrelated(features: pd.DataFrame, limit: float, seed: int) -> list[str]:
    """Of numbers whose Pearson correlation exceeds the limit, the one most often measured."""
    numbers = sample_rows(features, CORRELATION_ROWS, seed).select_dtypes("number")
    is_close = numbers.corr(min_periods=FEWEST_TO_CORRELATE).abs().to_numpy() > limit
    kept: list[int] = []
    for column in np.argsort(-numbers.count().to_numpy(), kind="stable"):
        if not is_close[column, kept].any():
            kept.append(column)
    return list(features.columns.drop(numbers.columns.delete(kept)))


def top_by_samples(rows: Rows, count: int, seed: int) -> list[str]:
    """The features that XGBoost gains most from, over several small samples."""
    names = rows.features.columns
    generator = np.random.default_rng(seed)
    events, others = np.flatnonzero(rows.label == 1), np.flatnonzero(rows.label == 0)
    sample_events = max(round(SAMPLE_ROWS * rows.label.mean()), FEWEST_SAMPLE_EVENTS)
    sample_events = min(sample_events, len(events), SAMPLE_ROWS - FEWEST_SAMPLE_EVENTS)
    gain = np.zeros(len(names))
    for _ in range(SAMPLES):
        drawn = [
            generator.permutation(group)[:size]
            for group, size in ((events, sample_events), (others, SAMPLE_ROWS - sample_events))
        ]
        sample = rows[np.concatenate(drawn)]
        trees = XGBClassifier(
            n_estimators=50,
            max_depth=3,
            learning_rate=0.1,
            colsample_bytree=0.5,
            max_bin=64,
            enable_categorical=True,
            importance_type="total_gain",
            random_state=generator.integers(2**31),
            n_jobs=1,
        )
        # Numbered, because XGBoost refuses some characters in names.
        numbered = sample.features.set_axis(range(len(names)), axis="columns")
        gain += trees.fit(numbered, sample.label).feature_importances_
    return list(names[np.argsort(-gain, kind="stable")[:count]])


def backward(estimator: BaseEstimator, rows: Rows, seed: int) -> list[str]:
    """Drop the features that validation rows miss least, refit, and so on down to one.

    The smallest set within a standard error of the best is kept.
    """
    learning, validation = next(rows.validations(seed))
    names = list(learning.features.columns[learning.features.notna().any()])
    shuffled = np.random.default_rng(seed).permutation(len(validation.label))

    def losses_of(model: BaseEstimator, features: pd.DataFrame) -> np.ndarray:
        return log_losses(validation.label, log_odds(model.predict_proba(features)[:, 1]))

    tried = []
    while names:
        model = learning.with_only(names).fit(estimator)
        features = validation.features[names]
        tried.append((names, losses_of(model, features)))
        without = {}
        for name in names:
            scrambled = features.copy(deep=False)
            scrambled[name] = features[name].array[shuffled]
            without[name] = losses_of(model, scrambled).mean()
        count = max(int(DROPPED_A_ROUND * len(names)), 1)
        dropped = sorted(names, key=without.__getitem__)[:count]
        names = [name for name in names if name not in dropped]
    best = min((losses for _, losses in tried), key=np.mean)
    return [kept for kept, losses in tried if np.mean(losses - best) <= sem(losses - best)][-1]
