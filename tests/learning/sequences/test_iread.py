from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from models_py.analyses.bench import Bench
from models_py.analyses.effects import section as effects
from models_py.analyses.effects.contributions import contributions
from models_py.analyses.effects.importances import trees_of
from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.comparison.result import compute
from models_py.evaluation.settings import Settings
from models_py.learning.estimators import iread
from models_py.learning.risk_model import validation_parts
from models_py.learning.sequences.file import STEP
from tests.support import needs_modules

needs_modules("lightgbm")


@pytest.fixture(scope="module", autouse=True)
def short_training():
    quick = {"epochs": 4, "units": 16, "learning_rate": 0.02}
    with pytest.MonkeyPatch.context() as patch:
        spec = replace(iread.IREAD, build=lambda seed: iread.Iread(seed, tuned=quick))
        patch.setattr(iread, "IREAD", spec)
        yield


@pytest.fixture(scope="module")
def store(store_of, courses):
    return store_of(*courses(), aggregates=["last", "max"])


@pytest.fixture(scope="module")
def trained(store):
    settings = Settings("task", ["iread"])
    task = load_task(store, settings)
    model = build_models(settings, task.sequences)["iread"]
    rows = model.rows(task)
    a, b = (rows[task.positions(site)] for site in "ab")
    return model.recipe.fit(a), a, b, model.recipe


def test_it_is_the_mean_of_two_halves_that_both_learn_recalibrated_on_validation_rows(trained):
    fitted, a, b, _ = trained
    model = fitted.model
    halves = [model.lstm_.risk(b.features), model.trees_.risk(b.features)]
    assert min(roc_auc_score(b.label, each) for each in halves) > 0.9
    assert fitted.risk(b.features) == pytest.approx(
        model.calibration_.of_log_odds(logit(sum(halves) / 2))
    )
    held = a[validation_parts(a.label, a.facts["patient"].to_numpy(), 0) == 0]
    assert fitted.risk(held.features).mean() == pytest.approx(held.label.mean(), abs=0.03)
    assert model.lstm_.network_.encoder.cells.num_layers == 2


def test_shap_values_add_up_to_the_trees_log_odds(trained):
    fitted, _, b, _ = trained
    found = contributions(trees_of(fitted), b.features)
    assert not found.is_sampled
    expected = logit(fitted.model.trees_.risk(b.features))
    assert (found.values.sum(axis=1) + found.base).to_numpy() == pytest.approx(expected, abs=1e-6)


def test_selection_reaches_both_halves_and_fine_tuning_ignores_a_rows_place(trained):
    fitted, a, b, recipe = trained
    narrowed = recipe.changed(select="top", top_features=1).fit(a).model
    assert narrowed.summaries_ == ["lactate_last_24h", "lactate_max_24h"]
    assert narrowed.lstm_.scaling_.channels == ["lactate"]
    tuned = fitted.fine_tuned(b)
    assert STEP not in {model_input.feature for model_input in tuned.model.encoder_.inputs}
    assert np.isfinite(tuned.risk(b.features)).all()


def test_selection_takes_a_channel_that_is_also_a_feature(store_of, courses):
    cohort, measured = courses(stays=30)
    store = store_of(cohort, measured.replace("lactate", "urine"), concepts=["urine"])
    settings = Settings("task", ["iread"], max_correlation=0.99)
    task = load_task(store, settings)
    model = build_models(settings, task.sequences)["iread"]
    assert "urine_sum_24h" in task.features and "urine_sum_24h" in task.sequences.channels.names
    # Present twice, it would be dropped for its likeness to itself.
    assert model.recipe.select(model.rows(task)).count("urine_sum_24h") == 1


def test_effects_rank_the_planted_concept_first(store):
    settings = Settings("task", ["iread"], ["external"], analyses=["effects"], folds=2)
    section = effects.run(Bench(compute(load_task(store, settings), settings), store))
    by_site = section.data["importances"].set_index("concept").groupby("site")["importance"]
    assert by_site.idxmax().to_dict() == {"a": "lactate", "b": "lactate"}
