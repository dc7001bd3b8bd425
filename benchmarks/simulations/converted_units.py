"""Two sites whose patients are alike, or not, and whose laboratories chart in different units."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from models_py import api
from simulations import Cell

PATIENTS = 1000  # a site
ANALYTES = 40  # each is a test of its own

# From creatinine in mg/dL to what the second site's warehouse holds. The first charts to 0.1.
CHARTINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "the same unit": lambda true: true.round(1),
    "another factor": lambda true: true.round(1) * 88.42 / 88.4,
    "whole umol/L": lambda true: (88.4 * true).round() / 88.4,
}


def compared(charting: str, ratio: float, generator: np.random.Generator) -> dict[str, float]:
    first, second = generator.lognormal(0, 0.3, (2, PATIENTS, ANALYTES))
    rows = pd.DataFrame(np.vstack([first.round(1), CHARTINGS[charting](ratio * second)]))
    rows = rows.add_prefix("analyte_").assign(
        site=np.repeat(["a", "b"], PATIENTS),
        patient_id=range(len(rows)),
        label=generator.binomial(1, 0.2, len(rows)),
    )
    options = {"analyses": ["table_one", "shift"], "folds": 2, "answer": False, "jobs": 1}
    found = api.evaluate(rows, ["tree"], ["local"], **options).analyses
    p_values = found["table_one_tests"].query("test == 'kruskal_wallis'")["p_value"]
    return {"p_under_0.05": (p_values < 0.05).mean(), "kl": found["shift_features"]["kl"].mean()}


CELLS = [
    Cell(f"{charting}, {name}", partial(compared, charting, ratio), 5)
    for charting in CHARTINGS
    for name, ratio in (("alike", 1.0), ("4% higher", 1.04))
]
