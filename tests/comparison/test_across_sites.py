import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from statsmodels.stats.multitest import multipletests

from models_py.analyses.report.across_sites import across_sections
from models_py.analyses.report.blocks import Table
from models_py.comparison.across_sites import macro_average
from models_py.comparison.bootstrap import estimate
from models_py.comparison.statistics.paired import holm, mean_ranks, paired_t
from models_py.comparison.statistics.pooling import LOG, log_odds_from, pool, pool_aurocs

pytestmark = pytest.mark.usefixtures("small_models")
EFFECTS = np.array([0.2, 1.1, 0.7, 1.6, 0.4, 0.9, 0.1, 1.4])


def pooled_rows(result):
    rows = result.summary.query("average == 'random_effects' and model == 'logistic'")
    return rows.set_index(["strategy", "train_sites", "metric"]).sort_index()


def test_pooling_equal_variances_is_the_t_interval():
    pooled = pool(EFFECTS, np.full(8, 0.05))
    assert pooled.tau_squared == pytest.approx(EFFECTS.var(ddof=1) - 0.05, abs=1e-4)
    interval = stats.ttest_1samp(EFFECTS, 0).confidence_interval()
    assert (pooled.ci_low, pooled.ci_high) == pytest.approx(interval, abs=1e-4)


def test_with_exact_sites_the_further_site_has_the_closed_form_of_a_flat_prior():
    # A flat prior on a normal's standard deviation leaves k - 2 degrees of freedom.
    scale = np.sqrt(8 * EFFECTS.var() / 6 * (1 + 1 / 8))
    pooled = pool(EFFECTS, np.full(8, 1e-8))
    expected = stats.t.interval(0.95, 6, EFFECTS.mean(), scale)
    assert (pooled.next_low, pooled.next_high) == pytest.approx(expected, abs=1e-3)


def test_four_sites_say_nothing_of_a_further_one():
    pooled = pool(EFFECTS[:4], np.full(4, 0.05))
    assert np.isnan([pooled.next_low, pooled.next_high]).all()
    assert pooled.value == pytest.approx(EFFECTS[:4].mean())


def test_the_further_site_is_covered_where_the_spread_is_hard_to_see():
    generator = np.random.default_rng(0)
    covered = []
    for _ in range(300):
        variances = generator.lognormal(0, 0.6, 10)
        pooled = pool(generator.normal(0, np.sqrt(1 + variances)), variances)
        covered.append(stats.norm.cdf(pooled.next_high) - stats.norm.cdf(pooled.next_low))
    assert np.mean(covered) == pytest.approx(0.96, abs=0.02)


@pytest.mark.parametrize("scale", [LOG, log_odds_from(0), log_odds_from(-0.25)])
def test_a_scale_has_its_own_inverse_and_derivative(scale):
    values = np.array([0.01, 0.3, 0.9])
    assert scale.back(scale.forward(values)) == pytest.approx(values)
    slope = (scale.forward(values + 1e-7) - scale.forward(values - 1e-7)) / 2e-7
    assert scale.derivative(values) == pytest.approx(slope, rel=1e-5)


def test_aurocs_are_pooled_as_log_odds():
    aurocs = expit(EFFECTS)
    variances = (0.2 * aurocs * (1 - aurocs)) ** 2
    pooled = pool_aurocs(aurocs, np.full(8, 50), np.full(8, 500), variances)
    assert logit(pooled.value) == pytest.approx(EFFECTS.mean())
    assert pooled.tau_squared == pytest.approx(EFFECTS.var(ddof=1) - 0.2**2, abs=1e-4)


def test_a_perfect_auroc_at_a_tiny_hospital_does_not_take_over_the_pool():
    aurocs, variances = np.array([0.8, 0.8, 0.8, 1]), np.array([1e-4, 1e-4, 1e-4, 0])
    pooled = pool_aurocs(aurocs, np.array([500, 500, 500, 5]), np.full(4, 1000), variances)
    assert pooled.value == pytest.approx(0.8, abs=0.01)


def test_the_macro_interval_is_not_moved_by_many_sites_biased_resamples():
    resampled = np.random.default_rng(0).normal(0.35, 0.1, size=(100, 1000))
    resampled[np.arange(100), np.arange(100)] = np.nan
    found = estimate(macro_average(np.column_stack([np.full(100, 0.3), resampled])))
    assert found == pytest.approx([0.3, *stats.norm.interval(0.95, 0.3, 0.01)], abs=0.002)


def test_ranks_and_tests_equal_scipy_and_statsmodels():
    values = np.random.default_rng(0).normal([0, 0.3, 1, 2], size=(14, 4))
    ranks = stats.rankdata(values, axis=1).mean(axis=0)
    assert list(mean_ranks(pd.DataFrame(values), lower_is_better=True)) == pytest.approx(ranks)
    assert list(mean_ranks(pd.DataFrame(values))) == pytest.approx(5 - ranks)
    expected = tuple(stats.ttest_rel(values[:, 0], values[:, 2]))
    assert paired_t(values[:, 0] - values[:, 2], trains_on_others=False) == pytest.approx(expected)
    p_values = [0.04, 0.001, 0.6, 0.03, 0.7]
    adjusted = [np.nan, *multipletests(p_values, method="holm")[1]]
    assert list(holm(pd.Series([np.nan, *p_values]))) == pytest.approx(adjusted, nan_ok=True)


