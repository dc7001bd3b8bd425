"""From the warehouse's numbers and categories to one float32 matrix."""

from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from models_py.learning.medians import is_constant
from models_py.learning.neighbours import NeighbourImputer
from models_py.learning.summaries import MOST_CATEGORIES, Summary

# A value far outside the training site's range should not decide a prediction alone.
CLIP_STANDARD_DEVIATIONS = {"min": -5, "max": 5}
# The level that stands for those of few patients. Like one that training lacked, it has no input.
RARE = "(rare)"
RARELY_MISSING_SHARE = 0.01
ROWS_AT_ONCE = 100_000  # scikit-learn's steps each copy their input
MOST_NEIGHBOUR_ROWS = 10_000  # every gap is compared with all of them


@dataclass(frozen=True)
class Encoding:
    impute: str = "median"  # or "knn", "rare" (see FillRareGaps), "none"
    indicators: bool = True
    scale: bool = True
    # Fitted from a Summary of all rows, and so the same whether pooled or federated.
    from_summary: bool = False


class FillRareGaps(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """The median for features that training almost never lacked; other gaps stay gaps.

    Trees send a gap they have not learnt about down a fixed side, so a site without that
    feature would be scored as if every patient had an extreme value.
    """

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        self.n_features_in_ = X.shape[1]
        self.feature_names_in_ = X.columns.to_numpy()
        self.fill_ = X.median().where(X.isna().mean() < RARELY_MISSING_SHARE).to_numpy(np.float32)
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return np.where(X.isna(), self.fill_, X)


def sample_rows(features: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    return features if len(features) <= most else features.sample(most, random_state=seed)


def fit_encoder(
    features: pd.DataFrame, encoding: Encoding, seed: int
) -> tuple[ColumnTransformer, np.ndarray]:
    """The encoder, fitted on a sample where the rows are many, and all rows encoded."""
    if encoding.from_summary and encoding.impute != "knn":
        encoder = encoder_from(Summary.of(features), encoding)
        return encoder, encode(encoder, features)
    most = MOST_NEIGHBOUR_ROWS if encoding.impute == "knn" else ROWS_AT_ONCE
    sample = sample_rows(features, most, seed)
    measured = sample.loc[:, sample.notna().any()]
    if measured.empty:
        raise ValueError("no feature has a value in the training rows")
    numeric = measured.select_dtypes("number").columns
    one_hot = OneHotEncoder(
        categories=_categories(measured.drop(columns=numeric)),
        handle_unknown="ignore",
        max_categories=MOST_CATEGORIES,
        sparse_output=False,
        dtype=np.float32,
    )
    encoder = ColumnTransformer(
        [
            ("numeric", _numeric_steps(encoding), list(numeric)),
            ("category", one_hot, list(measured.columns.drop(numeric))),
        ]
    )
    matrix = np.ascontiguousarray(encoder.fit_transform(sample), dtype=np.float32)
    return encoder, matrix if sample is features else encode(encoder, features)


def _categories(texts: pd.DataFrame) -> list[list] | str:
    if not texts.isin([RARE]).any(axis=None):
        return "auto"
    found = []
    for _, values in texts.items():
        levels = sorted(set(values.dropna().unique()) - {RARE})
        found.append([*levels, np.nan] if values.hasnans or not levels else levels)
    return found


def encoder_from(summary: Summary, encoding: Encoding) -> ColumnTransformer:
    """Takes its columns from a few made-up rows, and its statistics from the summary."""
    kept = summary.measured > 0
    mean, variance, median = summary.mean[kept], summary.variance[kept], summary.median[kept]
    gaps = 1 - summary.measured[kept] / summary.rows
    is_rare = gaps < RARELY_MISSING_SHARE
    values = np.tile(median, (MOST_CATEGORIES, 1)).astype(np.float32)
    values[0, ~is_rare] = np.nan  # only these get an indicator
    made_up = pd.DataFrame(values, columns=np.array(summary.numeric, dtype=object)[kept])
    for name, levels in summary.levels.items():
        if levels:
            made_up[name] = pd.Categorical(list(islice(cycle(levels), len(made_up))))
    encoder, _ = fit_encoder(made_up, replace(encoding, from_summary=False), seed=0)

    filled = gaps * (is_rare if encoding.impute == "rare" else encoding.impute == "median")
    variance = (1 - filled) * (variance + filled * (mean - median) ** 2)
    mean = mean + filled * (median - mean)
    for step in encoder.named_transformers_["numeric"].get_params().values():
        if isinstance(step, FillRareGaps):
            step.fill_ = np.where(is_rare, median, np.nan).astype(np.float32)
        elif isinstance(step, StandardScaler):
            step.mean_, step.var_ = mean, variance
            step.scale_ = np.where(is_constant(mean, variance), 1, np.sqrt(variance))
    return encoder


def encoded_width(encoder: ColumnTransformer) -> int:
    return max(columns.stop for columns in encoder.output_indices_.values())


def encode(encoder: ColumnTransformer, features: pd.DataFrame) -> np.ndarray:
    matrix = np.empty((len(features), encoded_width(encoder)), dtype=np.float32)
    for start in range(0, len(features), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        matrix[rows] = encoder.transform(features.iloc[rows])
    return matrix


def _numeric_steps(encoding: Encoding) -> TransformerMixin:
    clip = FunctionTransformer(
        np.clip, kw_args=CLIP_STANDARD_DEVIATIONS, feature_names_out="one-to-one"
    )
    scale = [StandardScaler(), clip]
    then_scale = scale if encoding.scale else []
    steps = {
        "median": [SimpleImputer(strategy="median"), *then_scale],
        # Always scaled, or the feature with the largest unit would choose the neighbours.
        "knn": [*scale, NeighbourImputer()],
        "rare": [FillRareGaps(), *then_scale],
        "none": then_scale or ["passthrough"],
    }
    values = make_pipeline(*steps[encoding.impute])
    # Not standardised: a rare gap would become huge at a site that lacks the feature.
    return (
        make_union(values, MissingIndicator(error_on_new=False)) if encoding.indicators else values
    )
