"""How often tests.csv finds a difference between models that are equally good.

Every input is measured three times with independent errors, and each of three models reads its
own measurements. With small errors the models are near twins, and differ mostly by their training.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from xgboost import XGBClassifier

from simulations import Cell, evaluate
from simulations.worlds import BENT, HOURLY, World

LEARNERS = {
    "logistic": LogisticRegression(solver="newton-cholesky"),
    "xgboost": XGBClassifier(n_estimators=20, max_depth=3, max_bin=32, n_jobs=1),
}


def reading(copy: str, learner: str) -> Pipeline:
    columns = make_column_transformer((SimpleImputer(), make_column_selector(f"_{copy}$")))
    return make_pipeline(columns, LEARNERS[learner])


def measured(
    world: World, site: pd.DataFrame, copies: str, error: float, generator: np.random.Generator
) -> pd.DataFrame:
    values = site[world.features]
    noisy = [
        (values + generator.normal(0, error, values.shape)).add_suffix(f"_{copy}")
        for copy in copies
    ]
    return pd.concat([site.drop(columns=world.features), *noisy], axis="columns")


def across_sites(
    generator: np.random.Generator,
    world: World,
    sites: int,
    strategy: str,
    error: float,
    learner: str = "logistic",
    copies: str = "abc",
) -> dict[str, float]:
    patients = world.patients_for(40)
    frames = [
        measured(world, world.site(f"s{number}", patients, generator), copies, error, generator)
        for number in range(sites)
    ]
    models = {copy: reading(copy, learner) for copy in copies}
    result = evaluate(*frames, models=models, strategies=[strategy], folds=2)
    tests = result.tests.dropna(subset="p_value")
    return {
        "tests": len(tests),
        "p under 0.05": (tests["p_value"] < 0.05).mean(),
        "any adjusted p under 0.05": (tests["p_holm"] < 0.05).any(),
    }


def cell(world: World, sites: int, strategy: str, error: float, learner: str, runs: int) -> Cell:
    name = f"{world.name}, {sites} sites, {strategy}, {learner}, errors of {error}"
    run = partial(
        across_sites, world=world, sites=sites, strategy=strategy, error=error, learner=learner
    )
    return Cell(name, run, runs)


# Splits, and models from single other sites, get no p-value.
CELLS = [
    cell(BENT, 5, "local", 1, "logistic", 40),
    cell(BENT, 5, "leave_one_out", 0.3, "xgboost", 30),
    cell(HOURLY, 5, "leave_one_out", 1, "logistic", 20),
]
