"""How often the hospitals of `wardhouse demo` get a right answer, with other patients each time.

As in `answers`, it is right if it loses under 1 point of skill against the best of all candidates.
These patients have no known risks, so skill is measured on the outcomes of many fresh ones.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from models_py import api
from models_py.comparison.frame_task import frame_task
from models_py.evaluation.in_memory import FRAME_TASK, USUAL_KEYS, evaluation_of
from models_py.evaluation.settings import Settings
from models_py.synth.demo import COMPARED, HOSPITALS, SEED, task_rows
from models_py.warehouse.features import FeatureRecords
from simulations import Cell
from simulations.answers import as_deployed
from simulations.truth import skill

FRESH_STAYS = 30_000
FRESH_SEED = SEED + 1
IDS = ["site", "stay_id", "patient_id", "label"]
# By odd site, kind and concept.
CAUSES = {
    "albumin": ("synthetic_local", "values", "albumin"),
    "coma": ("synthetic_hirid", "effect", "gcs_motor"),
}
# Where death follows coma, the signs of lung failure matter less.
PLANTED_AT = {"albumin": "synthetic_local"} | dict.fromkeys(
    ["gcs_motor", "fio2", "spo2", "respiratory_rate"], "synthetic_hirid"
)


def demo_rows(seed: int) -> pd.DataFrame:
    sites = [task_rows(site, hospital.plan.simulate(seed)) for site, hospital in HOSPITALS.items()]
    return pd.concat(sites, ignore_index=True)


def evaluated(table: pd.DataFrame) -> api.Evaluation:
    """As `api.evaluate`, but told which columns are of one concept, as a warehouse tells it."""
    settings = Settings(FRAME_TASK, **COMPARED)
    task = frame_task(table, USUAL_KEYS, settings)
    records = FeatureRecords.of(
        replace(feature, concept=name.rsplit("_", 2)[0]) for name, feature in task.records.items()
    )
    return evaluation_of(replace(task, records=records), settings, store=None, jobs=1)


@cache
def fresh_rows(site: str) -> pd.DataFrame:
    return task_rows(site, HOSPITALS[site].plan._replace(stays=FRESH_STAYS).simulate(FRESH_SEED))


def regrets(table: pd.DataFrame, site: str) -> pd.Series:
    """The points that each candidate loses against the best."""
    features, fresh = list(table.columns.drop(IDS)), fresh_rows(site)
    inputs, died = fresh[features].astype("float32"), fresh["label"].to_numpy()
    candidates = as_deployed(table, features, site, COMPARED["models"])
    skills = pd.Series({key: skill(died, model.risk(inputs)) for key, model in candidates.items()})
    return skills.max() - skills


def judged_causes(found: pd.DataFrame) -> dict[str, bool]:
    """An input is rightly blamed if it was changed at the hospital or at the model's source."""

    def is_right(cause: Any) -> bool:
        site = PLANTED_AT.get(cause.concept)
        is_odd = pd.isna(cause.odd_site) or cause.odd_site == site
        return is_odd and site in (cause.test_site, *cause.train_sites.split("+"))

    named = set(found[["odd_site", "kind", "concept"]].itertuples(index=False))
    figures = {f"names {name}": cause in named for name, cause in CAUSES.items()}
    rates = found[found["kind"] == "rate"]
    figures["names the death rate"] = "synthetic_aumc" in set(rates["test_site"])
    inputs = found[found["concept"].fillna("") != ""]
    return figures | {"blames an input wrongly": not all(map(is_right, inputs.itertuples()))}


def judged(seed: int) -> dict[str, float]:
    table = demo_rows(seed)
    result = evaluated(table)
    figures, right_answers = {}, set()
    for site, answer in result.answers.set_index("test_site").iterrows():
        option, lost = answer["answer"], regrets(table, site)
        regret = lost.get((option, answer["model"], answer["train_sites"]), np.nan)
        right_answers |= {option} if regret < 1 else set()
        at_site = {
            "right": regret < 1,
            "cannot tell": option == "cannot_tell",
            "wrong": regret >= 1,
            "as expected": option in HOSPITALS[site].answers,
            "regret": regret,
            "regret of adopting": lost["adopt"].min(),
        }
        figures |= {f"{site} {name}": figure for name, figure in at_site.items()}
    figures["three different right answers"] = len(right_answers) >= 3
    return figures | judged_causes(result.analyses["causes_found"])


CELLS = [Cell("any seed", lambda generator: judged(generator.integers(FRESH_SEED + 1, 2**31)), 30)]
