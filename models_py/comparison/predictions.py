"""Every result's predictions. Only the risks are held: an hourly task has millions of rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from models_py.comparison.fits import Use
from models_py.comparison.job import Answer
from models_py.comparison.task import Task

ROW_COLUMNS = ["stay_id", "patient_id", "prediction_minute", "fold", "label"]
OPTIONAL_COLUMNS = ["part", "sampling_weight", "onset_minute"]


class Key(NamedTuple):
    """What tells one result from another."""

    model: str
    strategy: str
    train_sites: str
    test_site: str


RESULT_KEY = list(Key._fields)


@dataclass(frozen=True)
class Risks:
    """One result's in one repeat, for its site's tested rows in order."""

    risk: np.ndarray
    threshold: np.ndarray | None

    @classmethod
    def of(cls, positions: np.ndarray, answers: list[Answer]) -> "Risks":
        """A row that several answers hold gets their mean."""
        sources = np.bincount(positions)
        tested = np.flatnonzero(sources)

        def mean(values: list[np.ndarray]) -> np.ndarray:
            return np.bincount(positions, np.concatenate(values))[tested] / sources[tested]

        risk = mean([each.risk for each in answers])
        if np.isnan(answers[0].threshold):
            return cls(risk, None)
        return cls(risk, mean([np.full(len(each.risk), each.threshold) for each in answers]))


@dataclass(frozen=True)
class Predictions(Mapping[Key, pd.DataFrame]):
    """A result's table is made when it is asked for."""

    task: Task
    by_repeat: dict[Key, list[Risks]]
    scores: dict[str, str]  # by the model that is that clinical score

    def __iter__(self) -> Iterator[Key]:
        return iter(self.by_repeat)

    def __len__(self) -> int:
        return len(self.by_repeat)

    def __getitem__(self, key: Key) -> pd.DataFrame:
        repeats = range(len(self.by_repeat[key]))
        return pd.concat([self._rows(key, repeat) for repeat in repeats], ignore_index=True)

    def _rows(self, key: Key, repeat: int) -> pd.DataFrame:
        task, found = self.task, self.by_repeat[key][repeat]
        tested = Use(key.test_site, repeat, None, None).rows(task)
        rows = task.rows.filter([*ROW_COLUMNS, *OPTIONAL_COLUMNS]).iloc[tested]
        rows["fold"] = task.splits[repeat].fold[tested]
        rows.insert(len(ROW_COLUMNS), "prediction", found.risk)
        rows["repeat"] = np.int16(repeat)
        if found.threshold is not None:
            rows = rows.assign(threshold=found.threshold, alert=found.risk >= found.threshold)
        if self.scores:
            score = self.scores.get(key.model)
            rows["points"] = task.scores[score].to_numpy()[tested] if score else np.nan
        return rows
