"""Each feature's contribution to each row's log-odds, for any fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.analyses.effects.shapley import sampled_shapley
from models_py.analyses.effects.terms import exact_terms
from models_py.learning.encoding import sample_rows
from models_py.learning.offset_logistic import log_odds
from models_py.learning.recipe import Fitted

REFERENCE_ROWS = 2000
OTHERS = "(other features)"


@dataclass(frozen=True)
class Contributions:
    values: pd.DataFrame  # a row's sum, with `base`, is its log-odds
    base: float  # the mean log-odds of the reference rows; if sampled, of those drawn
    is_sampled: bool


def contributions(
    fitted: Fitted,
    features: pd.DataFrame,
    reference: pd.DataFrame | None = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
) -> Contributions:
    """How far each feature moves each row's log-odds from the mean of the `reference` rows.

    The reference is by default the rows themselves. With `groups`, there is a column per group,
    and OTHERS for what they leave out. A feature that the model does not use contributes 0.
    """
    reference = sample_rows(features if reference is None else reference, REFERENCE_ROWS, seed)
    players = dict(groups or {name: [name] for name in features.columns})
    grouped = {column for columns in players.values() for column in columns}
    if others := [name for name in fitted.columns if name not in grouped]:
        players[OTHERS] = others

    def predict(rows: pd.DataFrame) -> np.ndarray:
        return log_odds(fitted.risk(rows))

    terms, typical = exact_terms(fitted, features), exact_terms(fitted, reference)
    if terms is not None and typical is not None:
        terms -= typical.mean()
        values = pd.DataFrame(
            {name: terms.filter(list(columns)).sum(axis=1) for name, columns in players.items()}
        )
        # From the row nearest to even odds, as extreme risks are clipped.
        odds = predict(reference)
        row = np.abs(odds).argmin()
        base = odds[row] - (typical - typical.mean()).iloc[row].sum()
        return Contributions(values, float(base), is_sampled=False)

    used = {
        name: columns for name, columns in players.items() if set(columns) & set(fitted.columns)
    }
    rows = features[fitted.columns]
    parts = sampled_shapley(predict, rows, reference[fitted.columns], list(used.values()), seed)
    values = pd.DataFrame(parts, features.index, list(used)).reindex(
        columns=list(players), fill_value=0.0
    )
    base = predict(rows.iloc[:1])[0] - parts[0].sum()
    return Contributions(values, float(base), is_sampled=True)
