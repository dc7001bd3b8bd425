import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from models_py.comparison.across_sites import macro_average
from models_py.comparison.bootstrap import estimate
from models_py.comparison.statistics import delong
from models_py.comparison.statistics.paired import critical_difference, paired_tests
from models_py.comparison.statistics.pooling import pool, pool_aurocs

pytestmark = pytest.mark.usefixtures("small_models")


def delong_error(label, *risks, patient=None):
    """Of one AUROC, or of the difference between two."""
    patient = np.arange(len(label)) if patient is None else patient
    pulls = [
        delong.pulls(label, risk, np.ones(len(label)), patient, patient.max() + 1) for risk in risks
    ]
    counts = len(set(patient[label])), len(set(patient[~label]))
    return delong.Placements(pulls[0] - sum(pulls[1:]), *counts).standard_error()


def test_delong_equals_the_papers_formula_over_all_pairs():
    generator = np.random.default_rng(0)
    label = generator.random(80) < 0.3
    risks = (generator.normal(size=(2, 80)) + generator.normal(size=80) + label).round()
    wins = (np.sign(risks[:, label, None] - risks[:, None, ~label]) + 1) / 2
    covariance = (
        np.cov(wins.mean(axis=2)) / label.sum() + np.cov(wins.mean(axis=1)) / (~label).sum()
    )
    assert delong_error(label, risks[0]) ** 2 == pytest.approx(covariance[0, 0])
    assert delong_error(label, *risks) ** 2 == pytest.approx([1, -1] @ covariance @ [1, -1])
    assert delong.p_value(1.959964, 1) == pytest.approx(0.05)


def test_delong_with_several_rows_a_patient_matches_the_spread_over_new_samples():
    generator = np.random.default_rng(0)
    patient = np.repeat(np.arange(150), 6)
    aurocs, errors = [], []
    for _ in range(300):
        frailty, quirk = generator.normal(size=(2, 150))[:, patient]
        label = generator.random(len(patient)) < expit(2 * frailty - 1)
        risk = frailty + 2 * quirk
        aurocs.append(roc_auc_score(label, risk))
        errors.append(delong_error(label, risk, patient=patient))
    assert np.mean(errors) == pytest.approx(np.std(aurocs), rel=0.1)


def test_pooling_equal_variances_is_the_t_interval_and_its_prediction_interval():
    effects = np.array([0.2, 1.1, 0.7, 1.6, 0.4])
    pooled = pool(effects, np.full(5, 0.05))
    assert pooled.tau_squared == pytest.approx(effects.var(ddof=1) - 0.05, abs=1e-4)
    interval = stats.ttest_1samp(effects, 0).confidence_interval()
    assert (pooled.ci_low, pooled.ci_high) == pytest.approx(interval, abs=1e-4)
    reach = stats.t.ppf(0.975, 3) * np.sqrt(pooled.tau_squared + stats.sem(effects) ** 2)
    assert (pooled.next_low, pooled.next_high) == pytest.approx(
        0.8 + reach * np.array([-1, 1]), abs=1e-4
    )


