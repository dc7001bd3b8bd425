import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from threadpoolctl import threadpool_limits

from models_py import api


@pytest.fixture
def stays():
    """A row a stay. `theirs` has the right order, and odds that are twice too high."""
    generator = np.random.default_rng(0)
    age, lactate = generator.normal(65, 12, 1500), generator.lognormal(0.5, 0.5, 1500)
    odds = -2 + 0.9 * (lactate - 2) + 0.04 * (age - 65)
    return pd.DataFrame(
        {
            "site": "north",
            "stay_id": 1000 + np.arange(1500),
            "patient_id": np.arange(1500),
            "label": (generator.random(1500) < expit(odds)).astype(int),
            "age": age,
            "lactate": lactate,
            "sex": generator.choice(["female", "male"], 1500),
            "theirs": expit(odds + np.log(2)),
        }
    )


@pytest.fixture
def as_given():
    """Validates as quickly as can be, and gives the run."""

    def validate(rows, **options):
        return api.validate(
            rows, **{"strategies": ["as_given"], "answer": False, "jobs": 1} | options
        )

    return validate


@pytest.fixture
def risks_of(as_given):
    """The one given model's predictions, in the order of stay and time."""

    def predictions(rows, column="prediction", **options):
        table = as_given(rows, **options).predictions
        return table.loc[table["strategy"] == "as_given", column].to_numpy()

    return predictions


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield
