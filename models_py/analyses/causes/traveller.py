"""The model from elsewhere, applied to samples of the hospital's patients and of other sites'."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from models_py.analyses.bench import Bench
from models_py.analyses.effects.contributions import OTHERS
from models_py.analyses.effects.explained import Explained, explain
from models_py.analyses.effects.odd_site import Figure
from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.effects.slopes import standardised
from models_py.analyses.effects.subjects import has_enough, sampled
from models_py.analyses.effects.terms import exact_terms
from models_py.comparison.predictions import Key
from models_py.comparison.sites import largest_first
from models_py.learning.encoding import Encoding, fit_encoder
from models_py.learning.given import with_risks
from models_py.learning.offset_logistic import log_odds
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

SAMPLED_ROWS = 3000
MOST_COMPARED = 12
MOST_ADJUSTED = 10
SITE_SCALE = 10  # the hospital's own level is next to unpenalised


@dataclass(frozen=True)
class Traveller:
    bench: Bench
    key: Key

    @property
    def site(self) -> str:
        return self.key.test_site

    @cached_property
    def rows(self) -> Rows:
        """With the task's features, whatever the model reads."""
        task = self.bench.result.task
        return Rows(task.features, self.bench.rows(self.key.model).facts, task.records)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """Where it learnt. None, for a given model."""
        return self.bench.result.plan.comparison_of(self.key).train_sites

    @property
    def first_year(self) -> int | None:
        """Of the tested stays, if the model learnt from earlier ones."""
        return self.bench.result.settings.test_from_year

    def positions(self, *sites: str) -> np.ndarray:
        """The rows that stand for them. In a split by year, a source's are those learnt from."""
        task = self.bench.result.task
        if self.first_year is None:
            return task.positions(*sites)
        of_site = (
            task.training_positions(site) if site in self.sources else task.tested_positions(site)
            for site in sites
        )
        return np.sort(np.concatenate(list(of_site)))

    def label(self, site: str) -> str:
        if self.first_year is None:
            return site
        return f"{site} ({'before' if site in self.sources else 'from'} {self.first_year})"

    @cached_property
    def compared(self) -> list[str]:
        """The hospital, then its sources and other sites: the largest, with different patients."""
        task = self.bench.result.task
        kept = [task.site(self.site)]
        for site in sorted(largest_first(task.sites), key=lambda it: it.name not in self.sources):
            is_wanted = len(kept) < MOST_COMPARED and not any(map(site.overlaps, kept))
            if self.first_year is not None and self.sources:
                is_wanted &= site.name in self.sources
            if is_wanted and has_enough(self.rows, self.positions(site.name)):
                kept.append(site)
        return [site.name for site in kept]

    @cached_property
    def references(self) -> list[str]:
        """Those that stand for its home. A given model has none here, so all others do."""
        return [site for site in self.compared[1:] if site in self.sources or not self.sources]

    @cached_property
    def sides(self) -> list[Explained]:
        """Its log-odds by concept: at the hospital, then at the references if there are any."""
        samples = [self._sample(*sites) for sites in ([self.site], self.references) if sites]
        inputs = self.bench.rows(self.key.model).features
        is_exact = (
            inputs is self.rows.features
            and exact_terms(self._fitted, samples[0].features[:1]) is not None
        )
        if is_exact and self.references:
            return list(explain(self._fitted, samples[0], samples[1], self._seed))
        return _imitated(samples, [self._odds(sample) for sample in samples], self._seed)

    def level_at(self, site: str) -> Figure:
        """By how much its log-odds are too low there."""
        sample = self._sample(site)
        return RegressionSample(sample).level(self._odds(sample))

    def rate_against(self, site: str) -> Figure:
        """By how much the outcome's log-odds are higher here than there, in like patients.

        The same risk does not make patients alike: trees level off where they saw few. So this
        also allows for the inputs that the model misjudges most at both sites together.
        """
        both = self._sample(self.site, site)
        sample, odds = RegressionSample(both), self._odds(both)
        values = np.nan_to_num(standardised(both.features, both.records)[1])
        columns = np.vstack([values, values**2]).reshape(-1, len(odds))
        worst = np.argsort(-np.abs(sample.scores(columns, odds)))[:MOST_ADJUSTED]
        is_here = (both.facts["site"] == self.site).to_numpy()
        fitted, covariance = sample.logistic([odds - odds.mean(), *columns[worst], is_here])
        return fitted[-1], covariance[-1, -1]

    @property
    def _seed(self) -> int:
        return self.bench.result.settings.seed

    @cached_property
    def _fitted(self) -> Fitted:
        fitted, tested = next(self.bench.behind(self.key))
        is_points = self.bench.result.models[self.key.model].gives_no_risks
        return with_risks(fitted, self.bench.rows(self.key.model)[tested]) if is_points else fitted

    def _sample(self, *sites: str) -> Rows:
        return sampled(self.rows, self.positions(*sites), self._seed, SAMPLED_ROWS)

    def _odds(self, sample: Rows) -> np.ndarray:
        positions = sample.facts.index.to_numpy()
        return log_odds(self.bench.rows(self.key.model).apply(self._fitted.risk, positions))


def _imitated(samples: list[Rows], odds: list[np.ndarray], seed: int) -> list[Explained]:
    """For a model that cannot split its log-odds, a linear one that follows them does.

    What that misses, and what it could only put down to the site, is left to OTHERS.
    """
    features, whole = pd.concat([sample.features for sample in samples]), np.concatenate(odds)
    is_here = np.arange(len(whole)) < len(odds[0])
    concepts = samples[0].records.by_concept(features.columns)
    parts = pd.DataFrame(0.0, range(len(whole)), list(concepts))
    if features.notna().any(axis=None):
        encoder = fit_encoder(features, Encoding(), seed)
        matrix = encoder.matrix(features).astype(float)
        slopes = Ridge().fit(np.column_stack([matrix, SITE_SCALE * is_here]), whole).coef_[:-1]
        owners = np.array([samples[0].records[it.feature].concept for it in encoder.inputs])
        parts = parts.add(pd.DataFrame((matrix * slopes).T).groupby(owners).sum().T, fill_value=0)
    parts[OTHERS] = whole - parts.sum(axis="columns")
    level = np.average(parts[-len(odds[-1]) :], axis=0, weights=samples[-1].weight)
    chosen = zip(samples, (is_here, ~is_here), strict=False)
    return [Explained(sample, parts[rows] - level, level.sum()) for sample, rows in chosen]
