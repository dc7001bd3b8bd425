import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal

from models_py.learning import updating
from models_py.learning.departures import Departure, measure_departures
from models_py.learning.estimators.logistic import RidgeLogistic
from models_py.learning.offset_logistic import fit_shift
from models_py.learning.options import FitOptions
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows
from models_py.learning.updating import fit_update, updated


def patients(count, inputs=8, added=0.0, seed=0):
    """The model's log-odds, inputs, facts and true risks. It misses `added` times the inputs."""
    generator = np.random.default_rng(seed)
    matrix = generator.standard_normal((count, inputs))
    odds = matrix[:, 0] + matrix[:, 1] - 2
    truth = expit(odds + (matrix * added).sum(axis=1))
    label = (generator.random(count) < truth).astype(int)
    return odds, matrix, pd.DataFrame({"label": label, "patient": np.arange(count)}), truth


def coefficients(update):
    return np.r_[update.intercept, update.slope, update.weights]


def test_a_shift_is_the_intercept_of_a_model_with_an_offset():
    odds, _, facts, _ = patients(500)
    weight = np.random.default_rng(1).integers(1, 5, 500)
    peer = sm.GLM(
        facts["label"], np.ones(500), sm.families.Binomial(), offset=odds + 1, freq_weights=weight
    )
    shift = fit_shift(odds + 1, facts["label"].to_numpy(), weight)
    assert shift == pytest.approx(peer.fit().params.iloc[0], abs=1e-6)


def test_the_posterior_is_that_of_the_mixture_written_out():
    generator = np.random.default_rng(0)
    measured, ridges = np.array([2.0, -1, 0.5]), generator.uniform(0, 3, (2, 3))
    standouts = np.vstack([np.zeros(3), generator.normal(0, 2, (2, 3))])
    prior = generator.dirichlet(np.ones(6))
    parts = [np.diag(ridge) + np.outer(out, out) for ridge in ridges for out in standouts]
    evidence = [multivariate_normal(cov=part + np.eye(3)).logpdf(measured) for part in parts]
    chances = softmax(np.log(prior) + evidence)
    kept = np.array([part @ np.linalg.inv(part + np.eye(3)) for part in parts])
    means = kept @ measured
    squares = chances @ (means**2 + kept.diagonal(axis1=1, axis2=2))

    departure = Departure(measured, ridges, standouts, prior.reshape(2, 3))
    assert departure.chances == pytest.approx(chances)
    assert departure.expected == pytest.approx(chances @ means)
    assert departure.shrunk == pytest.approx(means[chances.argmax()])
    assert (departure.draw(100_000, generator) ** 2).mean(axis=0) == pytest.approx(
        squares, rel=0.02
    )


def test_departures_are_standard_normal_where_the_model_is_right():
    samples = (measure_departures(*patients(600, seed=seed)[:3]) for seed in range(150))
    deviates = np.array([np.r_[one.level.measured, one.effects.measured] for one in samples])
    assert deviates.shape[1] == 9  # of the 8 inputs' directions, the log-odds took one
    assert deviates.std(axis=0) == pytest.approx(1, abs=0.2)


def test_many_patients_give_the_true_risks():
    odds, matrix, facts, truth = patients(20_000, added=np.linspace(-1, 1, 8))
    assert np.abs(fit_update(odds, matrix, facts).risk(odds, matrix) - truth).mean() < 0.01


@pytest.mark.parametrize(("added", "least_share", "most_share"), [(0, 0, 0.01), (-1.5, 0.7, 1.2)])
def test_among_hundreds_of_inputs_only_a_real_difference_is_corrected(
    added, least_share, most_share
):
    odds, matrix, facts, _ = patients(300, inputs=400, added=added * (np.arange(400) == 5))
    weights = fit_update(odds, matrix, facts).weights
    assert least_share <= abs(weights[5]) / 1.5 <= most_share
    assert np.abs(np.delete(weights, 5)).max() < 1.5 / 10


def test_copied_hours_and_common_weights_add_no_evidence():
    odds, matrix, facts, _ = patients(400, added=np.linspace(-0.4, 0.4, 8))
    once = coefficients(fit_update(odds, matrix, facts))
    hours = np.repeat(np.arange(400), 12)
    copied = fit_update(odds[hours], matrix[hours], facts.iloc[hours])
    weighted = fit_update(odds, matrix, facts.assign(sampling_weight=1000))
    assert coefficients(copied) == pytest.approx(once, abs=1e-4)
    assert coefficients(weighted) == pytest.approx(once, abs=1e-4)


def test_a_sample_of_the_non_events_gives_the_populations_risks():
    odds, matrix, facts, truth = patients(20_000, added=np.linspace(-0.5, 0.5, 8))
    is_kept = ((facts["label"] == 1) | (facts["patient"] % 5 == 0)).to_numpy()
    sample = facts.eval("sampling_weight = 5 - 4 * label")[is_kept]
    risk = fit_update(odds[is_kept], matrix[is_kept], sample).risk(odds, matrix)
    assert np.abs(risk - truth).mean() < 0.015


def rows_of(count, ward_effect, seed):
    generator = np.random.default_rng(seed)
    lactate, ward = generator.standard_normal(count), generator.choice(["a", "b", None], count)
    is_missing = generator.random(count) < 0.3
    truth = expit(np.where(is_missing, -ward_effect, lactate) + ward_effect * (ward == "b") - 2)
    features = pd.DataFrame(
        {"lactate": np.where(is_missing, np.nan, lactate), "ward": pd.Categorical(ward)}
    )
    label = (generator.random(count) < truth).astype(int)
    return Rows(features, pd.DataFrame({"label": label, "patient": np.arange(count)})), truth


@pytest.fixture(scope="module")
def source():
    return Recipe(RidgeLogistic(), None, FitOptions()).fit(rows_of(3000, 0, seed=0)[0])


def test_gaps_and_categories_are_corrected_from_a_bounded_sample(source, monkeypatch):
    local, truth = rows_of(20_000, 1.5, seed=1)
    monkeypatch.setattr(updating, "MOST_VALUES", 2 * 5000)
    sizes = []

    def counted(odds, matrix, facts):
        sizes.append(len(facts))
        return fit_update(odds, matrix, facts)

    monkeypatch.setattr(updating, "fit_update", counted)
    assert np.abs(updated(source, local, 0).risk(local.features) - truth).mean() < 0.015
    assert sizes == [5000]


def test_a_site_with_none_of_the_inputs_gets_its_outcome_rate(source):
    local, _ = rows_of(500, 1.5, seed=1)
    empty = Rows(local.features.where(np.zeros(local.features.shape, dtype=bool)), local.facts)
    risk = updated(source, empty, 0).risk(empty.features)
    assert risk == pytest.approx(local.label.mean(), abs=1e-5)
