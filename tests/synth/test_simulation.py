from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models_py.base.errors import WardhouseError
from models_py.synth.profiles import COMMUNITY, TEACHING
from models_py.synth.simulation import simulate


@pytest.fixture(scope="module")
def course():
    return simulate(2000)


def first_day(course):
    """Each concept's mean over the first day, and death, for those still in the unit."""
    stays = course.stays.set_index("stay_id").query("los_minutes >= 1440")
    known = course.measurements.query("known_minute < 1440")
    means = known.pivot_table(index="stay_id", columns="concept", values="value")
    return means.reindex(stays.index).assign(age=stays["age"]), stays["died_in_unit"]


def fitted(features, died):
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.05))
    return model.fit(features, died)


def test_case_mix_is_that_of_an_icu(course):
    stays = course.stays
    assert len(stays) == stays["stay_id"].nunique() == 2000
    assert 0.11 < stays["died_in_unit"].mean() < 0.16
    assert (stays["died_in_hospital"] & (stays["discharged_to"] == "ward")).sum() > 20
    assert 1.3 < stays["los_minutes"].median() / 1440 < 3
    assert (stays["age"] < 18).any() and (stays["age"] > 89).any()
    assert (stays.groupby("patient_id")["admission_id"].nunique() > 1).any()


def test_moves_are_contiguous_and_readmissions_are_not(course):
    stays = course.stays
    left_at = stays["admitted_at"] + pd.to_timedelta(stays["los_minutes"], unit="min")
    gap = stays["admitted_at"] - left_at.groupby(stays["admission_id"]).shift()
    gaps = (gap / pd.Timedelta(hours=1)).groupby(stays["arrived_by"])
    assert gaps.count()["admission"] == 0
    assert gaps.max()[["transfer", "step_down"]].tolist() == [0, 0]
    assert gaps.min()["readmission"] >= 3
    starts_episode = stays["arrived_by"].isin(["admission", "readmission"])
    assert (starts_episode == (stays["episode_id"] == stays["stay_id"])).all()


def test_death_ends_the_story(course):
    dead = course.stays.query("died_in_unit")
    assert (dead["death_minute"] == dead["los_minutes"]).all()
    assert dead["stay_id"].isin(course.stays.groupby("patient_id")["stay_id"].last()).all()


def test_events_lie_within_their_stay(course):
    measured = course.measurements.merge(course.stays, on="stay_id")
    assert (measured["minute"] < measured["los_minutes"]).all()
    assert (measured["known_minute"] >= measured["minute"]).all()
    assert not measured.duplicated(["stay_id", "concept", "minute"]).any()
    assert "creatinine" in set(measured.query("minute < 0")["concept"])
    treated = course.treatments.merge(course.stays, on="stay_id")
    assert treated.eval("0 <= start_minute < end_minute <= los_minutes").all()


def test_later_tasks_have_events(course):
    by_stay = course.measurements.groupby(["concept", "stay_id"])
    creatinine = by_stay["value"].agg(["first", "max"]).loc["creatinine"]
    assert 0.08 < (creatinine["max"] >= 1.5 * creatinine["first"]).mean() < 0.4
    assert (by_stay["minute"].min()["culture"] > 12 * 60).sum() > 50

    transfused = course.treatments.query("concept == 'red_cell_transfusion'")["stay_id"].unique()
    lowest = by_stay["value"].min()["hemoglobin"]
    assert lowest[transfused].median() < 8 < lowest.drop(transfused).median()


def test_the_first_day_predicts_death_best_at_the_same_site(course):
    features, died = first_day(simulate(2000, seed=1))
    local, external = (
        roc_auc_score(died, fitted(*first_day(source)).decision_function(features))
        for source in (course, simulate(2000, profile=COMMUNITY))
    )
    assert 0.8 < local < 0.89
    assert 0.7 < external < local - 0.01


def test_an_effect_can_be_reversed(course):
    def albumin_gap(course):
        features, died = first_day(course)
        return features["albumin"][died].mean() - features["albumin"][~died].mean()

    reversed_site = simulate(600, profile=replace(TEACHING, albumin_effect=1))
    assert np.sign([albumin_gap(course), albumin_gap(reversed_site)]).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"stays": 3}, "at least 20 stays"), ({"stays": 30, "seed": -1}, "0 or more")],
)
def test_impossible_requests_are_explained(arguments, message):
    with pytest.raises(WardhouseError, match=message):
        simulate(**arguments)
