import numpy as np
import pandas as pd
import pytest

from models_py.analyses.site_robust import robust_section
from models_py.base.errors import WardhouseError
from models_py.comparison.strategies.site_robust import GROUP_DRO
from models_py.evaluation.settings import Settings
from models_py.learning.estimators import logistic
from models_py.learning.recipe import Recipe
from models_py.learning.robust.reweighting import excess_losses, reweighted
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")

BOTH = ["leave_one_out", "group_dro"]


@pytest.fixture
def three_sites(warehouse, site_rows, monkeypatch):
    """With one round of reweighting: the tests on `shortcut_rows` have all five."""
    monkeypatch.setattr("models_py.learning.robust.reweighting.VALIDATION_PARTS", 1)
    return warehouse(*(site_rows(each).drop(columns="sex") for each in "abc"))


def risks(result, strategy):
    return result.predictions.query("strategy == @strategy")["prediction"].to_numpy()


@pytest.mark.parametrize("model", ["logistic", "xgboost"])
def test_reweighting_is_plain_pooling_at_weight_zero_and_only_then(three_sites, computed, model):
    for weight in (0, 0.01):
        options = {"strategies": BOTH, "penalty_weights": {"group_dro": weight}}
        result = computed(three_sites, models=[model], folds=2, **options)
        robust, plain = risks(result, "group_dro"), risks(result, "leave_one_out")
        assert len(robust) == 600
        assert np.allclose(robust, plain, atol=1e-5) == (weight == 0)


def test_excess_loss_is_weighted_and_zero_for_an_absent_site():
    # The mean of all is (1 + 3 * 3 + 5) / 5 = 3, and the first site's is 10 / 4.
    found = excess_losses(np.array([1, 3, 5]), np.array([1, 3, 1]), np.array([0, 0, 2]), 3)
    assert found == pytest.approx([-0.5, 0, 2])


@pytest.fixture
def shortcut_rows():
    generator = np.random.default_rng(0)
    site, label = np.repeat(["large", "small"], [1800, 200]), generator.integers(2, size=2000)
    shortcut = np.where(site == "large", 2, -2) * (label - 0.5) + generator.normal(size=2000)
    return Rows(
        pd.DataFrame({"shortcut": shortcut, "cause": label + generator.normal(size=2000)}),
        pd.DataFrame({"site": site, "label": label, "patient": np.arange(2000)}),
    )


def test_a_small_site_that_a_shortcut_fails_gains_weight_and_the_shortcut_loses(shortcut_rows):
    rows = shortcut_rows
    weighted = reweighted(logistic.LOGISTIC.build(0), rows, 0.01, seed=0)
    weight = weighted.facts["site_weight"]
    assert weight.mean() == pytest.approx(1)
    assert weight.iloc[-1] > 1 > weight.iloc[0]
    plain, robust = (
        each.fit(logistic.LOGISTIC.build(0)).classifier_.coef_[0] for each in (rows, weighted)
    )
    assert abs(robust[0]) < plain[0] / 2


def test_what_a_method_cannot_serve_is_left_out_with_a_sentence(
    three_sites, warehouse, site_rows, computed
):
    result = computed(
        three_sites, models=["logistic", "tree"], strategies=["coral", "group_dro"], folds=2
    )
    assert {key[:2] for key in result.scored} == {("logistic", "group_dro")}
    assert [note.split(":")[0] for note in result.left_out] == [
        "No coral result for logistic",
        "No coral, group_dro result for tree",
    ]
    assert "add leave_one_out" in robust_section(result)["site_robust"].blocks[0]
    result = computed(warehouse(*map(site_rows, "ab")), strategies=BOTH)
    assert {key.strategy for key in result.scored} == {"leave_one_out"}
    assert "needs two other sites" in result.left_out[0]


def test_the_weight_is_searched_unless_it_is_set(shortcut_rows):
    def chosen(**options):
        settings = Settings("mortality", strategies=BOTH, tune="random", **options)
        recipe = Recipe(logistic.LOGISTIC.build(0), None, settings)
        return GROUP_DRO.learn(recipe, shortcut_rows).choices["penalty_weight"]

    # Nine in ten validation rows come from the site where the shortcut works.
    assert chosen() == min(GROUP_DRO.site_robust.searched)
    assert chosen(penalty_weights={"group_dro": 0.5}) == 0.5


def test_the_report_pairs_each_method_with_plain_pooling(three_sites, computed):
    result = computed(three_sites, strategies=BOTH, holdout=True, repeats=5)
    table = robust_section(result)["site_robust"].blocks[1].cells.set_index("Hospital")
    for site, splits in result.splits.query("metric == 'auroc'").groupby("test_site"):
        auroc = splits.pivot(index="repeat", columns="strategy", values="value")
        gains = auroc["group_dro"] - auroc["leave_one_out"]
        assert float(table.loc[site, "Gain"].split()[0]) == pytest.approx(gains.mean(), abs=6e-4)


@pytest.mark.parametrize(
    "weights", [{"coral": 1}, {"leave_one_out": 1}, {"group_dro": -1}, {"group_dro": np.nan}]
)
def test_a_weight_that_would_be_ignored_or_is_impossible_is_refused(weights):
    with pytest.raises(WardhouseError, match="`penalty_weights`"):
        Settings("mortality", strategies=BOTH, penalty_weights=weights)
