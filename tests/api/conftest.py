import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture
def patients():
    """A row a patient at two sites. Risk rises with lactate and age."""
    generator = np.random.default_rng(0)
    age, lactate = generator.normal(65, 12, 1200), generator.lognormal(0.5, 0.5, 1200)
    risk = expit(-2 + 0.9 * (lactate - 2) + 0.04 * (age - 65))
    return pd.DataFrame(
        {
            "site": np.repeat(["north", "south"], 600),
            "patient_id": np.arange(1200),
            "label": (generator.random(1200) < risk).astype(int),
            "age": age,
            "lactate": lactate,
            "sex": generator.choice(["female", "male"], 1200),
        }
    )
