"""What is quicker on many rows gives what the plain way does."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from models_py.comparison.bootstrap import Bootstrap, estimate, weighted
from models_py.comparison.metrics.measures import NearlyLinear
from models_py.comparison.metrics.ranking import auprc, aurocs
from models_py.learning.offset_logistic import MANY_ROWS, fit_logistic


@pytest.mark.parametrize("decimals", [2, 9])
def test_an_expansion_has_the_interval_of_the_same_resamples_taken_exactly(decimals):
    generator = np.random.default_rng(decimals)
    patient = np.arange(9000).repeat(generator.integers(1, 6, 9000))
    risk = expit(-3.6 + generator.normal(size=9000)[patient] + generator.normal(size=len(patient)))
    table = pd.DataFrame(
        {"patient_id": patient, "fold": patient % 5, "prediction": risk.round(decimals)}
    ).assign(label=generator.random(len(risk)) < risk, sampling_weight=1.0 + patient % 3)
    bootstrap = Bootstrap.of_patients(table, seed=0)
    measures = aurocs(rows := bootstrap.rows(table)) | auprc(rows)
    assert all(isinstance(measure, NearlyLinear) for measure in measures.values())

    quick = bootstrap.resample(measures)
    for name, plain in (("auroc", roc_auc_score), ("auprc", average_precision_score)):
        value = plain(table["label"], table["prediction"], sample_weight=table["sampling_weight"])
        assert quick[name][0] == pytest.approx(value)
    for name, exact in zip(measures, weighted([*measures.values()], bootstrap.draws), strict=True):
        assert estimate(quick[name]) == pytest.approx(estimate(exact), abs=0.1 * exact.std())


def test_a_logistic_fit_to_many_rows_is_scikit_learns_and_keeps_its_bounds():
    generator = np.random.default_rng(0)
    matrix, weight = generator.normal(size=(MANY_ROWS + 1, 2)), generator.random(MANY_ROWS + 1)
    label = generator.random(len(matrix)) < expit(-4 + matrix @ [1, -0.5])
    plain = LogisticRegression(C=1 / 50, solver="newton-cholesky", tol=1e-10)
    plain.fit(matrix, label, weight)
    expected = [*plain.intercept_, *plain.coef_[0]]
    assert fit_logistic(matrix, label, weight, ridge=50) == pytest.approx(expected, abs=1e-7)
    assert fit_logistic(matrix, label, slope_bounds=(0.1, None))[2] == 0.1
