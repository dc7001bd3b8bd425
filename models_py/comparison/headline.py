"""The AUROC that stands for a result: the plain one, unless the split into folds distorts it."""

from collections.abc import Container, Mapping

import pandas as pd

from models_py.comparison.plan import Plan
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.scoring import RANKING, Scored

HEADLINE = "auroc_headline"
# A gap this large between AUROC and AUROC within folds could change a reader's conclusion.
NOTABLE_FOLD_EFFECT = 0.05


def is_notable(plain: float, within: float) -> bool:
    return bool(abs(plain - within) >= NOTABLE_FOLD_EFFECT)


def fold_effects(scored: Mapping[Key, Scored], plan: Plan) -> set[Key]:
    """The results whose headline is the AUROC within folds."""
    return {
        key
        for key, figures in scored.items()
        if plan.comparison_of(key).by_fold
        and is_notable(figures.resampled["auroc"][0], figures.resampled[RANKING][0])
    }


def headline_metric(key: Key, distorted: Container[Key]) -> str:
    return RANKING if key in distorted else "auroc"


def with_headlines(metrics: pd.DataFrame, distorted: Container[Key]) -> pd.DataFrame:
    """The metrics, with each result's headline as its `auroc`."""
    keys = metrics[RESULT_KEY].itertuples(index=False)
    is_headline = metrics["metric"] == [headline_metric(Key(*key), distorted) for key in keys]
    others = metrics[~is_headline & (metrics["metric"] != "auroc")]
    return pd.concat([metrics[is_headline].assign(metric="auroc"), others])
