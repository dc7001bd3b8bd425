"""Coverage of the contrasts between subgroups, and of the figures on alerts.

The model is the truth, so observed/expected is alike in every subgroup. Age goes with the risk, so
sensitivity and the alert rate truly differ; their truth comes from a large population.
"""

from functools import cache, partial

import numpy as np
import pandas as pd

from models_py import api
from simulations import Cell
from simulations.worlds import BENT, HOURLY, World

THRESHOLD = 0.15
ETHNICITIES = {"white": 0.65, "black": 0.2, "asian": 0.15}


def with_subgroups(world: World, patients: int, generator: np.random.Generator) -> pd.DataFrame:
    rows = world.with_truth("here", patients, generator)
    at_first = rows["x0"].to_numpy()[:: world.hours]
    by_patient = {
        "age": 65 + 8 * at_first + generator.normal(0, 12, patients),
        "sex": generator.choice(["female", "male"], patients),
        "ethnicity": generator.choice(list(ETHNICITIES), patients, p=list(ETHNICITIES.values())),
    }
    kept = rows[["site", "patient_id", "prediction_minute", "label", "true_risk"]]
    return kept.assign(**{name: values.repeat(world.hours) for name, values in by_patient.items()})


def validated(rows: pd.DataFrame, **options: object) -> api.Evaluation:
    usual = {"answer": False, "jobs": 1, "strategies": ["as_given"]}
    return api.validate(rows, column="true_risk", threshold=f"risk={THRESHOLD}", **usual | options)


@cache
def truth(world: World) -> tuple[pd.Series, pd.Series]:
    result = validated(with_subgroups(world, 100_000, np.random.default_rng(0)), silence_hours=3)
    by_subgroup = result.analyses["fairness_contrasts"].set_index(["level", "metric"])["value"]
    return by_subgroup, result.analyses["alerts_thresholds"].set_index("metric")["value"]


def coverage(world: World, events: int, generator: np.random.Generator) -> dict:
    result = validated(
        with_subgroups(world, world.patients_for(events), generator), silence_hours=3
    )
    by_subgroup, of_site = truth(world)
    covered: dict[str, list[bool]] = {}
    for line in result.analyses["fairness_contrasts"].dropna(subset="contrast").itertuples():
        own, other = (by_subgroup[level, line.metric] for level in (line.level, line.reference))
        true = 1 if line.metric == "observed_expected" else own - other
        covered.setdefault(f"contrast in {line.metric}", []).append(
            line.ci_low <= true <= line.ci_high
        )
    for line in result.analyses["alerts_thresholds"].itertuples():
        covered[line.metric] = [line.ci_low <= of_site[line.metric] <= line.ci_high]
    return {name: np.mean(hits) for name, hits in covered.items()}


CELLS = [
    Cell(f"{world.name}, {events} events", partial(coverage, world, events), runs)
    for world, events, runs in [(BENT, 60, 200), (BENT, 250, 100), (HOURLY, 80, 150)]
]
