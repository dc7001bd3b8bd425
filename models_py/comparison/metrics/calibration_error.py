"""How far risks are from outcome rates, without the part that is only noise."""

import numpy as np
from scipy import sparse

from models_py.comparison.metrics import MetricSpec
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.scored_rows import ScoredRows, without_interval

BINS = 10


def calibration_error(rows: ScoredRows) -> dict[str, Measure]:
    """The mean gap between risk and outcome rate, over tenths of risk.

    Absolute gaps would turn noise into error. So a patient's own gap counts in the direction in
    which the other patients of that tenth are out, and by how clearly they are. Under true risks
    the two are independent, and the mean is 0 however few the events or alike a patient's rows.

    A gap no larger than its noise counts only in part, so an interval would often miss it.
    """
    shares = np.linspace(0, 1, BINS + 1)[1:-1]
    edges = np.quantile(rows.risk, shares, weights=rows.weight, method="inverted_cdf")
    cells = (np.searchsorted(edges, rows.risk), rows.patient)
    by_patient = sparse.coo_array((rows.weight * (rows.label - rows.risk), cells)).tocsr().tocoo()
    tenth, gap = by_patient.row, by_patient.data
    others_gap = np.bincount(tenth, gap)[tenth] - gap
    others_noise = np.sqrt((np.bincount(tenth, gap**2)[tenth] - gap**2).clip(min=0))
    clarity = np.divide(others_gap, others_noise, out=np.zeros(len(gap)), where=others_noise > 0)
    return {"calibration_error": without_interval(gap @ np.tanh(clarity) / rows.weight.sum())}


CALIBRATION_ERROR = MetricSpec(calibration_error)
