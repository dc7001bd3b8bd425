"""The effect curves that a bundle shows."""

import numpy as np

from models_py.analyses.effects.contributions import contributions
from models_py.analyses.effects.curves import effect_curve
from models_py.analyses.effects.terms import exact_terms
from models_py.bundles.content import BundledEffect
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

CURVES = 12
ROWS = 5000
SAMPLED_ROWS = 500  # where each costs many predictions


def effects_of(fitted: Fitted, rows: Rows, seed: int) -> list[BundledEffect]:
    """Of the features that move the log-odds most, in the training rows."""
    is_cheap = exact_terms(fitted, rows.features.iloc[:1]) is not None
    drawn = np.random.default_rng(seed).permutation(len(rows.facts))
    rows = rows[drawn[: ROWS if is_cheap else SAMPLED_ROWS]].with_only(fitted.columns)
    parts = contributions(fitted, rows.features, seed=seed).values
    size, patient = parts.abs().mean(), rows.facts["patient"].to_numpy()
    effects = []
    for name in size[size > 0].nlargest(CURVES).index:
        curve = effect_curve(rows.features[name], parts[name].to_numpy(), patient, rows.weight)
        if len(curve) > 1:
            at = curve["value" if curve["value"].notna().all() else "level"].tolist()
            effects.append(
                BundledEffect(feature=name, at=at, log_odds=curve["effect"].round(3).tolist())
            )
    return effects
