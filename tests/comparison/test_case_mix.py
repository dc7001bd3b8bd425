import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from models_py import api
from models_py.analyses.report.case_mix import verdict
from models_py.analyses.report.tables import Estimate


def patients(site, count, spread=1.0, effect_of_age=1.0):
    generator = np.random.default_rng([count, *site.encode()])
    lactate, age = generator.normal(0, spread, (2, count))
    label = generator.random(count) < expit(lactate + effect_of_age * age - 1)
    ids = [f"{site}{number}" for number in range(count)]
    columns = {"site": site, "patient_id": ids, "lactate": lactate, "age": age}
    return pd.DataFrame(columns).assign(label=label.astype(int))


def evaluated(*sites, **options):
    usual = {"models": ["logistic"], "strategies": ["local", "external"], "site_loss": False}
    return api.evaluate(pd.concat(sites, ignore_index=True), answer=False, **usual | options)


def auroc_of_the_truth(rows):
    return roc_auc_score(rows["label"], rows["lactate"] + rows["age"])


def best_auroc(spread):
    return auroc_of_the_truth(patients("population", 200_000, spread))


def test_each_cause_is_found_and_the_parts_sum_to_the_change(tmp_path):
    alike, other = patients("alike", 3000, spread=0.5), patients("other", 3000, effect_of_age=0)
    result = evaluated(patients("home", 4000), alike, other, most_sources=1)
    parts = result.case_mix.query("train_sites == 'home'").set_index("test_site")
    assert parts.loc["alike", "case_mix"] == pytest.approx(
        best_auroc(0.5) - best_auroc(1), abs=0.01
    )
    # All that is left to the effects is the luck of these two samples.
    change = auroc_of_the_truth(alike) - auroc_of_the_truth(patients("home", 4000))
    luck = change - (best_auroc(0.5) - best_auroc(1))
    assert parts.loc["alike", "effects"] == pytest.approx(luck, abs=0.01)
    assert parts.loc["other", "case_mix"] == pytest.approx(0, abs=0.01)
    lost = auroc_of_the_truth(other) - auroc_of_the_truth(patients("home", 4000))
    assert parts.loc["other", "effects"] == pytest.approx(lost, abs=0.02)
    assert parts.loc["other", "effects_high"] < 0
    total = parts[["case_mix", "effects", "final_fit"]].sum(axis=1)
    assert total.tolist() == pytest.approx((parts["auroc"] - parts["auroc_at_home"]).tolist())
    report = result.save(tmp_path).read_text()
    assert "The patients are harder to rank here. No sign of wrong effects" in report
    assert (tmp_path / "analyses/case_mix_parts.csv").exists()


def test_risks_that_level_off_do_not_turn_case_mix_into_wrong_effects():
    """A deep tree's risks are near 0 and 1 whoever the patients are."""
    tree = {"tree of ours": DecisionTreeClassifier(min_samples_leaf=5, random_state=0)}
    sites = patients("home", 4000), patients("alike", 4000, spread=0.5)
    result = evaluated(*sites, models=[], estimators=tree)
    (parts,) = result.case_mix.query("train_sites == 'home'").itertuples()
    assert parts.change_high < -0.05
    assert parts.effects_low < 0 < parts.effects_high
    assert set(result.metrics["model"]) == set(tree)


def test_without_a_result_at_home_nothing_is_explained():
    assert evaluated(patients("a", 200), patients("b", 200), strategies=["external"]).case_mix.empty


def test_the_words_claim_no_more_than_the_intervals():
    unclear, worse = Estimate(-0.05, -0.12, -0.001), Estimate(-0.05, -0.08, -0.02)
    assert verdict(unclear, unclear) == (
        "No clear difference in case mix. No sign of wrong effects, but they could cost up to 0.12."
    )
    assert "hold less well" in verdict(unclear, worse)
