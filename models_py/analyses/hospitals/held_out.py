"""Risks for every hospital's rows, from models that never saw that hospital or its patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench
from models_py.comparison.models import Model
from models_py.comparison.sites import Site, largest_first
from models_py.learning.given import with_risks
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows

GROUPS = 5  # a fit for each of hundreds of hospitals would take too long


class FitFailed(Exception):
    """Its message may quote a patient's value."""


def dealt(hospitals: Sequence[Site]) -> list[list[str]]:
    """Groups of about one size. The deal looks at no outcome."""
    names = [hospital.name for hospital in largest_first(hospitals)]
    return [names[start::GROUPS] for start in range(GROUPS)]


def held_out_risks(bench: Bench, model: Model, hospitals: Sequence[Site]) -> pd.DataFrame:
    """The task's tested rows at these hospitals, with their `group` and `risk`."""
    task = bench.result.task
    patient = task.rows["patient"].to_numpy()
    may_train = task.training_positions(*(hospital.name for hospital in hospitals))
    arguments, tables = [], []
    for number, names in enumerate(dealt(hospitals)):
        in_group = task.positions(*names)
        training = may_train[~np.isin(patient[may_train], patient[in_group])]
        tested = in_group[task.rows["is_tested"].to_numpy()[in_group]]
        if len(tested):
            arguments.append((model.recipe, model.rows(task), training, tested))
            tables.append(task.rows.iloc[tested].assign(group=number))
    risks = bench.map(_risks, arguments, "Holding out hospitals")
    for outcome in risks:
        if isinstance(outcome, str):
            raise FitFailed(outcome)
    return pd.concat(tables, ignore_index=True).assign(risk=np.concatenate(risks))


def _risks(
    recipe: Recipe, rows: Rows, training: np.ndarray, tested: np.ndarray
) -> np.ndarray | str:
    try:
        learnt_from = recipe.training_rows(rows, training)
        return rows.apply(with_risks(recipe.fit(learnt_from), learnt_from).risk, tested)
    except Exception as error:  # any estimator's error: the other models go on
        return f"{type(error).__name__}: {error}"
