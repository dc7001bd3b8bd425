"""After Lim et al. (2025), who give the parts but not their sizes."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from models_py.base.extras import require_modules
from models_py.learning.correction import centred_isotonic
from models_py.learning.encoding import Fills
from models_py.learning.estimators.xgboost import FEWEST_TREES, MOST_TREES, RIDGE, BoostedTrees
from models_py.learning.fine_tuning import LinearCorrection
from models_py.learning.models import ModelSpec
from models_py.learning.offset_logistic import log_odds
from models_py.learning.risk_model import RiskModel, TabularModel, validation_parts
from models_py.learning.sequences import estimator
from models_py.learning.sequences.file import SITE, STEP, Sequences
from models_py.warehouse.features import FeatureRecords

if TYPE_CHECKING:
    from models_py.learning.sequences.examples import Examples
    from models_py.learning.sequences.training import Training

SETTINGS = estimator.SETTINGS
GRID = {**estimator.GRID, "layers": [2, 3]}

RATE_KEPT_AN_EPOCH = 0.9
PATIENCE_TREES = 30
TREE_SETTINGS = {
    "num_leaves": 15,
    "learning_rate": 0.05,
    "subsample": 0.8,
    "subsample_freq": 1,
    "colsample_bytree": 0.5,
    "max_bin": 63,
    # The same trees in every run, whatever --jobs is.
    "deterministic": True,
    "force_col_wise": True,
    "n_jobs": 1,
    "verbose": -1,
}


class StackedLstm(estimator.SequenceModel):
    def new_network(self, inputs: int, statics: int) -> Any:
        network = super().new_network(inputs, statics)
        network.add_layer_norms()
        return network

    def examples(self, X: pd.DataFrame, y: ArrayLike | None = None) -> "Examples":
        statics = self.required_sequences().channels.statics
        return super().examples(X.filter([*statics, STEP, SITE]), y)

    def training(self) -> "Training":
        from torch.optim.lr_scheduler import ExponentialLR

        schedule = partial(ExponentialLR, gamma=RATE_KEPT_AN_EPOCH)
        return replace(super().training(), balanced=True, schedule=schedule)


class LightTrees(TabularModel):
    """Never refitted on the validation rows, since the mean is recalibrated on them."""

    ENCODING = BoostedTrees.ENCODING

    def _fit_classifier(self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray) -> Any:
        import lightgbm

        held = validation_parts(label, patient, self.random_state) == 0
        ridge = RIDGE * len(patient) / len(np.unique(patient))
        settings = self._settings(**TREE_SETTINGS, reg_lambda=ridge, objective="binary")
        learning, validation = (lightgbm.Dataset(matrix[at], label[at]) for at in (~held, held))
        stop = lightgbm.early_stopping(PATIENCE_TREES, verbose=False)
        trial = lightgbm.train(settings, learning, MOST_TREES, [validation], callbacks=[stop])
        if trial.best_iteration >= FEWEST_TREES:
            return trial
        return lightgbm.train(settings, learning, FEWEST_TREES)

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        return self.classifier_.predict(self.matrix(X), num_threads=1)


class Iread(RiskModel):
    """Takes what a SequenceModel takes, with all the task's features.

    `tuned` is the network's, and `without` names channels that it is not to read.
    """

    def __init__(
        self,
        random_state: int = 0,
        sequences: Sequences | None = None,
        only: list[str] | None = None,
        tuned: dict | None = None,
        without: list[str] | None = None,
        fills: Fills = None,
    ) -> None:
        self.random_state = random_state
        self.sequences = sequences
        self.only = only
        self.tuned = tuned
        self.without = without
        self.fills = fills

    def fit(self, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike) -> Self:
        if self.sequences is None:
            raise ValueError("iread needs the task's sequences")
        channels, seed = self.sequences.channels, self.random_state
        records = channels.records
        self.summaries_ = self._chosen(list(X.columns.drop([STEP, SITE])), records)
        # Selection keeps whole concepts, so that both halves see the same ones.
        concepts = records.by_concept(self.summaries_)
        only = [
            name
            for name in (*channels.names, *X.columns.intersection(channels.statics))
            if records[name].concept in concepts and name not in (self.without or ())
        ]
        tuned = {"layers": 2, **(self.tuned or {})}
        lstm = StackedLstm("lstm", seed, self.sequences, only, tuned, fills=self.fills)
        self.lstm_ = lstm.fit(X, y, groups)
        self.trees_ = LightTrees(seed).fit(X[self.summaries_], y, groups)
        label = np.asarray(y)
        held = validation_parts(label, np.asarray(groups), seed) == 0
        self.calibration_ = centred_isotonic(self._mean_log_odds(X[held]), label[held])
        return self

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        return self.calibration_.of_log_odds(self._mean_log_odds(X))

    @property
    def caution_(self) -> str | None:
        return self.lstm_.caution_

    def fine_tuned(
        self, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike, shift: float
    ) -> RiskModel:
        return _Corrected().fit_from(self, X, y, groups, shift)

    def _mean_log_odds(self, X: pd.DataFrame) -> np.ndarray:
        # The network's own recalibration has undone its balancing, or it would drown the trees.
        return log_odds((self.lstm_.risk(X) + self.trees_.risk(X[self.summaries_])) / 2)

    def _chosen(self, names: list[str], records: FeatureRecords) -> list[str]:
        concepts = records.by_concept(names if self.only is None else self.only)
        return [name for name in names if records[name].concept in concepts]


class _Corrected(LinearCorrection):
    """A row's place in the file of sequences is no feature."""

    def _fit_matrix(self, X: pd.DataFrame) -> np.ndarray:
        return super()._fit_matrix(X.drop(columns=[STEP, SITE]))


def build(seed: int) -> Iread:
    require_modules("iread", "torch", "lightgbm")
    return Iread(seed)


IREAD = ModelSpec(
    label="iREAD",
    description=(
        "The mean risk of a stacked LSTM, trained on balanced batches with a falling learning "
        "rate, "
        "and of LightGBM on the task's features. Both are stopped early, and the mean is "
        "recalibrated "
        "(isotonic), on a fifth of the training patients."
    ),
    reads_sequences=True,
    build=build,
    settings=SETTINGS,
    grid=GRID,
)
