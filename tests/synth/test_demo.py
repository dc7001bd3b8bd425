"""benchmarks/simulations/demo.py measures how often the answers are right."""

from dataclasses import replace

import pandas as pd
import pytest

from models_py import api
from models_py.synth.demo import HOSPITALS, MODELS, SEED, USUAL, demo_plans, task_rows
from models_py.synth.simulation import simulate


@pytest.fixture(scope="module")
def result():
    sites = [task_rows(site, hospital.plan.simulate(SEED)) for site, hospital in HOSPITALS.items()]
    return api.evaluate(pd.concat(sites, ignore_index=True), models=MODELS, jobs=1)


def test_the_answers_differ_and_follow_what_was_planted(result):
    answers = result.answers.set_index("test_site")["answer"]
    assert answers.nunique() >= 3
    assert "cannot_tell" not in set(answers)
    assert "adopt" not in set(answers[["synthetic_aumc", "synthetic_local"]])
    assert answers["synthetic_hirid"] in ("update", "local")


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
