"""How much of a loss some differences account for. Large hospitals differ in nearly everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models_py.analyses.causes.differences import Difference, Kind
from models_py.analyses.effects.explained import Explained
from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.effects.remedy import auroc_of
from models_py.analyses.effects.slopes import standardised


@dataclass(frozen=True)
class Shares:
    sides: Sequence[Explained]  # the hospital, then the references

    def of_level(self, differences: Sequence[Difference]) -> float:
        """The share of the error here that goes, if the model ignores these inputs everywhere.

        A misread input leaves the sites alike once it is ignored. Sicker patients do not.
        """
        if len(self.sides) < 2:
            return 0.0
        error, at_home = self._whole_levels
        closed = error - at_home - np.subtract(*self._levels(differences))
        return 1 - abs(error - closed) / abs(error)

    def auroc(self, differences: Sequence[Difference]) -> float:
        """What learning these inputs anew would gain here, or what going without them costs."""
        lacking = [difference for difference in differences if difference.is_less_measured]
        # A shift moves all risks alike, so what a new slope gains is not due to it.
        misread = [difference for difference in differences if difference.kind != Kind.VALUES]
        cost = 0.0
        if lacking:
            worth_here, worth_at_home = (
                whole - auroc_of(side.rows, _without(side, lacking))
                for side, whole in zip(self.sides, self._whole_aurocs, strict=True)
            )
            cost = worth_at_home - worth_here
        return max(cost, self._relearnt(misread) - self._whole_aurocs[0] if misread else 0.0)

    def _relearnt(self, differences: Sequence[Difference]) -> float:
        here = self.sides[0]
        features = here.rows.features[[difference.feature for difference in differences]]
        values = standardised(features, here.rows.records)[1]
        known = np.nan_to_num(values)
        parts = [here.parts[difference.concept].to_numpy() for difference in differences]
        columns = [_without(here, differences), *parts, *known, *known**2, *np.isnan(values)]
        centred = [column - column.mean() for column in columns]
        return auroc_of(here.rows, self._samples[0].logistic(centred)[0][1:] @ np.array(centred))

    def _levels(self, ignored: Sequence[Difference]) -> list[float]:
        pairs = zip(self._samples, self.sides, strict=True)
        return [sample.level(_without(side, ignored))[0] for sample, side in pairs]

    @cached_property
    def _whole_levels(self) -> list[float]:
        return self._levels([])

    @cached_property
    def _whole_aurocs(self) -> list[float]:
        return [auroc_of(side.rows, side.log_odds) for side in self.sides]

    @cached_property
    def _samples(self) -> list[RegressionSample]:
        return [RegressionSample(side.rows) for side in self.sides]


def _without(side: Explained, differences: Sequence[Difference]) -> np.ndarray:
    concepts = [difference.concept for difference in differences]
    return side.log_odds - side.parts[concepts].to_numpy().sum(axis=1)
