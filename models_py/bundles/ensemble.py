"""iREAD as plain data: the mean risk of a network and of trees, recalibrated."""

from typing import Literal

import numpy as np
import pandas as pd

from models_py.bundles.network import Channel, SequenceNetwork
from models_py.bundles.predictor import Tabular
from models_py.learning.correction import Correction
from models_py.learning.inputs import Input
from models_py.learning.plain import Plain
from models_py.learning.sequences.channels import Channels
from models_py.learning.sequences.file import Sequences


class Ensemble(Plain):
    kind: Literal["ensemble"] = "ensemble"
    network: SequenceNetwork
    trees: Tabular
    calibration: Correction
    correction: Correction | None = None

    @property
    def inputs(self) -> list[Input]:
        return [*self.network.inputs, *self.trees.inputs]

    @property
    def channels(self) -> list[Channel]:
        return self.network.channels

    def wanted(self, absent: list[str]) -> Channels:
        return self.network.wanted(absent)

    def risk(self, features: pd.DataFrame, sequences: Sequences) -> np.ndarray:
        mean = (self.network.risk(features, sequences) + self.trees.risk(features)) / 2
        risk = self.calibration.of(mean)
        return self.correction.of(risk) if self.correction else risk
