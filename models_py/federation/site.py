"""One hospital's side of a federation."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.privacy import TOO_SMALL, may_describe_outcomes
from models_py.federation import summaries
from models_py.federation.agreement import agreed, encoder_of, trimming_of
from models_py.federation.algorithms import ALGORITHMS
from models_py.federation.gate import Gate
from models_py.federation.merging import distinct, without_rare_levels, without_rare_numbers
from models_py.federation.messages import Message, digest
from models_py.learning.cleaning import without_sparse_rows
from models_py.learning.risk_model import validation_parts
from models_py.learning.rows import Rows
from models_py.learning.sequences.scaling import with_logarithms


class Participant:
    """Holds the site's own training rows, and answers the server's steps."""

    def __init__(
        self, name: str, rows: Rows, gate: Gate | None = None, sequences: Any = None
    ) -> None:
        self._sequences = sequences  # for a model that reads them
        self.name, self._rows, self._gate = name, rows, gate or Gate()
        self._prepared: tuple[str, Prepared] | None = None

    def answer(self, step: str, request: Message) -> Message:
        """`step` is one of summaries.STEPS, or `<algorithm>.<one of its steps>`."""
        algorithm, _, name = step.rpartition(".")
        steps = ALGORITHMS[algorithm].steps if algorithm else summaries.STEPS
        if name not in steps:
            raise unknown_name("step", name, steps)
        agreement = agreed(request)
        key = digest(agreement)
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = key, Prepared(self._usable(agreement), agreement, self._sequences)
        return self._gate.release(step, steps[name](self._prepared[1], request))

    def _usable(self, agreement: Message) -> Rows:
        rows = without_sparse_rows(self._rows, agreement.get("max_missing"))
        if not may_describe_outcomes(rows.facts):
            raise WardhouseError(f"{self.name} can send nothing: it has {TOO_SMALL}.")
        return rows


class Prepared:
    """A site's rows under what has been agreed so far. This is the `site` that a step gets."""

    def __init__(self, rows: Rows, agreement: Message, sequences: Any = None) -> None:
        self.rows, self.agreement, self.sequences = rows, agreement, sequences
        self.label = rows.label
        self.patient = np.unique(rows.facts["patient"], return_inverse=True)[1]
        self.patients = distinct(self.patient)
        self._cache: dict[str, Any] = {}

    def cached(self, name: str, make: Callable[[], Any]) -> Any:
        if name not in self._cache:
            self._cache[name] = make()
        return self._cache[name]

    @cached_property
    def weight(self) -> np.ndarray:
        """Brings sites to one sampling rate for each outcome. All 1 where they already share it."""
        return self.rows.weight / self.agreement["heaviest"][self.label]

    @cached_property
    def is_held(self) -> np.ndarray:
        """The rows of a fifth of the patients, for early stopping."""
        return validation_parts(self.label, self.patient, self.agreement["seed"]) == 0

    @cached_property
    def features(self) -> pd.DataFrame:
        features = trimming_of(self.agreement).apply(self.rows.features).copy(deep=False)
        if self.sequences:
            features = with_logarithms(features)
        for name, column in features.items():
            if not pd.api.types.is_numeric_dtype(column):
                features[name] = without_rare_levels(column, self.patient)
                continue
            values = column.to_numpy()
            if (merged := without_rare_numbers(values, self.patient)) is not values:
                features[name] = merged
        return features

    @cached_property
    def matrix(self) -> np.ndarray:
        """The model's inputs. No column sets 1 to 9 patients apart from the rest."""
        return self.encoded(np.arange(len(self.label)))

    def encoded(self, rows: np.ndarray) -> np.ndarray:
        features = self.features.iloc[rows]
        matrix, patient = encoder_of(self.agreement).matrix(features), self.patient[rows]
        for column in matrix.T:
            column[:] = without_rare_numbers(np.ascontiguousarray(column), patient)
        return matrix
