"""How often the hospitals of `wardhouse demo` get a right answer, with other patients each time.

As in `answers`, it is right if it loses under 1 point of skill against the best of all candidates.
These patients have no known risks, so skill is measured on the outcomes of many fresh ones.
"""

from functools import cache

import numpy as np
import pandas as pd

from models_py.synth.demo import HOSPITALS, MODELS, SEED, task_rows
from simulations import Cell, evaluate
from simulations.answers import as_deployed
from simulations.truth import skill

FRESH_STAYS = 30_000
FRESH_SEED = SEED + 1
IDS = ["site", "stay_id", "patient_id", "label"]


@cache
def fresh_rows(site: str) -> pd.DataFrame:
    return task_rows(site, HOSPITALS[site].plan._replace(stays=FRESH_STAYS).simulate(FRESH_SEED))


def regrets(table: pd.DataFrame, site: str) -> pd.Series:
    """The points that each candidate loses against the best."""
    features, fresh = list(table.columns.drop(IDS)), fresh_rows(site)
    inputs, died = fresh[features].astype("float32"), fresh["label"].to_numpy()
    candidates = as_deployed(table, features, site, MODELS)
    skills = pd.Series({key: skill(died, model.risk(inputs)) for key, model in candidates.items()})
    return skills.max() - skills


def judged(seed: int) -> dict[str, float]:
    sites = [task_rows(site, hospital.plan.simulate(seed)) for site, hospital in HOSPITALS.items()]
    table = pd.concat(sites, ignore_index=True)
    answers = evaluate(table, models=MODELS, answer=True).answers.set_index("test_site")
    figures, right_answers = {}, set()
    for site, answer in answers.iterrows():
        option, expected, lost = answer["answer"], HOSPITALS[site].answer, regrets(table, site)
        regret = lost.get((option, answer["model"], answer["train_sites"]), np.nan)
        right_answers |= {option} if regret < 1 else set()
        at_site = {
            "right": regret < 1,
            "cannot tell": option == "cannot_tell",
            "wrong": regret >= 1,
            "as expected": option == expected,
            "regret": regret,
            "regret of the expected": lost[expected].min(),
            "regret of adopting": lost["adopt"].min(),
        }
        figures |= {f"{site} {name}": figure for name, figure in at_site.items()}
    return figures | {"three different right answers": len(right_answers) >= 3}


CELLS = [
    Cell("the demo's own patients", lambda generator: judged(SEED), 1),
    Cell("other patients", lambda generator: judged(generator.integers(FRESH_SEED + 1, 2**31)), 30),
]
