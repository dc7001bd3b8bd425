"""How much of a loss some differences account for. Large hospitals differ in nearly everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import norm

from models_py.analyses.causes.differences import Difference, Kind
from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.effects.explained import Explained
from models_py.analyses.effects.odd_site import Figure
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
        (error, _), (at_home, _) = self._whole_levels
        (error_without, _), (at_home_without, _) = self._levels(differences)
        closed = (error - at_home) - (error_without - at_home_without)
        return 1 - abs(error - closed) / abs(error)

    def level_still_differs(self, causes: Sequence[Difference], hospitals: int) -> bool:
        """Beyond chance, once these are allowed for. A changed effect moves the rate too."""
        effects = [cause.concept for cause in causes if cause.kind == Kind.EFFECT]
        misread = [cause for cause in causes if cause.kind != Kind.EFFECT]
        (here, variance), (at_home, other_variance) = (
            sample.logistic([side.parts[it].to_numpy() for it in effects], _without(side, misread))
            for sample, side in zip(self._samples, self.sides, strict=True)
        )
        chance = chance_of(here[0] - at_home[0], variance[0, 0] + other_variance[0, 0])
        return chance * hospitals < FALSE_ALARM

    def outcomes_follow(self, shifted: Difference, hospitals: int) -> bool:
        """Whether an input's shift may be one of patients, and the wrong level a coincidence.

        It is not, if the level differs beyond chance, and against most sites whose values differ.
        """
        (error, variance), (at_home, other_variance) = self._whole_levels
        if chance_of(error - at_home, variance + other_variance) * hospitals >= FALSE_ALARM:
            return True
        here, source = self.sides
        sites = source.rows.facts.groupby("site", observed=True).indices.values()
        others = [source[np.asarray(positions)] for positions in sites]
        own, *parts = (
            np.average(side.parts[shifted.concept], weights=side.rows.weight)
            for side in (here, *others)
        )
        levels = [RegressionSample(side.rows).level(side.log_odds)[0] for side in others]
        moved, missed = own - np.array(parts), np.array(levels) - error
        differs = np.abs(moved) >= np.abs(moved).max() / 2
        return bool(np.mean(missed[differs] / moved[differs] >= 1 / 2) <= 1 / 2)

    def of_auroc(self, differences: Sequence[Difference], lost: float) -> float:
        """What learning these inputs anew would gain here, or what going without them costs."""
        if all(difference.kind == Kind.VALUES for difference in differences):
            return 0.0
        odds = self._relearnt(differences)[1]
        gain = auroc_of(self.sides[0].rows, odds) - self._whole_aurocs[0]
        if not (lacking := [it for it in differences if it.is_less_measured]):
            return gain / lost
        worth_here, worth_at_home = (
            whole - auroc_of(side.rows, _without(side, lacking))
            for side, whole in zip(self.sides, self._whole_aurocs, strict=True)
        )
        return max(gain, worth_at_home - worth_here) / lost

    def of_spread(self, differences: Sequence[Difference]) -> float:
        """How much nearer to 1 the other inputs' slope comes, once these are learnt anew."""
        before, after = (self._relearnt(freed)[0] for freed in ([], differences))
        return 1 - abs(after - 1) / abs(before - 1)

    def _relearnt(self, differences: Sequence[Difference]) -> tuple[float, np.ndarray]:
        """The slope of the rest of the model, and the new log-odds but for their level."""
        # A shift moves all risks alike, so what a new slope gains is not due to it.
        here, freed = self.sides[0], [it for it in differences if it.kind != Kind.VALUES]
        values = standardised(here.rows.features[[it.feature for it in freed]], here.rows.records)[
            1
        ]
        known = np.nan_to_num(values)
        parts = [here.parts[difference.concept].to_numpy() for difference in freed]
        columns = [_without(here, freed), *parts, *known, *known**2, *np.isnan(values)]
        centred = [column - column.mean() for column in columns]
        slopes = self._samples[0].logistic(centred)[0][1:]
        return slopes[0], slopes @ np.array(centred)

    def _levels(self, ignored: Sequence[Difference]) -> list[Figure]:
        pairs = zip(self._samples, self.sides, strict=True)
        return [sample.level(_without(side, ignored)) for sample, side in pairs]

    @cached_property
    def _whole_levels(self) -> list[Figure]:
        return self._levels([])

    @cached_property
    def _whole_aurocs(self) -> list[float]:
        return [auroc_of(side.rows, side.log_odds) for side in self.sides]

    @cached_property
    def _samples(self) -> list[RegressionSample]:
        return [RegressionSample(side.rows) for side in self.sides]


def chance_of(gap: float, variance: float) -> float:
    return 2 * norm.sf(abs(gap) / np.sqrt(variance))


def _without(side: Explained, differences: Sequence[Difference]) -> np.ndarray:
    concepts = [difference.concept for difference in differences]
    return side.log_odds - side.parts[concepts].to_numpy().sum(axis=1)
