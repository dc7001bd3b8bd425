"""A model of a table of features: how each becomes inputs, a head, and a last correction."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import expit

from models_py.bundles.heads import Head
from models_py.bundles.plain import Plain, Text, require
from models_py.learning.offset_logistic import log_odds

ROWS_AT_ONCE = 10_000
MOST_INPUTS = 10_000


class Measured(Plain):
    feature: Text
    within: tuple[float, float] | None = None  # other values count as missing
    arcsinh: bool = False  # taken first

    def values(self, features: pd.DataFrame) -> np.ndarray:
        values = features[self.feature].to_numpy("float32").astype(float)
        values = np.arcsinh(values) if self.arcsinh else values
        if self.within is None:
            return values
        return np.where((values >= self.within[0]) & (values <= self.within[1]), values, np.nan)


class Number(Measured):
    kind: Literal["number"] = "number"
    fill: float | None = None
    centre: float = 0.0
    scale: float = Field(default=1.0, gt=0)
    clip: float | None = Field(default=None, gt=0)

    def of(self, features: pd.DataFrame) -> np.ndarray:
        values = self.values(features)
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        scaled = (values - self.centre) / self.scale
        return scaled if self.clip is None else scaled.clip(-self.clip, self.clip)


class IsMissing(Measured):
    kind: Literal["is_missing"] = "is_missing"

    def of(self, features: pd.DataFrame) -> np.ndarray:
        return np.isnan(self.values(features))


class IsAmong(Plain):
    kind: Literal["is_among"] = "is_among"
    feature: Text
    levels: list[Text | None]

    def of(self, features: pd.DataFrame) -> np.ndarray:
        values = features[self.feature]
        named = [each for each in self.levels if each is not None]
        return (values.isin(named) | (values.isna() & (None in self.levels))).to_numpy()


Input = Annotated[Number | IsMissing | IsAmong, Field(discriminator="kind")]


def matrix_of(inputs: Sequence[Input], features: pd.DataFrame) -> np.ndarray:
    """In float32, on which the models were trained: a tree's cut may lie on such a number."""
    matrix = np.empty((len(features), len(inputs)), dtype="float32", order="F")
    for column, each in zip(matrix.T, inputs, strict=True):
        column[:] = each.of(features)
    return matrix


class Correction(Plain):
    """Of the log-odds: a line, plus `added`, which is interpolated between the points `at`."""

    intercept: float = 0.0
    slope: float = Field(default=1.0, gt=0)
    at: list[float] = []
    added: list[float] = []

    @model_validator(mode="after")
    def _points_pair_up(self) -> Self:
        is_sound = len(self.at) == len(self.added) and self.at == sorted(self.at)
        require(is_sound, "a correction needs rising points, each with what it adds")
        return self

    def of_log_odds(self, odds: np.ndarray) -> np.ndarray:
        added = np.interp(odds, self.at, self.added) if self.at else 0
        return expit(self.intercept + self.slope * odds + added)

    def of(self, risk: np.ndarray) -> np.ndarray:
        return self.of_log_odds(log_odds(risk))


class Tabular(Plain):
    kind: Literal["tabular"] = "tabular"
    inputs: list[Input] = Field(min_length=1, max_length=MOST_INPUTS)
    head: Head
    correction: Correction | None = None

    @model_validator(mode="after")
    def _head_fits(self) -> Self:
        self.head.check(len(self.inputs))
        return self

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        risk = np.empty(len(features))
        for start in range(0, len(features), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            risk[rows] = self.head.risk(matrix_of(self.inputs, features.iloc[rows]).astype(float))
        return self.correction.of(risk) if self.correction else risk
