"""Which fits a result needs, and the rows of each. Results that need the same fit share it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models_py.comparison.job import Request
from models_py.comparison.plan import Comparison
from models_py.comparison.sites import joined
from models_py.comparison.strategies import STRATEGIES
from models_py.comparison.task import Task


@dataclass(frozen=True)
class Fit:
    model: str
    train_sites: tuple[str, ...]
    repeat: int
    fold: int | None  # kept out of training; None keeps none out
    without: str | None = None  # a site whose patients are kept out
    learner: str | None = None  # a strategy with its own way to learn

    def __str__(self) -> str:
        details = {
            f" for {self.learner}": self.learner,
            f" without fold {self.fold}": self.fold is not None,
            f" without the patients of {self.without}": self.without,
            f" in repeat {self.repeat}": self.repeat,
        }
        said = "".join(text for text, applies in details.items() if applies)
        return f"{self.model} on {joined(self.train_sites)}{said}"

    def rows(self, task: Task) -> np.ndarray:
        split, rows = task.splits[self.repeat], task.positions(*self.train_sites)
        kept = split.may_train[rows] & (split.fold[rows] != self.fold)
        if self.without:
            patient = task.rows["patient"].to_numpy()
            kept &= ~np.isin(patient[rows], patient[task.positions(self.without)])
        return rows[kept]


@dataclass(frozen=True)
class Use:
    """A fit applied to a site's test rows: one fold of them, or all."""

    test_site: str
    repeat: int
    fold: int | None
    strategy: str | None  # which first adapts it to the site's other folds

    def rows(self, task: Task) -> np.ndarray:
        split, rows = task.splits[self.repeat], task.positions(self.test_site)
        rows = rows[split.is_tested[rows]]
        return rows if self.fold is None else rows[split.fold[rows] == self.fold]

    def request(self, task: Task, fit: Fit) -> Request:
        if self.strategy is None:
            return Request(self.rows(task))
        local = Fit(fit.model, (self.test_site,), self.repeat, self.fold)
        return Request(self.rows(task), STRATEGIES[self.strategy].adapt, local.rows(task))


def needs(task: Task, model: str, comparison: Comparison, repeat: int) -> Iterator[tuple[Fit, Use]]:
    """Between them, these predict each test row once for each of the comparison's sources."""
    site, strategy = comparison.test_site, comparison.strategy
    learner = strategy if STRATEGIES[strategy].learn else None
    adapter = strategy if comparison.adapts else None
    tested = Use(site, repeat, None, None).rows(task)
    folds = np.unique(task.splits[repeat].fold[tested]).tolist()
    for source in comparison.sources:
        # A model of all its sites' rows is the same in every repeat.
        whole = Fit(model, source.sites, 0, None, source.without, learner)
        if not source.by_fold and adapter is None:
            yield whole, Use(site, 0, None, None)
            continue
        for fold in folds:
            own = Fit(model, source.sites, repeat, fold, source.without, learner)
            yield own if source.by_fold else whole, Use(site, repeat, fold, adapter)
