"""A model of a table of features: how each becomes inputs, a head, and a last correction."""

from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import expit

from models_py.learning.heads import Head, risk_of
from models_py.learning.inputs import Input, matrix_of
from models_py.learning.offset_logistic import log_odds
from models_py.learning.plain import Plain, require

MOST_INPUTS = 10_000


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
    head: Head = Field(discriminator="kind")
    correction: Correction | None = None

    @model_validator(mode="after")
    def _head_fits(self) -> Self:
        self.head.check(len(self.inputs))
        return self

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        risk = risk_of(self.head, partial(matrix_of, self.inputs), features)
        return self.correction.of(risk) if self.correction else risk
