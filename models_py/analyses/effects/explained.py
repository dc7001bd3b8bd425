"""Rows with a model's log-odds, split by concept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.analyses.effects.contributions import contributions
from models_py.learning.encoding import sample_rows
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

STARTS = 200  # for sampled Shapley values; the parts are centred on all of the source afterwards


@dataclass(frozen=True)
class Explained:
    rows: Rows
    parts: pd.DataFrame
    base: float

    def __getitem__(self, chosen: np.ndarray) -> "Explained":
        return Explained(self.rows[chosen], self.parts.iloc[chosen], self.base)

    @property
    def log_odds(self) -> np.ndarray:
        return self.base + self.parts.to_numpy().sum(axis=1)


def explain(fitted: Fitted, here: Rows, source: Rows, seed: int) -> tuple[Explained, Explained]:
    """Both sets of rows, against the average of `source`, which the model learnt from."""
    concepts = here.records.by_concept(here.features.columns)
    both = pd.concat([here.features, source.features], ignore_index=True)
    parts = contributions(fitted, both, sample_rows(source.features, STARTS, seed), concepts, seed)
    local, others = parts.values[: len(here.label)], parts.values[len(here.label) :]
    level = np.average(others, axis=0, weights=source.weight)
    base = parts.base + level.sum()
    return Explained(here, local - level, base), Explained(source, others - level, base)
