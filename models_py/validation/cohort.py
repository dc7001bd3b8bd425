"""The rows that given models must score, and what each model makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError, unknown_name
from models_py.comparison.given import GivenModel
from models_py.comparison.reading import COHORT_COLUMNS, OPTIONAL_COLUMNS, ROW_KEY
from models_py.validation.options import ReadingOptions
from models_py.warehouse.features import read_features
from models_py.warehouse.store import Store

STAY_KEY = ["site", "stay_id"]
MAY_HAVE_LEARNT = (
    "Nothing has checked that {} did not learn from these patients. If it did, every result of it "
    "is too good."
)


@dataclass(frozen=True)
class Cohort:
    task: str
    rows: pd.DataFrame  # in order, with `patient`. Those of a data frame keep all its columns
    store: Store | None  # None for a data frame
    options: ReadingOptions

    @property
    def warehouse(self) -> Store:
        if self.store is None:
            raise WardhouseError("That needs a warehouse: of a data frame, only name its columns.")
        return self.store

    @cached_property
    def is_repeated(self) -> bool:
        return bool(self.rows.duplicated(STAY_KEY).any())

    @cached_property
    def sites(self) -> list[str]:
        return list(self.rows["site"].unique())

    @cached_property
    def hospitals(self) -> pd.Series:
        return self.of_stays(["hospital_id"]).get("hospital_id", self.rows["site"])

    @cached_property
    def feature_names(self) -> list[str]:
        if self.store is None:
            of_cohort = {*COHORT_COLUMNS, *OPTIONAL_COLUMNS, "patient"}
            return [name for name in self.rows.columns if name not in of_cohort]
        return list(read_features(self.store, self.task)) if self.task in self.store.tasks() else []

    def features(self, names: Sequence[str]) -> pd.DataFrame:
        """Exactly as they are stored."""
        for name in names:
            if name not in self.feature_names:
                raise unknown_name(f"feature of {self.task}", name, self.feature_names)
        if self.store is None:
            return self.rows[list(names)]
        stored = self.store.pandas(f"features.{self.task}", self.sites, [*ROW_KEY, *names])
        return self.rows[ROW_KEY].merge(stored, how="left", validate="one_to_one")[list(names)]

    def of_stays(self, names: Sequence[str]) -> pd.DataFrame:
        """Those of these columns of core.stays, or of a data frame, that there are."""
        if self.store is None:
            return self.rows.filter(list(names))
        present = self.store.sql_arrow("from core.stays limit 0").column_names
        wanted = [name for name in names if name in present]
        stays = self.store.pandas("core.stays", self.sites, [*STAY_KEY, *wanted])
        return self.rows[STAY_KEY].merge(stays, how="left")[wanted]


@dataclass(frozen=True)
class Scores:
    """One given model's."""

    name: str
    model: GivenModel
    values: np.ndarray  # for the cohort's rows; NaN where there is none
    # How an equation names this model under `corrects`. None if it is no file or column.
    reference: dict[str, str] | None
    cautions: list[str] = field(default_factory=list)  # safe to share


def checked(values: np.ndarray, is_points: bool, origin: str, rows: pd.DataFrame) -> np.ndarray:
    """`rows` have the `site` and `stay_id` of each value. NaN is no score."""
    values = np.asarray(values, dtype=float)
    is_wrong = np.isinf(values) if is_points else (values < 0) | (values > 1)
    if is_wrong.any():
        first = np.argmax(is_wrong)
        site, stay = rows[STAY_KEY].iloc[first]
        problem = (
            "which is no number of points. Is there a division by zero?"
            if is_points
            else "and a risk is between 0 and 1. Divide a percentage by 100, or call it points."
        )
        raise WardhouseError(
            f"{origin} gives {values[first]:g} for stay {stay} at site '{site}', {problem}"
        )
    return values


def outcome_cautions(cohort: Cohort, label: str, predicts: str | None) -> list[str]:
    """A model of death in hospital is wrongly blamed for a task that counts only the unit's."""
    known = cohort.of_stays([predicts]) if predicts else pd.DataFrame()
    if predicts not in known:
        return []
    if not (known[predicts].astype("Float64") != cohort.rows["label"]).any():
        return []
    return [
        f"{label} predicts {predicts}, and the outcome of {cohort.task} is another. Its "
        "calibration here is not that for its own outcome."
    ]
