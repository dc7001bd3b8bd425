"""Whether a change in AUROC is put down to the right cause.

The model of `home` is tested at sites whose patients are more alike, the same or more varied, all
with its effects; and at one where the strongest effect is reversed.
"""

from functools import partial

import numpy as np

from simulations import Cell, evaluate
from simulations.worlds import BENT, HOURLY, World

SITES = {
    "alike": {"case_mix": 0.7},
    "same": {},
    "varied": {"case_mix": 1.3},
    "reversed": {"reverses": True},
}


def causes(world: World, events: int, model: str, generator: np.random.Generator) -> dict:
    patients = world.patients_for(events)
    # `home` is the largest, and so the only source that is kept.
    home = world.site("home", patients + 1, generator)
    away = [world.differing(**how).site(name, patients, generator) for name, how in SITES.items()]
    options = {"strategies": ["local", "external"], "most_sources": 1, "site_loss": False}
    parts = evaluate(home, *away, models=[model], **options).case_mix
    figures = {}
    for site in parts.query("train_sites == 'home'").itertuples():
        figures |= {
            f"{site.test_site}: change": site.change,
            f"{site.test_site}: from case mix": site.case_mix,
            f"{site.test_site}: effects worse": site.effects_high < 0,
            f"{site.test_site}: effects better": site.effects_low > 0,
        }
        if site.test_site == "same":
            figures["same: case mix differs"] = not site.case_mix_low <= 0 <= site.case_mix_high
    return figures


CELLS = [
    Cell(f"{world.name}, {events} events, {model}", partial(causes, world, events, model), runs)
    for world, events, model, runs in [
        (BENT, 50, "logistic", 40),
        (HOURLY, 100, "logistic", 15),
        (BENT, 100, "xgboost", 15),
    ]
]
