"""Concepts that a site measures more or less often, or whose values are shifted there."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import norm, wasserstein_distance

from models_py.analyses.effects.explained import Explained
from models_py.analyses.effects.regression import RegressionSample
from models_py.learning.rows import Rows
from models_py.warehouse.features import FeatureRecords

# With many patients every site differs in everything. A charting difference must also matter:
SMALLEST_LOG_ODDS = 0.05
SMALLEST_SHIFT = 0.25  # standard deviations of the concept's contribution
SMALLEST_SHARE = 0.2  # of rows, measured at one side and not at the other
FEWEST_FOR_A_MEAN = 30  # patients, for its error to be near normal
FINDINGS_A_CONCEPT = 2
CASE_MIX = "values differ, and outcomes follow"
MORE_OFTEN, LESS_OFTEN = "measured more often", "measured less often"
# These summaries tell how often a concept is charted, and nothing of its values.
FREQUENCY_SIGNS = {"count": 1, "since": -1}


def charting(here: Explained, source: Explained, changed: Sequence[str]) -> Iterator[list]:
    """Each finding's feature, concept, words, size, p-value, and whether it matters.

    `changed` are the concepts whose effect is known to differ here.
    """
    sides, records = (here, source), here.rows.records
    samples = [RegressionSample(side.rows) for side in sides]
    # A changed effect moves the outcome rate too, which could cancel an offset's trace in the
    # model's level. So the level is read with those concepts' slopes left free.
    (level_here, variance_here), (level_source, variance_source) = (
        sample.logistic([side.parts[concept].to_numpy() for concept in changed], side.log_odds)
        for side, sample in zip(sides, samples, strict=True)
    )
    # How much too high the model's log-odds run here, beyond what they do at home.
    excess = level_source[0] - level_here[0]
    error = np.sqrt(variance_here[0, 0] + variance_source[0, 0])
    whole_shift = np.subtract(
        *(
            np.average(side.parts.drop(columns=changed).sum(axis=1), weights=side.rows.weight)
            for side in sides
        )
    )

    def difference(values: list[np.ndarray], chosen: list[np.ndarray]) -> tuple[float, float]:
        if min(map(RegressionSample.patients, samples, chosen)) < FEWEST_FOR_A_MEAN:
            return 0.0, 1.0
        (first, one), (second, other) = map(RegressionSample.mean, samples, values, chosen)
        return first - second, 2 * norm.sf(abs(first - second) / np.sqrt(one + other + 1e-12))

    has_value = [side.rows.features.notna() for side in sides]
    gaps = _means(has_value[0], here.rows.weight) - _means(has_value[1], source.rows.weight)
    moved = _standardised_shift(here.rows, source.rows)
    for concept, columns in records.by_concept(here.rows.features.columns).items():
        parts = [side.parts[concept].to_numpy() for side in sides]
        feature = gaps[columns].abs().idxmax()
        measured = [table[feature].to_numpy() for table in has_value]
        gap, p_value = difference(measured, [np.ones_like(flags) for flags in measured])
        size = wasserstein_distance(*parts, *(sample.weight for sample in samples))
        matters = abs(gap) >= SMALLEST_SHARE and size >= SMALLEST_LOG_ODDS
        yield [feature, concept, _how_often(gap), size, p_value, matters]

        # More events alone shift all rows' values, and a changed effect those without the outcome.
        # An offset shifts both.
        spared = [
            flags & (sample.label == 0) for flags, sample in zip(measured, samples, strict=True)
        ]
        shifts, p_values = zip(difference(parts, measured), difference(parts, spared), strict=True)
        shift = min(shifts, key=abs) if shifts[0] * shifts[1] > 0 else 0.0
        variance = np.cov(parts[1], aweights=samples[1].weight * measured[1]) if shift else 0.0
        matters = abs(shift) >= max(SMALLEST_LOG_ODDS, SMALLEST_SHIFT * float(variance) ** 0.5)
        # Sicker patients shift values too, but then the model's level stays right.
        expected = max(abs(shift), whole_shift * np.sign(shift))
        is_case_mix = abs(excess) < min(max(2 * error, abs(shift) / 2), expected - 3 * error)
        feature, finding = _most_shifted(moved.reindex(columns), records)
        size = abs(shift) * np.average(measured[0], weights=samples[0].weight)
        finding = CASE_MIX if is_case_mix else finding
        yield [feature, concept, finding, size, max(p_values), matters and not is_case_mix]


def _means(table: pd.DataFrame, weight: np.ndarray) -> pd.Series:
    """Of each column's known values."""
    values = table.to_numpy(float)
    total = pd.Series(weight @ np.nan_to_num(values), table.columns)
    return total / (weight @ ~np.isnan(values))


def _standardised_shift(here: Rows, source: Rows) -> pd.Series:
    local, others = (side.features.select_dtypes("number") for side in (here, source))
    mean = _means(others, source.weight)
    spread = _means((others - mean) ** 2, source.weight) ** 0.5
    return (_means(local, here.weight) - mean) / spread.where(others.max() > others.min())


def _most_shifted(moved: pd.Series, records: FeatureRecords) -> tuple[str, str]:
    if moved.isna().all():
        return moved.index[0], "values differ"
    feature = str(moved.abs().idxmax())
    if sign := FREQUENCY_SIGNS.get(records[feature].aggregate or ""):
        return feature, _how_often(sign * moved[feature])
    return feature, f"values run {'higher' if moved[feature] > 0 else 'lower'}"


def _how_often(gap: float) -> str:
    return MORE_OFTEN if gap > 0 else LESS_OFTEN
