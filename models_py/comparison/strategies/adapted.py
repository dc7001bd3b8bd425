"""The strategies that adapt one other site's model to the test site's training rows."""

from dataclasses import replace

from models_py.comparison.strategies import StrategySpec
from models_py.comparison.strategies.plain import one_other
from models_py.learning.recalibration import Recalibrated, fit_curve
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import Rows


def _recalibrated(learnt: Fitted, recipe: Recipe, local: Rows) -> Recalibrated:
    curve = fit_curve(learnt.risk(local.features), local.facts, recipe.settings.recalibration)
    return Recalibrated(learnt, curve, learnt.choices)


def _fine_tuned(learnt: Fitted, recipe: Recipe, local: Rows) -> Fitted:
    return learnt.fine_tuned(recipe.usable(local))


def _chosen_features(recipe: Recipe, rows: Rows) -> list[str]:
    return recipe.changed(select=recipe.settings.select or "top").select(rows)


def _refitted(features: list[str], recipe: Recipe, local: Rows) -> Fitted:
    as_chosen = recipe.changed(select=None, max_correlation=None, max_missing=None)
    fitted = as_chosen.fit_only(recipe.usable(local), features)
    return replace(fitted, choices={"features": features, **fitted.choices})


RECALIBRATED = StrategySpec(
    label="Recalibrated",
    description=(
        "Trained at one other site, with its risks corrected on the test site's other patients."
    ),
    training_sets=one_other,
    adapt=_recalibrated,
)
FINE_TUNED = StrategySpec(
    label="Fine-tuned",
    description="Trained at one other site, then trained further on the test site's other "
    "patients.",
    training_sets=one_other,
    adapt=_fine_tuned,
)
REFIT = StrategySpec(
    label="Refitted",
    description="Features chosen at one other site, then trained on the test site's other "
    "patients.",
    training_sets=one_other,
    learn=_chosen_features,
    adapt=_refitted,
)
