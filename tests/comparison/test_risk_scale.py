"""Risks stay on the population's scale, and the split does not pass for a finding."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.learning.recipe import Recipe
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")


def two_sites(rows):
    """Their outcome rates are about 2% and 11%, and a feature tells them apart."""
    generator = np.random.default_rng(0)
    site, marker = generator.integers(2, size=rows), generator.normal(size=rows)
    label = (generator.random(rows) < expit(marker - 4.5 + 2 * site)).astype(int)
    features = pd.DataFrame({"marker": marker, "site": site}, dtype="float32")
    return Rows(features, pd.DataFrame({"label": label, "patient": np.arange(rows)})), site


def logistic(**options):
    return build_models(Settings("any", models=["logistic"], **options))["logistic"].recipe


def test_sites_sampled_at_different_rates_pool_to_their_true_rates():
    everyone, site = two_sites(60_000)
    rate = everyone.facts["label"].groupby(site).transform("mean").to_numpy()
    chance = np.where(everyone.label, 1, 4 * rate / (1 - rate))
    weighted = Rows(everyone.features, everyone.facts.assign(sampling_weight=1 / chance))
    sample = weighted[np.random.default_rng(1).random(len(site)) < chance]
    risk = logistic().fit(sample).risk(everyone.features)
    for each in (0, 1):
        assert risk[site == each].mean() == pytest.approx(rate[site == each][0], rel=0.15)


def test_balanced_class_weights_are_undone():
    everyone, _ = two_sites(10_000)
    plain = logistic(tune="grid")
    balanced = Recipe(plain.estimator, {"class_weight": ["balanced"]}, plain.settings)
    risk = balanced.fit(everyone).risk(everyone.features)
    assert risk.mean() == pytest.approx(everyone.label.mean(), rel=0.1)


def test_recalibration_makes_no_difference_in_ranking(warehouse, site_rows, computed):
    home = warehouse(site_rows("a"), site_rows("b", 100))
    strategies = ["external", "recalibrated", "augmented"]
    found = computed(home, models=["logistic"], strategies=strategies).differences
    assert "augmented" in set(found.query("versus_strategy == 'external'").strategy)
    recalibrated = found.query("strategy == 'recalibrated'").set_index("metric")
    assert recalibrated.difference["auroc_within_fold"].tolist() == pytest.approx([0, 0])
    assert recalibrated.difference["auroc"].tolist() == pytest.approx([0, 0])