@pytest.mark.parametrize("sites", [5, 10])
def test_the_corrected_test_keeps_its_rate_when_all_noise_comes_from_pairs_of_sites(sites):
    pairs = np.triu(np.random.default_rng(0).normal(size=(2000, sites, sites)), 1)
    runs = pairs.sum(axis=1) + pairs.sum(axis=2)
    plain, corrected = (
        np.mean([paired_t(differences, trains_on_others)[1] < 0.05 for differences in runs])
        for trains_on_others in (False, True)
    )
    assert plain > 0.12
    assert corrected == pytest.approx(0.05, abs=0.015)


def test_what_is_pooled_and_tested_follows_from_the_sites_own_results(
    warehouse, site_rows, computed
):
    frames = [site_rows(name) for name in "abcde"] + [site_rows("a_again", 100)]
    home = warehouse(*frames, sites={"a_again": {"population": "a"}})
    strategies = ["local", "external", "leave_one_out"]
    result = computed(home, models=["logistic", "tree"], strategies=strategies, folds=2)
    metrics = result.metrics.query("test_site != 'a_again'")
    at_sites = metrics.pivot_table("value", "test_site", ["metric", "strategy", "model"])

    means = result.summary.query("average == 'macro' and metric == 'auroc' and model == 'tree'")
    means = means.set_index(["strategy", "train_sites"])["value"]
    assert means["local", "any"] == pytest.approx(at_sites["auroc", "local", "tree"].mean())
    from_a = metrics.query("strategy == 'external' and train_sites == 'a' and metric == 'auroc'")
    assert means["external", "a"] == pytest.approx(from_a.query("model == 'tree'")["value"].mean())

    pooled = pooled_rows(result)
    benefits = {"net_benefit_0.05", "net_benefit_0.1", "net_benefit_0.2"}
    every = {"auroc", "observed_expected", "calibration_slope", *benefits}
    assert set(pooled.loc["leave_one_out", "any"].index) == every
    assert set(pooled.loc["external", "b"].index) == every
    assert set(pooled.loc["external", "any"].index) == {"auroc"}
    assert set(pooled.loc["local", "any"].index) == {"auroc", *benefits}
    assert pooled.loc["external", "b"]["next_low"].isna().all()  # it has four test sites
    for metric, row in pooled.loc["leave_one_out", "any"].iterrows():
        values = at_sites[metric, "leave_one_out", "logistic"]
        assert row["test_sites"] == "a+b+c+d+e"
        assert values.min() < row["value"] < values.max()
        assert row["next_low"] < row["ci_low"] < values.mean() < row["ci_high"] < row["next_high"]

    tests = result.tests.dropna(subset="p_value")
    of_models = tests.query("compares == 'model'").set_index("strategy")
    assert of_models["test"].to_dict() == {"local": "t", "leave_one_out": "corrected_t"}
    assert "external" not in {*tests["first"], *tests["second"]}
    local = at_sites["auroc", "local"]
    expected = stats.ttest_rel(local["logistic"], local["tree"]).pvalue
    assert of_models.loc["local", "p_value"] == pytest.approx(expected)
    assert tests["p_holm"].min() == pytest.approx(len(tests) * tests["p_value"].min())

    blocks = across_sections(result)["summary"].blocks
    tables = {block.caption: block.cells for block in blocks if isinstance(block, Table)}
    listed = tables.get("Differences in mean AUROC", [])
    assert len(listed) == (tests["p_holm"] < 0.05).sum() == 1
    assert listed.loc[0, "Higher"] == "Logistic regression"  # the truth is logistic


def test_sites_are_chosen_for_calibration_by_size_and_never_by_their_own_events(
    warehouse, site_rows, computed
):
    usual = [site_rows(name) for name in "abc"]
    small, low = site_rows("small", 60, events=25), site_rows("low", events=7)
    result = computed(warehouse(*usual, small, low), strategies=["leave_one_out"])
    sites = pooled_rows(result).loc["leave_one_out", "any"]["test_sites"]
    assert (sites["auroc"], sites["observed_expected"]) == ("a+b+c+low+small", "a+b+c+low")

    # The site with seven events is in the pool, so the report has none of it.
    *_, table, forest = across_sections(result)["summary"].blocks
    assert set(table.cells.iloc[0, 3:]) == {"withheld"}
    names = [label.get_text() for label in forest.figure.axes[0].get_yticklabels()]
    for panel, expected in zip(forest.figure.axes, [set(names), {*"abc"}], strict=False):
        marks = [line for line in panel.lines if len(line.get_xdata()) == 1]
        assert {names[round(mark.get_ydata()[0])] for mark in marks} == expected

    unscored = computed(warehouse(*usual, site_rows("low", events=2)), strategies=["leave_one_out"])
    assert list(pooled_rows(unscored).loc["leave_one_out", "any"].index) == ["auroc"]


def test_a_perfect_ranking_of_many_events_counts_as_a_difference_between_sites():
    def spread(best, its_variance):
        aurocs, variances = np.r_[[0.8] * 5, best], np.r_[[6e-4] * 5, its_variance]
        return pool_aurocs(aurocs, np.full(6, 60), np.full(6, 300), variances).tau_squared

    assert spread(1, 0) == spread(0.9999, 1e-8) > 0.1
