"""benchmarks/simulations/demo.py measures how often the answers are right."""

from dataclasses import replace

import pytest

from models_py.base.project import PROJECT_ROOT
from models_py.synth.demo import SEED, USUAL, demo_plans
from models_py.synth.simulation import simulate


@pytest.fixture(scope="module")
def result():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PROJECT_ROOT / "benchmarks")
        from simulations.demo import demo_rows, evaluated
    return evaluated(demo_rows(SEED))


def test_the_answers_differ_and_follow_what_was_planted(result):
    answers = result.answers.set_index("test_site")["answer"]
    assert answers.nunique() >= 3
    assert "cannot_tell" not in set(answers)
    assert "adopt" not in set(answers[["synthetic_aumc", "synthetic_local"]])
    assert answers["synthetic_hirid"] in ("update", "local")


def test_the_planted_inputs_are_named_with_their_sites(result):
    found = set(result.analyses["causes_found"][["odd_site", "kind", "concept"]].itertuples(False))
    assert ("synthetic_local", "values", "albumin") in found
    assert ("synthetic_hirid", "effect", "gcs_motor") in found


def test_a_number_of_stays_is_that_of_every_site():
    assert {plan.stays for plan in demo_plans(50).values()} == {50}


def test_sparse_monitoring_leaves_readings_out_and_changes_none():
    sparse, hourly = (
        simulate(20, profile=replace(USUAL, monitor_every_hours=hours)).measurements.query(
            "concept == 'heart_rate'"
        )
        for hours in (4, 1)
    )
    assert sparse.values.tolist() == hourly[hourly["minute"] // 60 % 4 == 0].values.tolist()
