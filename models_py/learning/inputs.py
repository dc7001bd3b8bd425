"""How a feature becomes one column of a model's matrix.

A bundle holds these as they are, so they are part of its format: see models_py/bundles.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from models_py.learning.plain import Plain, Text


class Measured(Plain):
    feature: Text
    within: tuple[float, float] | None = None  # other values count as missing
    arcsinh: bool = False  # taken first

    def values(self, features: pd.DataFrame, precision: type = float) -> np.ndarray:
        values: np.ndarray = features[self.feature].to_numpy("float32").astype(precision)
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

    def of(self, features: pd.DataFrame, precision: type) -> np.ndarray:
        values = self.values(features, precision)
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        scaled = (values - self.centre) / self.scale
        return scaled if self.clip is None else scaled.clip(-self.clip, self.clip)


class IsMissing(Measured):
    kind: Literal["is_missing"] = "is_missing"

    def of(self, features: pd.DataFrame, precision: type) -> np.ndarray:
        return np.isnan(self.values(features, precision))


class IsAmong(Plain):
    kind: Literal["is_among"] = "is_among"
    feature: Text
    levels: list[Text | None]  # None is the unknown level

    def of(self, features: pd.DataFrame, precision: type) -> np.ndarray:
        values = features[self.feature]
        named = [level for level in self.levels if level is not None]
        return values.isin(named).to_numpy() | (None in self.levels and values.isna().to_numpy())


Input = Annotated[Number | IsMissing | IsAmong, Field(discriminator="kind")]


def matrix_of(
    inputs: Sequence[Input], features: pd.DataFrame, precision: type = float
) -> np.ndarray:
    """In float32, on which the models were trained: a tree's cut may lie on such a number.

    `precision` is that of the steps on the way. A bundle's format fixes it at float64.
    """
    matrix = np.empty((len(features), len(inputs)), dtype="float32", order="F")
    for column, model_input in zip(matrix.T, inputs, strict=True):
        column[:] = model_input.of(features, precision)
    return matrix
