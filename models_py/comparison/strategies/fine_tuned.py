from models_py.comparison.strategies import external
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import Rows

LABEL = "Fine-tuned"
DESCRIPTION = "Trained at one other site, then trained further on the test site's other patients."

training_sets = external.training_sets


def adapt(learnt: Fitted, recipe: Recipe, local: Rows) -> Fitted:
    return learnt.fine_tuned(recipe.usable(local))
