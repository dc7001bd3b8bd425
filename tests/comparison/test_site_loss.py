import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models_py import api

INPUTS = 40


def site(name, patients, sign=1):
    generator = np.random.default_rng([patients, *name.encode()])
    values = generator.normal(size=(patients, INPUTS))
    odds = sign * 0.8 * values[:, 0] + 0.2 * values[:, 1:].sum(axis=1) - 1.5
    return pd.DataFrame(values).assign(
        site=name,
        patient=[f"{name} {number}" for number in range(patients)],
        label=generator.random(patients) < expit(odds),
    )


def evaluate(*sites, **options):
    usual = {"models": ["logistic"], "strategies": ["local", "external"], "answer": False}
    return api.evaluate(pd.concat(sites, ignore_index=True), jobs=1, **usual | options)


def losses_at(result, test_site):
    chosen = result.metrics.query("strategy == 'external' and test_site == @test_site")
    return chosen.set_index("metric")


def test_one_population_in_a_large_and_a_small_site_loses_by_size_alone(tmp_path):
    result = evaluate(site("large", 3000), site("small", 300))
    large, small = losses_at(result, "large"), losses_at(result, "small")
    assert large["ci_low"]["generalisability_loss"] > 0 > small["value"]["generalisability_loss"]
    for losses in (large, small):
        assert losses["ci_low"]["site_loss"] < 0 < losses["ci_high"]["site_loss"]
        value = losses["value"]
        assert abs(value["site_loss"]) < abs(value["size_loss"])
        assert value["site_loss"] + value["size_loss"] == pytest.approx(
            value["generalisability_loss"]
        )
    page = result.save(tmp_path).read_text()
    assert "What the change of hospital costs" in page
    assert "Worse for coming" not in page


def test_a_reversed_effect_is_put_down_to_the_site():
    result = evaluate(site("large", 3000), site("small", 1000, sign=-1))
    assert losses_at(result, "large")["ci_low"]["site_loss"] > 0.05
    assert losses_at(result, "small")["ci_low"]["site_loss"] > 0.05
    assert "lost to the site" in repr(result)


class Counting(LogisticRegression):
    sizes = []

    def fit(self, X, y):
        self.sizes.append(len(y))
        return super().fit(X, y)


@pytest.fixture
def without_sections(monkeypatch):
    """The fits behind coefficients and causes are no part of the comparison."""
    monkeypatch.setattr("models_py.evaluation.computing.usual_sections", lambda *_: {})


@pytest.mark.parametrize(("options", "folds"), [({}, 5), ({"holdout": True}, 1)])
def test_the_larger_site_is_sampled_to_the_smaller_ones_size_once_for_both_directions(
    options, folds, without_sections
):
    Counting.sizes.clear()
    evaluate(site("large", 3000), site("small", 500), models=[Counting()], **options)
    # The small site's own models have four fifths of it, and so do the references.
    matched = [size for size in Counting.sizes if size == pytest.approx(400, rel=0.13)]
    assert len(matched) == 2 * folds


def test_sites_of_one_size_take_no_further_fit_and_the_option_none_at_all(without_sections):
    counts = []
    for other, site_loss in ((1000, True), (1000, False), (300, False)):
        Counting.sizes.clear()
        result = evaluate(
            site("a", 1000), site("b", other), models=[Counting()], site_loss=site_loss
        )
        assert ("site_loss" in set(result.metrics["metric"])) == site_loss
        counts.append(len(Counting.sizes))
    assert counts == [2 * (5 + 1)] * 3


def test_of_many_sites_only_the_largest_are_sources():
    sites = [site(name, size) for name, size in zip("abcd", (100, 200, 300, 150), strict=True)]
    result = evaluate(*sites, strategies=["external"], most_sources=2)
    sources = result.metrics.groupby("test_site")["train_sites"].agg(set).to_dict()
    assert sources == {"a": {"b", "c"}, "b": {"c", "d"}, "c": {"b", "d"}, "d": {"b", "c"}}
    assert any("2 largest" in caution for caution in result.cautions)
