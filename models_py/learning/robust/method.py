"""What the site-robust strategies share: the models they apply to, and their one weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sklearn.base import BaseEstimator, clone

from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.robust.reweighting import reweighted
from models_py.learning.rows import Rows
from models_py.learning.tuning import best_candidate

PLAIN_POOLING = "leave_one_out"
FEWEST_SITES = 2


@dataclass(frozen=True)
class Method:
    name: str
    weight: float  # at 0, every method is plain pooling
    searched: Sequence[float]
    # Whether it also serves the models that have no gradient steps, by weighting their rows.
    reweights: bool = False

    def applies_to(self, estimator: BaseEstimator) -> bool:
        takes_weights = getattr(estimator, "TAKES_WEIGHTS", False)
        return _is_network(estimator) or (self.reweights and takes_weights)

    def learn(self, recipe: Recipe, rows: Rows) -> Fitted:
        """The model's own settings are tuned as for plain pooling, so only the loss differs."""
        return recipe.fit(rows, partial(self._train, recipe))

    def _train(self, recipe: Recipe, estimator: BaseEstimator, rows: Rows) -> tuple:
        settings = recipe.settings

        def fit(weight: float, rows: Rows) -> BaseEstimator:
            if _is_network(estimator):
                return rows.fit(clone(estimator).set_params(method=(self.name, weight)))
            return reweighted(estimator, rows, weight, settings.seed).fit(estimator)

        weight = settings.penalty_weights.get(self.name, self.weight)
        if settings.tune and self.name not in settings.penalty_weights:
            weight = best_candidate(self.searched, fit, rows, settings.seed)
        return fit(weight, rows), {"penalty_weight": weight}


def _is_network(estimator: BaseEstimator) -> bool:
    return getattr(estimator, "TAKES_METHOD", False)
