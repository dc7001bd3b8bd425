"""What an analysis works with: a computed evaluation, its fitted models and the warehouse."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from joblib import delayed

from models_py.analyses.options import AnalysisOptions
from models_py.base.privacy import withholding
from models_py.base.terminal import Progress, no_progress
from models_py.comparison.fits import Fit, needs
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.workers import Jobs, workers_for
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import Rows
from models_py.learning.site_intercepts import with_site_intercepts
from models_py.warehouse.store import Store

if TYPE_CHECKING:
    from models_py.analyses.focus import Focus

Measured = TypeVar("Measured")
NEEDS_A_LEARNER = (
    "it needs a result of a model that learns from the task's features, not a clinical score or a "
    "sequence model."
)


class NotApplicable(Exception):
    """Why an analysis cannot run here, in words that are safe to share."""


@dataclass(frozen=True)
class Bench:
    result: Result[AnalysisOptions]
    store: Store | None  # None for a task that is a data frame
    jobs: Jobs = 1
    progress: Progress = no_progress
    foci: Mapping[str, "Focus"] = field(default_factory=dict)  # once the answers are known
    _measured: dict[Callable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def warehouse(self) -> Store:
        if self.store is None:
            raise NotApplicable("it needs a warehouse, and the task is a data frame.")
        return self.store

    def once(self, measure: Callable[..., Measured], *arguments: Any) -> Measured:
        """`measure(self, *arguments)`, kept so that the private copy shows the same numbers.

        It runs under the rule for sharing: flag what is small there, and show it by `is_visible`.
        """
        if measure not in self._measured:
            with withholding(True):
                self._measured[measure] = measure(self, *arguments)
        return self._measured[measure]

    def rows(self, model: str) -> Rows:
        """All of the task's rows, as that model takes them. Index them by position."""
        return self.result.models[model].rows(self.result.task)

    def map(self, work: Callable[..., Any], arguments: Sequence[tuple], activity: str) -> list:
        """`work` on each tuple of arguments, in order, on the run's workers."""
        workers = workers_for(self.result.task, self.jobs)
        results = workers.run(delayed(work)(*given) for given in arguments)
        return list(self.progress(results, len(arguments), activity))

    def fitted(self, fits: Iterable[Fit]) -> dict[Fit, Fitted]:
        """The evaluation's own models; those it did not need are fitted now, once."""
        kept, task, fits = self.result.fitted, self.result.task, list(fits)
        missing = [fit for fit in dict.fromkeys(fits) if fit not in kept]
        arguments = [
            (self.result.models[fit.model].recipe, self.rows(fit.model), fit.rows(task))
            for fit in missing
        ]
        if missing:
            kept.update(zip(missing, self.map(fit_on, arguments, "Fitting"), strict=True))
        return {fit: kept[fit] for fit in fits}

    def behind(self, key: Key) -> Iterator[tuple[Fitted, np.ndarray]]:
        """A plain result's models in the first repeat, each with the rows that it is tested on."""
        pairs = self.fits_behind(key)
        models = self.fitted(fit for fit, _ in pairs)
        return ((models[fit].at(key.test_site), rows) for fit, rows in pairs)

    def fits_behind(self, key: Key) -> list[tuple[Fit, np.ndarray]]:
        task, comparison = self.result.task, self.result.plan.comparison_of(key)
        if not comparison.is_plain:
            raise ValueError(f"{key.strategy} is not one model applied unchanged")
        return [(fit, applied.rows(task)) for fit, applied in needs(task, key.model, comparison)]


def fit_on(recipe: Recipe, rows: Rows, chosen: np.ndarray) -> Fitted:
    """A model of several sites is at their shared level. Its `at` gives one site's."""
    training = recipe.training_rows(rows, chosen)
    return with_site_intercepts(recipe.fit(training), recipe, training)
