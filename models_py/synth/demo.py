"""The sites of `wardhouse demo`: two usual hospitals, and three that each differ in one way.

`python benchmarks/error_rates.py demo` tells whether the answers that they get are right.
"""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from models_py.synth import DEFAULT_STAYS
from models_py.synth.course import Course
from models_py.synth.profiles import Profile
from models_py.synth.sites import SitePlan, usual_plans

SEED = 0
TASK = "mortality_24h"
# No `leave_one_out`: its model would mix the planted differences, and so blur each.
COMPARED = {"models": ["logistic"], "strategies": ["local", "external", "pooled"]}
PREDICTION_MINUTE = 24 * 60
# All five formats record these, so that the sites differ in what was planted and in little else.
FEATURES = [
    "age", "heart_rate", "map", "respiratory_rate", "spo2", "fio2", "gcs_motor", "lactate",
    "creatinine", "albumin",
]  # fmt: skip

# Answers need patients, and the build's time goes on rows, so the charting is sparse.
USUAL = Profile("usual", monitor_every_hours=4, nursing_every_hours=8)


class Hospital(NamedTuple):
    plan: SitePlan
    planted: str
    expected: str  # at the planned size
    answers: tuple[str, ...]  # those that `expected` stands for


HOSPITALS = {
    "synthetic_aumc": Hospital(
        SitePlan("aumc", 1300, replace(USUAL, name="cancer", unforeseeable_deaths_per_hour=0.003)),
        planted="A cancer centre. More patients die, even among those who look well.",
        expected="recalibrate, update or pool",
        answers=("recalibrate", "update", "pool"),
    ),
    "synthetic_eicu": Hospital(
        SitePlan("eicu", 1300, replace(USUAL, name="alike")),
        planted="Nothing. Its patients are like those of synthetic_mimic_iv.",
        expected="use that hospital's model as it is",
        answers=("adopt",),
    ),
    "synthetic_hirid": Hospital(
        SitePlan("hirid", 2000, replace(USUAL, name="neuro", deadliest_organ="brain")),
        planted="A neurological unit. Death follows coma, not lung failure.",
        expected="update a model, or train its own",
        answers=("update", "local"),
    ),
    "synthetic_local": Hospital(
        # As bromocresol purple reads against bromocresol green.
        SitePlan("local", 1300, replace(USUAL, name="assay", charting_bias={"albumin": -0.6})),
        planted="Its assay reads albumin 0.6 g/dL lower, so patients look sicker than they are.",
        expected="correct the level of risk, alone or in a pooled model",
        answers=("correct_intercept", "pool"),
    ),
    "synthetic_mimic_iv": Hospital(
        SitePlan("mimic_iv", 5000, USUAL),
        planted="Nothing. It is the usual hospital.",
        expected="as the largest, learn from its own patients: update, pool or train its own",
        answers=("update", "local", "pool"),
    ),
}


def demo_plans(stays: int | None) -> dict[str, SitePlan]:
    """With `stays`, every site has that many."""
    plans = {site: hospital.plan for site, hospital in HOSPITALS.items()}
    # Two emergency departments, so that their tasks have a transfer to show.
    plans |= usual_plans(DEFAULT_STAYS, ["mimic_iv_ed"] * 2)
    if stays is None:
        return plans
    return {site: plan._replace(stays=stays) for site, plan in plans.items()}


def task_rows(site: str, course: Course) -> pd.DataFrame:
    """The demo's task straight from the simulation, to try many draws without building each."""
    stays = course.stays.query(
        f"age >= 18 and not is_step_down and los_minutes >= {PREDICTION_MINUTE}"
    )
    first_day = course.measurements.query(f"minute >= 0 and known_minute < {PREDICTION_MINUTE}")
    values = first_day[first_day["concept"].isin(FEATURES)].groupby(["stay_id", "concept"])["value"]
    windows = [
        values.agg(aggregate).unstack().add_suffix(f"_{aggregate}_24h")
        for aggregate in ("last", "mean", "min", "max")
    ]
    return (
        stays[["stay_id", "age"]]
        .assign(
            site=site,
            patient_id=f"{site} " + stays["patient_id"].astype(str),
            label=stays["died_in_unit"].astype(int),
        )
        .join(pd.concat(windows, axis="columns"), on="stay_id")
    )
