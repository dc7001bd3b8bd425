from dataclasses import replace

from models_py.comparison.strategies import external
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import Rows

LABEL = "Refitted"
DESCRIPTION = "Features chosen at one other site, then trained on the test site's other patients."

training_sets = external.training_sets


def learn(recipe: Recipe, rows: Rows) -> list[str]:
    return recipe.changed(select=recipe.settings.select or "top").select(rows)


def adapt(learnt: list[str], recipe: Recipe, local: Rows) -> Fitted:
    as_chosen = recipe.changed(select=None, max_correlation=None, max_missing=None)
    fitted = as_chosen.fit_only(recipe.usable(local), learnt)
    return replace(fitted, choices={"features": learnt, **fitted.choices})