def test_the_next_hospital_falls_in_the_prediction_interval():
    generator = np.random.default_rng(0)
    covered = []
    for _ in range(300):
        *truths, following = expit(generator.normal(1.2, 0.4, 13))
        spread = generator.uniform(0.1, 0.25, 12)
        seen = expit(generator.normal(logit(truths), spread))
        variances = (spread * seen * (1 - seen)) ** 2
        pooled = pool_aurocs(seen, np.full(12, 50), np.full(12, 500), variances)
        covered.append(pooled.next_low < following < pooled.next_high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


def test_a_perfect_auroc_at_a_tiny_hospital_does_not_take_over_the_pool():
    aurocs, variances = np.array([0.8, 0.8, 0.8, 1]), np.array([1e-4, 1e-4, 1e-4, 0])
    pooled = pool_aurocs(aurocs, np.array([500, 500, 500, 5]), np.full(4, 1000), variances)
    assert pooled.value == pytest.approx(0.8, abs=0.01)


def test_the_macro_interval_is_not_moved_by_many_sites_biased_resamples():
    resampled = np.random.default_rng(0).normal(0.35, 0.1, size=(100, 1000))
    resampled[np.arange(100), np.arange(100)] = np.nan
    found = estimate(macro_average(np.column_stack([np.full(100, 0.3), resampled])))
    assert found == pytest.approx([0.3, *stats.norm.interval(0.95, 0.3, 0.01)], abs=0.002)


def test_paired_and_rank_tests_equal_scipy_and_demsar():
    values = pd.DataFrame(
        np.random.default_rng(0).normal([0, 0.3, 1, 2], size=(14, 4)), columns=[*"abcd"]
    )
    found = {each[:3]: each for each in paired_tests(values)}
    assert found["t", "a", "c"][3:5] == pytest.approx(
        tuple(stats.ttest_rel(values["a"], values["c"]))
    )
    assert found["wilcoxon", "a", "c"][3:5] == pytest.approx(
        tuple(stats.wilcoxon(values["a"], values["c"]))
    )
    assert found["friedman", None, None][3:5] == pytest.approx(
        tuple(stats.friedmanchisquare(*values.T.to_numpy()))
    )
    # Demšar (2006), section 3.2.2: four classifiers on 14 data sets.
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    nemenyi = [each for each in found.values() if each.test == "nemenyi"]
    differ = [abs(each.statistic) > critical_difference(4, 14) for each in nemenyi]
    assert [each.p_value < 0.05 for each in nemenyi] == differ
    assert set(differ) == {True, False}
    reversed_ranks = {each[:3]: each for each in paired_tests(values, lower_is_better=True)}
    assert (
        found["mean_rank", "d", None].statistic
        < 2
        < reversed_ranks["mean_rank", "d", None].statistic
    )


def test_differences_losses_and_averages_follow_from_the_aurocs(warehouse, site_rows, computed):
    frames = [site_rows(name) for name in "abcde"] + [site_rows("a_again", 100)]
    home = warehouse(*frames, sites={"a_again": {"population": "a"}})
    result = computed(
        home, models=["logistic", "tree", "news"], strategies=["local", "external"], folds=2
    )
    value = result.metrics.set_index(["metric", "strategy", "train_sites", "test_site", "model"])[
        "value"
    ].sort_index()
    external = value["auroc", "external", "a", "b"]
    ranking = value["auroc_within_fold"]
    abroad = ranking["external", "a", "b"]
    losses = {
        "generalisability_loss": ranking["local", "b", "b"] - abroad,
        "loss_from_source": ranking["local", "a", "a"] - abroad,
        "comparative_loss": abroad.max() - abroad,
    }
    for name, expected in losses.items():
        assert value[name, "external", "a", "b"].to_dict() == pytest.approx(expected.to_dict())

    pair = "test_site == 'b' and train_sites == 'a' and model == 'logistic'"
    (found,) = result.differences.query(
        f"{pair} and versus_model == 'tree' and metric == 'auroc'"
    ).itertuples()
    assert found.difference == pytest.approx(external["logistic"] - external["tree"])
    rows = result.predictions.query("test_site == 'b' and train_sites == 'a'")
    first, second = (rows[rows["model"] == name] for name in ("logistic", "tree"))
    label, patient = first["label"].to_numpy(bool), pd.factorize(first["patient_id"])[0]
    error = delong_error(label, first["prediction"], second["prediction"], patient=patient)
    assert found.p_delong == pytest.approx(delong.p_value(found.difference, error))
    assert found.ci_high - found.ci_low == pytest.approx(2 * 1.96 * error, rel=0.15)

    summary = result.summary.query("model == 'tree' and metric == 'auroc'")
    summary = summary.set_index(["strategy", "train_sites", "average"])
    at_home = [value["auroc", "local", site, site, "tree"] for site in "abcde"]
    from_a = [value["auroc", "external", "a", site, "tree"] for site in "bcde"]
    assert summary.loc[("local", "any", "macro"), "value"] == pytest.approx(np.mean(at_home))
    assert summary.loc[("external", "a", "macro"), "value"] == pytest.approx(np.mean(from_a))
    pooled = summary.loc[("external", "a", "random_effects")]
    assert pooled["next_low"] < pooled["ci_low"] < np.mean(from_a) < pooled["ci_high"]
    assert set(result.tests["blocks"]) == {5}
    assert {"t", "wilcoxon", "friedman", "nemenyi"} <= set(result.tests["test"])
