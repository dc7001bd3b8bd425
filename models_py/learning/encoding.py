"""From the warehouse's numbers and categories to one float32 matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models_py.learning.inputs import Input, IsAmong, IsMissing, Number, matrix_of
from models_py.learning.medians import is_constant
from models_py.learning.neighbours import NeighbourImputer
from models_py.learning.summaries import MOST_CATEGORIES, Level, Summary

# A value far outside the training site's range should not decide a prediction alone.
CLIP_STANDARD_DEVIATIONS = 5
# The level that stands for those of few patients. Like one that training lacked, it has no input.
RARE = "(rare)"
RARELY_MISSING_SHARE = 0.01
SAMPLED_ROWS = 100_000  # enough for a mean or a median
MOST_NEIGHBOUR_ROWS = 10_000  # every gap is compared with all of them
ROWS_TO_ENCODE_AT_ONCE = 20_000
FILLED = {
    "median": "Missing values were filled with the training rows' median",
    "knn": "Missing values were filled from the five nearest training rows",
    "none": "Missing values were left for the model to learn from",
    "rare": "Missing values were left for the model to learn from (or filled with the median, "
    f"where under {RARELY_MISSING_SHARE:.0%} of training rows lacked the feature)",
}
# By feature: values to fill gaps with in place of the medians.
Fills = Mapping[str, float] | None


@dataclass(frozen=True)
class Encoding:
    # "median", "knn", "none", or "rare": the median, only for features that training almost never
    # lacked. Trees send a gap that they have not learnt about down a fixed side, so a site without
    # such a feature would be scored as if every patient had an extreme value.
    impute: str = "median"
    indicators: bool = True
    scale: bool = True
    # Fitted from a Summary of all rows, and so the same whether pooled or federated.
    from_summary: bool = False

    @property
    def description(self) -> str:
        sentences = [
            FILLED[self.impute] + (", and had indicators." if self.indicators else "."),
            f"Values were standardised, and limited to {CLIP_STANDARD_DEVIATIONS} standard "
            "deviations from the mean."
            if self.scale or self.impute == "knn"
            else "Values were not scaled.",
        ]
        return " ".join(sentences)


@dataclass(frozen=True)
class Encoder:
    inputs: list[Input]  # the numbers, then the indicators of their gaps, then the levels
    neighbours: NeighbourImputer | None = None  # fills the numbers' gaps once they are scaled

    @property
    def width(self) -> int:
        return len(self.inputs)

    @property
    def numbers(self) -> list[Number]:
        return [model_input for model_input in self.inputs if isinstance(model_input, Number)]

    def matrix(self, features: pd.DataFrame) -> np.ndarray:
        """Stored row by row, as the libraries want it, though it is computed by column."""
        matrix = np.empty((len(features), self.width), dtype=np.float32)
        for start in range(0, len(features), ROWS_TO_ENCODE_AT_ONCE):
            rows = slice(start, start + ROWS_TO_ENCODE_AT_ONCE)
            matrix[rows] = matrix_of(self.inputs, features.iloc[rows], precision=np.float32)
            if self.neighbours:
                numbers = matrix[rows, : len(self.numbers)]
                numbers[:] = self.neighbours.filled(numbers)
        return matrix


def sample_rows(features: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    return features if len(features) <= most else features.sample(most, random_state=seed)


def fit_encoder(
    features: pd.DataFrame, encoding: Encoding, seed: int, fills: Fills = None
) -> Encoder:
    """Unless it is `from_summary`, on a sample where the rows are many."""
    if encoding.impute == "knn":
        donors = sample_rows(features, MOST_NEIGHBOUR_ROWS, seed)
        # Always scaled, or the feature with the largest unit would choose the neighbours.
        scaling = replace(encoding, impute="none", scale=True, from_summary=False)
        encoder = fit_encoder(donors, scaling, seed)
        scaled = Encoder([*encoder.numbers]).matrix(donors)
        return replace(encoder, neighbours=NeighbourImputer(scaled))
    if encoding.from_summary:
        return encoder_from(Summary.as_federated(features), encoding, fills)
    return encoder_from(Summary.exact(sample_rows(features, SAMPLED_ROWS, seed)), encoding, fills)


def encoder_from(summary: Summary, encoding: Encoding, fills: Fills = None) -> Encoder:
    """A feature without a value has no input.

    The inputs are made without a bundle's checks, as training takes any name and any level.
    """
    numbers, indicators = [], []
    for place in np.flatnonzero(summary.measured):
        name, missing_share = summary.numeric[place], 1 - summary.measured[place] / summary.rows
        mean, variance, median = summary.mean[place], summary.variance[place], summary.median[place]
        median = (fills or {}).get(name, median)
        is_rarely_missing = missing_share < RARELY_MISSING_SHARE
        number: dict = {"feature": name}
        if encoding.impute == "median" or (encoding.impute == "rare" and is_rarely_missing):
            number["fill"] = float(np.float32(median))
            # Those of the filled column, which mixes the measured values with the median.
            variance = (1 - missing_share) * (variance + missing_share * (mean - median) ** 2)
            mean += missing_share * (median - mean)
        if encoding.scale:
            scale = 1.0 if is_constant(mean, variance) else float(np.sqrt(variance))
            number |= {"centre": float(mean), "scale": scale, "clip": CLIP_STANDARD_DEVIATIONS}
        numbers.append(Number.model_construct(**number))
        # Sites do not report a few gaps, so only an exact summary can give those an indicator.
        # It is not standardised: a rare gap would become huge at a site that lacks the feature.
        if encoding.indicators and (missing_share if summary.is_exact else not is_rarely_missing):
            indicators.append(IsMissing.model_construct(feature=name))
    categories = [
        IsAmong.model_construct(feature=name, levels=group)
        for name, levels in summary.levels.items()
        if levels
        for group in _level_groups(levels)
    ]
    if not (numbers or categories):
        raise ValueError("no feature has a value in the training rows")
    return Encoder([*numbers, *indicators, *categories])


def _level_groups(levels: list[Level]) -> list[list[Level]]:
    """The levels of each input, in alphabetical order. Of too many, the first ones share one."""
    levels = [level for level in levels if level != RARE] or [None]
    surplus = max(len(levels) - (MOST_CATEGORIES - 1), 0)
    alone, together = (
        sorted(part, key=lambda level: (level is None, level))
        for part in (levels[surplus:], levels[:surplus])
    )
    return [[level] for level in alone] + ([together] if together else [])
