"""`site_by="hospital"` where hospitals are small, and their effects on the log-odds are known."""

from functools import partial

import numpy as np
from scipy.special import expit, logit

from models_py import api
from simulations import Cell, evaluate
from simulations.worlds import BENT, HOURLY, World

# No hospital is scored alone: that takes most of a run's time, and has no bearing on the rest.
NO_RESULTS = api.StrategySpec("None", lambda site, sites: [])


def small_hospitals(
    generator: np.random.Generator,
    world: World,
    hospitals: int,
    patients: int,
    spread: float,
    model: str,
) -> dict[str, float]:
    """`patients` is the median size."""
    sizes = np.ceil(patients * generator.lognormal(0, 0.7, hospitals)).astype(int)
    rows = world.with_truth("all", sizes.sum(), generator)
    hospital = np.arange(hospitals).repeat(sizes * world.hours)
    usual = rows.pop("true_risk").to_numpy()
    risk = expit(logit(usual) + generator.normal(0, spread, hospitals)[hospital])
    label = generator.random(sizes.sum()).repeat(world.hours) < risk
    result = evaluate(
        rows.assign(label=label.astype(int), hospital_id=hospital),
        models=[model],
        strategies=["simulations.small_hospitals:NO_RESULTS"],
        site_by="hospital",
    )
    table = result.analyses["hospitals_estimates"]
    table = table.set_index(table["hospital_id"].astype(int)).sort_index()
    summary = result.analyses["hospitals_spread"].iloc[0]
    # What a hospital's effect multiplies its outcomes by, over the level that all are held to.
    true = np.bincount(hospital, risk) / np.bincount(hospital, usual) * usual.sum() / label.sum()
    return {
        "interval covers": ((table["ci_low"] <= true) & (true <= table["ci_high"])).mean(),
        "raw error": np.sqrt(np.mean((table["observed_expected"] - true) ** 2)),
        "shrunken error": np.sqrt(np.mean((table["shrunken"] - true) ** 2)),
        "spread covered": summary["tau_low"] <= spread <= summary["tau_high"],
        "further covered": np.mean((summary["next_low"] <= true) & (true <= summary["next_high"])),
        "said to differ": summary["tau_low"] > 0,
        "outside the limits for one": (table["p_value"] < 0.05).mean(),
        "any outside the limits for all": (table["p_adjusted"] < 0.05).any(),
    }


def cell(world: World, hospitals: int, patients: int, spread: float, model: str, runs: int) -> Cell:
    name = f"{world.name}, {hospitals} hospitals of {patients}, spread {spread}, {model}"
    sizes = {"hospitals": hospitals, "patients": patients}
    run = partial(small_hospitals, world=world, spread=spread, model=model, **sizes)
    return Cell(name, run, runs)


CELLS = [
    cell(BENT, 150, 10, 0, "logistic", 40),
    cell(BENT, 150, 10, 0.5, "logistic", 30),
    cell(BENT, 40, 60, 0.5, "xgboost", 15),
    cell(HOURLY, 40, 30, 0, "logistic", 30),
]
