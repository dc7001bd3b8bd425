"""A model from elsewhere, moved towards local patients as far as their evidence goes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

from models_py.learning.departures import Departures, measure_departures
from models_py.learning.encoding import Encoder, Encoding, fit_encoder
from models_py.learning.offset_logistic import fit_logistic, log_odds
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows
from models_py.learning.sequences.file import STEP
from models_py.learning.sequences.recipe import latest_values
from models_py.learning.thinning import thinned

# An update learns from a sample of at most this many values. It takes up to 40 bytes for each.
MOST_VALUES = 10_000_000


@dataclass(frozen=True)
class Update:
    """The new log-odds: a line of the model's own, plus a weight for each input."""

    intercept: float
    slope: float
    weights: np.ndarray

    def risk(self, odds: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        return expit(self.intercept + self.slope * odds + matrix @ self.weights)


@dataclass(frozen=True)
class Updated:
    source: Fitted
    encoder: Encoder
    update: Update
    choices: dict = field(default_factory=dict)

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        matrix = self.encoder.matrix(correctable(self.source, features))
        return self.update.risk(log_odds(self.source.risk(features)), matrix)


def updated(source: Fitted, local: Rows, seed: int) -> Updated:
    most = most_rows(source, local.features)
    local = thinned(local, np.arange(len(local.facts)), most, seed)
    inputs = correctable(source, local.features)
    encoder = encoder_for(inputs, seed)
    update = fit_update(log_odds(source.risk(local.features)), encoder.matrix(inputs), local.facts)
    return Updated(source, encoder, update, source.choices)


def fit_update(odds: np.ndarray, matrix: np.ndarray, facts: pd.DataFrame) -> Update:
    return update_by(measure_departures(odds, matrix, facts), odds, matrix, facts)


def update_by(
    departures: Departures, odds: np.ndarray, matrix: np.ndarray, facts: pd.DataFrame
) -> Update:
    """The intercept is free. The slope and the inputs get the likeliest of their priors."""
    ridge, standout = departures.effects.likeliest
    # Each column is one prior standard deviation long, so that a ridge of 1 serves them all.
    by_ridge = departures.directions * np.sqrt(departures.effects.ridges[ridge])
    by_standout = departures.directions @ departures.effects.standouts[standout]
    directions = np.column_stack([by_ridge, by_standout])
    directions = directions[:, directions.any(axis=0)]
    columns = directions[0] + np.outer(odds, directions[1]) + matrix @ directions[2:]
    label = facts["label"].to_numpy()
    fitted = fit_logistic(columns, label, departures.weight, offset=odds, ridge=1.0)
    added = directions @ fitted[1:]
    return Update(intercept=fitted[0] + added[0], slope=1 + added[1], weights=added[2:])


def correctable(source: Fitted, features: pd.DataFrame) -> pd.DataFrame:
    """The model's inputs. Of a sequence, they are each channel's value at the prediction."""
    inputs = source.inputs(features)
    return latest_values(inputs, source.model.sequences) if STEP in inputs else inputs


def most_rows(source: Fitted, features: pd.DataFrame) -> int:
    return MOST_VALUES // max(correctable(source, features.iloc[:1]).shape[1], 1)


def encoder_for(inputs: pd.DataFrame, seed: int) -> Encoder:
    """At a site that has none of the inputs, only the line is left to correct."""
    if inputs.isna().all(axis=None):
        return Encoder([])
    return fit_encoder(inputs, Encoding(), seed)
