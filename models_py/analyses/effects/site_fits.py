"""One site's regressions: one for each term, adjusted for the risk from all other concepts."""

from dataclasses import dataclass

import numpy as np

from models_py.analyses.effects.regression import RegressionSample
from models_py.base.privacy import may_describe


@dataclass(frozen=True)
class SiteEffect:
    """In log-odds, per standard deviation over all sites; for a level or a flag too."""

    slope: float
    variance: float
    # The parabola's two terms. Sites on different arms of one U differ in slope, but not in these.
    shape: np.ndarray
    precision: np.ndarray


class SiteFits:
    """The arrays have a row for each term. `freed` terms join the adjustment."""

    def __init__(
        self,
        sample: RegressionSample,
        concepts: list[str],
        wanted: list[int],
        values: np.ndarray,
        is_missing: np.ndarray,
        parts_of_risk: np.ndarray,
    ) -> None:
        self.sample, self.concepts = sample, concepts
        self.values, self.is_missing = values, is_missing
        self.telling = {index for index in wanted if self._can_tell(index)}
        total = parts_of_risk.sum(axis=0)
        self.rest = {concept: total.copy() for concept in set(concepts)}
        for concept, part in zip(concepts, parts_of_risk, strict=True):
            self.rest[concept] -= part
        # Most terms add little to the whole risk, so its fit is a start that halves their steps.
        self.start = sample.logistic([total - total.mean()])[0]
        self.lines: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}

    def slope(self, index: int, freed: tuple[int, ...]) -> tuple[float, float]:
        """With its variance."""
        if (index, freed) not in self.lines:
            columns = self._columns(index, freed)
            self.lines[index, freed] = self.sample.logistic(columns, start=self.start)
        line, covariance = self.lines[index, freed]
        return line[-1], covariance[-1, -1]

    def effect(self, index: int, freed: tuple[int, ...]) -> SiteEffect:
        slope, variance = self.slope(index, freed)
        values = self.values[index]
        measured = values[~self.is_missing[index]]
        if ((measured == measured.min()) | (measured == measured.max())).all():
            return SiteEffect(slope, variance, np.array([slope, 0]), np.diag([1 / variance, 0]))
        parabola, covariance = self.sample.logistic(
            [*self._columns(index, freed), values**2], start=self.lines[index, freed][0]
        )
        return SiteEffect(slope, variance, parabola[-2:], np.linalg.inv(covariance[-2:, -2:]))

    def _columns(self, index: int, freed: tuple[int, ...]) -> list[np.ndarray]:
        concept = self.concepts[index]
        others = [self.values[term] for term in freed if self.concepts[term] != concept]
        rest = self.rest[concept]
        return [rest - rest.mean(), *others, self.is_missing[index], self.values[index]]

    def _can_tell(self, index: int) -> bool:
        """Enough patients of either outcome were measured, and enough have an unusual value."""
        values, is_known, label = self.values[index], ~self.is_missing[index], self.sample.label
        if not is_known.any():
            return False
        groups = [label == 1, label == 0, values != np.median(values[is_known])]
        return all(may_describe(self.sample.patients(group & is_known)) for group in groups)
