import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import d2_log_loss_score

from models_py import Store
from models_py.analyses.answer.choice import Choice, choose
from models_py.analyses.answer.deciding import Answer, decide
from models_py.analyses.answer.section import answer_section
from models_py.analyses.answer.wording import agreement
from models_py.analyses.bench import Bench
from models_py.analyses.report.blocks import Section
from models_py.comparison.splits import patient_fold
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def answered(warehouse, computed):
    def run(*frames, sites=None, **options):
        home = warehouse(*frames, sites=sites)
        result = computed(home, **options)
        return result, decide(Bench(result, Store(home)))

    return run


def with_intercept(rows, intercept):
    chance = np.random.default_rng(1).random(len(rows))
    return rows.assign(label=(chance < expit(2 * rows["lactate"] + intercept)).astype(int))


@pytest.mark.parametrize(
    ("change", "option", "reason"),
    [
        (lambda rows: rows, "adopt", "unbeaten"),
        (lambda rows: with_intercept(rows, -3), "recalibrate", "gain"),
        (lambda rows: rows.eval("lactate = -lactate"), "local", "gain"),
        (lambda rows: rows[:90], "cannot_tell", "few_events"),
        (lambda rows: rows.assign(lactate=0.0), "cannot_tell", "no_skill"),
    ],
    ids=["same", "lower rate", "reversed effect", "tiny", "no signal"],
)
def test_planted_differences_get_their_answer(answered, site_rows, change, option, reason):
    _, verdicts = answered(change(site_rows("a", 2400)), site_rows("b", 2400), holdout=True)
    assert verdicts[0].choice[:2] == (option, reason)


@pytest.mark.parametrize(
    ("gains", "noise", "option"),
    [
        ([0, 0.9, 0.9, 0.9], 0.01, "adopt"),  # certain, but too small to matter
        ([0, 1.5, 1.5, 1.5], 1, "adopt"),  # could be chance
        ([0, 3, 3.5, 3.5], 0.3, "recalibrate"),
        ([0, 0, 1, 4], 0.3, "pool"),
        ([0, 0, 1, 1], 3, "cannot_tell"),  # could be large
    ],
)
def test_the_simplest_option_stands_until_clearly_beaten(gains, noise, option):
    errors = np.random.default_rng(0).normal(0, noise, (4, 1001)) * (np.arange(1001) > 0)
    skill = 20 + np.array(gains)[:, None] + errors
    names = ["adopt", "recalibrate", "local", "pool"]
    assert choose(dict(zip(names, skill, strict=True))).option == option


@pytest.mark.parametrize("options", [{}, {"site_by": "hospital", "holdout": True}])
def test_test_rows_do_not_move_the_choice(answered, site_rows, options):
    rows = site_rows("a", 700).assign(hospital_id=np.tile(["x", "x", "x", "y"], 175))
    is_tested = np.array([patient_fold(0, "a", each, 3) == 0 for each in rows["patient_id"]])
    changed = rows.assign(label=rows["label"] ^ is_tested, noise_0=rows["noise_0"] + 5 * is_tested)
    before, after = (
        answered(each, site_rows("b", 400), **options)[1][0] for each in (rows, changed)
    )
    assert (before.choice, before.best) == (after.choice, after.best)
    assert len(before.best) == 4
    for option, skill in before.validation["skill"].items():
        assert np.array_equal(skill, after.validation["skill"][option])
        assert after.test["auroc"][option][0] < 0.5 < before.test["auroc"][option][0]


def test_a_model_is_not_validated_on_patients_it_has_seen(answered, site_rows):
    from sklearn.neighbors import KNeighborsClassifier

    noise = [site_rows(name, 500).assign(lactate=0.0) for name in "ab"]
    memory = {"memory": KNeighborsClassifier(1)}
    _, verdicts = answered(*noise, models=[], estimators=memory, holdout=True)
    assert all(each[0] < 0.6 for each in verdicts[0].validation["auroc"].values())


