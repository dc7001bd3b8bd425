"""False alarms of the control charts over two years, and how often they find a change."""

from functools import partial

import numpy as np
import pandas as pd

from models_py import api
from simulations import Cell
from simulations.worlds import BENT, HOURLY, World

MONTHS = 24
CHANGED_FROM = 21  # the last quarter


def alarms(
    world: World, events: int, change: str, period: str, generator: np.random.Generator
) -> dict:
    patients = world.patients_for(events)
    rows = world.with_truth("here", patients, generator)
    # Months of unequal size, some three times the others.
    sizes = 2 + np.sin(np.arange(MONTHS))
    month = generator.choice(MONTHS, patients, p=sizes / sizes.sum())
    if change == "sicker in winter":
        is_sick = rows["true_risk"].to_numpy()[:: world.hours] > 0.15
        moves = is_sick & (generator.random(patients) < 0.15)
        month = np.where(moves, month // 12 * 12 + month % 3, month)
    month = month.repeat(world.hours)
    is_late = month >= CHANGED_FROM
    if change == "half of the events lost":
        is_lost = (generator.random(patients) < 0.5).repeat(world.hours)
        rows["label"] *= ~(is_late & is_lost)
    if change == "an input moves by half a deviation":
        rows["x1"] += 0.5 * is_late
    rows = rows.assign(admission_year=2020 + month // 12, admission_month=1 + month % 12)
    result = api.validate(
        rows, column="true_risk", strategies=["as_given"], answer=False, period=period, jobs=1
    )
    by_metric = result.analyses["over_time_performance"].groupby("metric")["is_out"].any()
    inputs: pd.DataFrame = result.analyses["over_time_inputs"]
    return {**by_metric, "inputs": inputs["is_out"].any()}


CELLS = [
    Cell(
        f"{world.name}, {events} events, by {period}, {change}",
        partial(alarms, world, events, change, period),
        runs,
    )
    for world, events, change, period, runs in [
        (BENT, 160, "no change", "quarter", 120),
        (BENT, 160, "no change", "month", 120),
        (HOURLY, 200, "no change", "quarter", 400),
        (BENT, 480, "sicker in winter", "quarter", 60),
        (BENT, 480, "half of the events lost", "quarter", 20),
        (BENT, 160, "an input moves by half a deviation", "quarter", 20),
    ]
]
