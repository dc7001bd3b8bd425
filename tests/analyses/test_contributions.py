from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from models_py.analyses.effects.contributions import OTHERS, contributions
from models_py.analyses.effects.curves import effect_curve
from models_py.analyses.effects.shapley import sampled_shapley
from models_py.analyses.effects.terms import coefficients
from models_py.analyses.effects.tree import shown_tree
from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.learning.offset_logistic import log_odds
from models_py.learning.rows import Rows
from tests.hand_made import records_of
from tests.support import needs_modules

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture(scope="module")
def rows(site_rows):
    table = site_rows("a", rows=600)
    table = table.assign(patient=np.arange(len(table)), lactate=100 + 10 * table["lactate"])
    features = table[["sex", "noise_0", "never_recorded", "lactate"]].astype({"sex": "category"})
    return Rows(features, table)


def fit(name, rows, **options):
    return build_models(Settings("t", models=[name], **options))[name].recipe.fit(rows)


@pytest.mark.parametrize("name", ["logistic", "ebm", "xgboost", "igann", "mlp", "cox"])
def test_contributions_sum_to_the_log_odds_and_find_the_cause(name, rows):
    if name == "igann":
        needs_modules("igann")
    fitted, some = fit(name, rows), rows.features[:30]
    found = contributions(fitted, some, rows.features)
    assert found.is_sampled == (name in ("mlp", "cox"))
    odds = log_odds(fitted.risk(some))
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), odds, atol=1e-3)
    assert found.values.std().idxmax() == "lactate"
    assert found.values["never_recorded"].abs().max() < 1e-6


def test_a_feature_takes_its_gaps_and_levels_with_it(rows):
    fitted = fit("logistic", rows)
    for name in ("sex", "noise_0", "lactate"):
        changed = rows.features.assign(**{name: rows.features[name].array[::-1]})
        old, new = (
            contributions(fitted, each, rows.features, {name: [name]}).values
            for each in (rows.features, changed)
        )
        moved = log_odds(fitted.risk(changed)) - log_odds(fitted.risk(rows.features))
        np.testing.assert_allclose(new[name] - old[name], moved, atol=1e-3)
        np.testing.assert_allclose(new[OTHERS], old[OTHERS], atol=1e-6)


def test_sampled_shapley_values_are_near_the_exact_ones(monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(13, 4)), columns=list("abcd"))
    rows, reference = table[:5], table[5:]

    def predict(x):
        return (np.tanh(x["a"] * x["b"] * x["c"]) + x["c"] * x["d"] + 2 * x["d"]).to_numpy()

    exact, orders = np.zeros(rows.shape), list(permutations(range(4)))
    for order in orders:
        mixed = pd.concat([reference] * len(rows))
        for column in order:
            before = predict(mixed)
            mixed.iloc[:, column] = rows.iloc[:, column].to_numpy().repeat(len(reference))
            exact[:, column] += (predict(mixed) - before).reshape(len(rows), -1).mean(axis=1)
    # The error falls with the square root of the orders walked.
    for walked, error in ((128, 0.16), (8192, 0.02)):
        monkeypatch.setattr("models_py.analyses.effects.shapley.MOST_ORDERS", walked)
        found = sampled_shapley(predict, rows, reference, [[name] for name in "abcd"])
        np.testing.assert_allclose(found, exact / len(orders), atol=error)


@pytest.mark.parametrize("scale", [None, False])
def test_coefficients_are_per_unit(scale, rows):
    fitted = fit("logistic", rows, scale=scale)
    low, high = (log_odds(fitted.risk(rows.features[:1].assign(lactate=x))) for x in (100.0, 101.0))
    found = coefficients(fitted).set_index(["feature", "kind"])["coefficient"].sort_index()
    assert found["lactate", "value"].item() == pytest.approx((high - low).item(), abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_no_point_of_a_curve_has_fewer_than_ten_patients(seed):
    generator = np.random.default_rng(seed)
    patient = generator.integers(60, size=200)
    values = pd.Series(generator.lognormal(size=60)[patient])
    # An effect of 1 for one patient shows which bin holds them.
    weight = 1 / np.bincount(patient)[patient]
    for each in range(0, 60, 12):
        curve = effect_curve(values, (patient == each) * 1.0, patient, weight)
        assert len(curve) > 1
        assert curve["effect"].max() <= 0.1 + 1e-9
        assert not set(curve["value"]) & set(values)


def test_a_tree_stops_before_a_small_group():
    value = np.arange(400.0)
    label = np.where(value < 200, value % 10 == 0, value % 10 != 0)
    rows = Rows(pd.DataFrame({"x": value}), pd.DataFrame({"label": label * 1, "patient": value}))
    for scale in (False, True):
        root = shown_tree(fit("tree", rows, scale=scale), rows)
        assert [each.condition for each in root.children] == ["x ≤ 200", "x > 200"]
        waiting = [root]
        for node in waiting:
            waiting += node.children
            for share in (node.rate, 1 - node.rate):
                assert not 0 < round(400 * node.share * share) < 10
    assert root.rate == label.mean()


def test_columns_are_grouped_by_concept():
    columns = ["gcs_motor_min_6h", "gcs_min_6h", "gcs_last_24h_lag2", "hours_before_unit"]
    assert records_of(columns).by_concept(columns) == {
        "gcs_motor": columns[:1],
        "gcs": columns[1:3],
        "hours_before_unit": columns[3:],
    }