def test_the_check_is_the_weighted_skill_of_the_runs_own_predictions(answered, site_rows):
    rows = with_intercept(site_rows("a", 2400), -3).eval("sampling_weight = 2 - label")
    others = site_rows("b", 1200).assign(sampling_weight=1)
    result, verdicts = answered(rows, others, strategies=["external", "recalibrated"])
    tested = result.predictions.query("test_site == 'a' and fold == 0")
    skill = {
        name: d2_log_loss_score(f["label"], f["prediction"], sample_weight=f["sampling_weight"])
        for name, f in tested.groupby("strategy")
    }
    found = answer_section(result, verdicts, {}).data["hospitals"].iloc[0]
    assert found["skill_gain"] == pytest.approx(100 * (skill["recalibrated"] - skill["external"]))
    assert 0 < found["ci_low"] < found["skill_gain"] < found["ci_high"]
    assert "training locally and pooling" in found["not_compared"]


@pytest.mark.parametrize(
    ("recalibrated", "words"), [(5, "bear this out"), (9, "neither confirm"), (15, "disagree")]
)
def test_a_choice_is_borne_out_only_against_every_simpler_option(recalibrated, words):
    noise = np.r_[0, np.linspace(-2, 2, 1000)]
    skill = {"adopt": 0 * noise, "recalibrate": recalibrated + noise, "local": 10 + 0 * noise}
    verdict = Answer(
        None, Choice("local", "gain"), best=dict.fromkeys(skill), test={"skill": skill}
    )
    assert words in agreement(verdict)


def test_the_least_bad_of_useless_options_is_not_borne_out():
    skill = {"adopt": np.full(1001, -20.0), "local": np.full(1001, -5.0)}
    verdict = Answer(
        None, Choice("local", "gain"), best=dict.fromkeys(skill), test={"skill": skill}
    )
    assert "worse than one risk for everyone" in agreement(verdict)


def test_a_real_hospital_is_told_when_its_model_is_synthetic(answered, site_rows):
    frames = site_rows("a", 2400), site_rows("b", 2400)
    result, verdicts = answered(*frames, sites={"b": {"is_synthetic": True}}, holdout=True)
    at_a = answer_section(result, verdicts, {}).blocks[1]
    assert "trained at b (it learnt from synthetic patients)" in at_a.blocks[0]


def test_the_answer_draws_on_the_analyses_that_ran(answered, site_rows):
    frames = site_rows("a", 1500).eval("lactate = -lactate"), site_rows("b", 1500)
    result, verdicts = answered(*frames, holdout=True)
    advice = answer_section(result, verdicts, {}).data["hospitals"]["patients_needed"][0]
    assert "`analyses=['learning_curve']`" in advice
    features = {"test_site": "a", "feature": ["fio2", "albumin"], "is_flagged": [True, False]}
    features["finding"] = "measured less often"
    effects = {"feature": ["lactate"], "is_flagged": True, "is_reversed": True}
    curve = {"test_site": ["a"], "model": "logistic", "training": "local", "versus": "external"}
    curve |= {"patients": 500, "ci_low": 250, "ci_high": np.inf, "share_reached": 0.9}
    curve |= {"smallest_size": 100, "largest_size": 1000}
    sections = {
        "attribution": Section("", [], {"features": pd.DataFrame(features)}),
        "effects": Section("", [], {"disagreement": pd.DataFrame(effects)}),
        "learning_curve": Section("", [], {"break_even": pd.DataFrame(curve)}),
    }
    text = repr(answer_section(result, verdicts, sections).blocks)
    expected = ("fio2 (measured less often)", "lactate (reversed)", "500 (250 to not reached)")
    assert all(each in text for each in expected)
    assert "albumin" not in text


def test_a_run_prints_and_writes_the_answer(warehouse, site_rows, tmp_path, capsys):
    home = warehouse(site_rows("a", 600), site_rows("tiny", events=8))
    settings = Settings("mortality", models=["logistic"], strategies=["local"], folds=2)
    report = evaluate(settings, home, tmp_path, jobs=1).read_text()
    assert "a: the data cannot tell. Fewer than two options" in capsys.readouterr().out
    assert "no external or pooled result" in report
    written = pd.read_csv(tmp_path / "analyses" / "answer_hospitals.csv")
    assert written["answer"].tolist() == ["cannot_tell"] * 2
