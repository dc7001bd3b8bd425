import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score, roc_curve

from models_py.analyses.report.net_benefit import net_benefits
from models_py.analyses.report.smooth_curves import smooth_net_benefit, smooth_roc
from models_py.analyses.report.steps import steps
from models_py.comparison.bootstrap import Bootstrap


def predictions(patients, seed):
    """Skewed risks, so that the curves are not binormal."""
    generator = np.random.default_rng(seed)
    risk = expit(generator.gamma(2, 0.8, patients) - 3.5)
    label = generator.random(patients) < risk
    return pd.DataFrame({"prediction": risk, "label": label, "patient_id": range(patients)})


def curves_of(rows, auroc):
    bands, bootstrap = steps(rows, fewest=1), Bootstrap.of_patients(rows, seed=0)
    scored = bootstrap.rows(rows)
    known = net_benefits(scored, bootstrap, bands.edges[::-1])
    return smooth_roc(bands, auroc), smooth_net_benefit(scored, known, reach=0)


@pytest.mark.parametrize("patients", [90, 150, 400, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_an_roc_curve_rises_and_encloses_its_auroc_however_few_its_bands(patients, seed):
    rows = predictions(patients, seed)
    auroc = roc_auc_score(rows["label"], rows["prediction"])
    false, true = smooth_roc(steps(rows, fewest=1), auroc)
    assert np.trapezoid(true, false) == pytest.approx(auroc, abs=1e-6)
    assert (np.diff(true) >= 0).all() and (true[0], true[-1]) == (0, 1)


def test_with_many_patients_the_smooth_curves_are_the_exact_ones():
    rows = predictions(20_000, 0)
    label, risk = rows["label"], rows["prediction"]
    (false, true), benefit = curves_of(rows, roc_auc_score(label, risk))
    is_inner = false > 0.01  # before that the curve is all but upright
    exact_true = np.interp(false, *roc_curve(label, risk)[:2])
    assert true[is_inner] == pytest.approx(exact_true[is_inner], abs=0.015)
    exact = [
        np.where(label, 1, -threshold / (1 - threshold)) @ (risk >= threshold) / len(rows)
        for threshold in benefit["threshold"]
    ]
    assert benefit["net_benefit"].tolist() == pytest.approx(exact, abs=0.002)


def test_the_curves_do_not_show_which_patients_of_a_band_had_the_outcome():
    rows = predictions(400, 1)
    bands = steps(rows, fewest=1)
    top = rows[rows["prediction"] >= bands.floor[0]].sort_values("prediction")
    # The outcome moves from a patient to their neighbour in risk, which bends an exact curve.
    at = np.flatnonzero(np.diff(top["label"].to_numpy(dtype=int)))[0]
    changed = rows.copy()
    changed.loc[top.index[[at, at + 1]], "label"] ^= True
    (roc, benefit), (other_roc, other_benefit) = (curves_of(it, 0.75) for it in (rows, changed))
    assert other_roc[1] == pytest.approx(roc[1])
    one_patient = 1 / len(rows)
    assert (other_benefit - benefit)["net_benefit"].abs().max() < one_patient / 20
