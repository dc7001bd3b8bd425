"""A model of a table of features: how each becomes inputs, a head, and a last correction."""

from functools import partial
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models_py.learning.correction import Correction
from models_py.learning.heads import Head, risk_of
from models_py.learning.inputs import Input, matrix_of
from models_py.learning.plain import Plain

MOST_INPUTS = 10_000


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
