"""How often the rankings of features raise an alarm, with and without a planted difference.

python benchmarks/false_alarms.py [SEEDS]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from models_py.analyses.effects.disagreement import disagreement
from models_py.analyses.effects.explained import explain
from models_py.analyses.effects.slopes import site_effects
from models_py.analyses.effects.transfer import rank_concepts
from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.learning.rows import Rows

PATIENTS = {"a": 2000, "b": 1000, "c": 300}
SLOPES = np.array([-0.8, 0.7, 0.6, 0.4, 0, 0, 0, 0])
NAMES = [f"x{index}" for index in range(len(SLOPES))]


def simulate(seed: int, is_planted: bool) -> Rows:
    """Correlated features with gaps, one of them skewed. Planted at b: x0 reversed, x1 offset."""
    generator = np.random.default_rng(seed)
    site = np.repeat(list(PATIENTS), list(PATIENTS.values()))
    values = generator.normal(size=(len(site), len(SLOPES)))
    values += generator.normal(0, 0.5, (len(site), 1))
    is_odd = (site == "b") & is_planted
    odds = values @ SLOPES - 2 - 2 * is_odd * SLOPES[0] * values[:, 0]
    values[:, 1] += is_odd
    values[:, 2] = np.exp(values[:, 2])
    values[generator.random(values.shape) < 0.1] = np.nan
    label = (generator.random(len(site)) < expit(odds)).astype(int)
    facts = pd.DataFrame({"site": site, "label": label, "patient": np.arange(len(site))})
    return Rows(pd.DataFrame(values, columns=NAMES), facts)


def trial(seed: int, is_planted: bool) -> dict[str, bool]:
    rows = simulate(seed, is_planted)
    sites = {name: np.flatnonzero(rows.facts["site"] == name) for name in PATIENTS}
    terms = site_effects(rows, sites, seed)
    recipe = build_models(Settings("simulated", ["logistic"]))["logistic"].recipe
    rankings = {}
    for site in "b" if is_planted else sites:
        is_here = (rows.facts["site"] == site).to_numpy()
        sides = explain(recipe.fit(rows[~is_here]), rows[is_here], rows[~is_here], seed)
        rankings[site] = rank_concepts(*sides, terms, site, len(sites))
    effects = disagreement(terms)
    if not is_planted:
        return {
            "effects, any false alarm": effects["is_flagged"].any(),
            "attribution, any false alarm": pd.concat(rankings)["is_flagged"].any(),
        }
    first = rankings["b"][:2].query("is_flagged")
    return {
        "effects, reversal first": effects["feature"][0] == "x0" and effects["is_reversed"][0],
        "effects, another flagged": effects["is_flagged"][1:].any(),
        "attribution, both first": set(first["feature"]) == {"x0", "x1"},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="?", default=200)
    seeds = parser.parse_args().seeds
    for is_planted, count in ((False, seeds), (True, seeds // 5)):
        totals = pd.DataFrame(trial(seed, is_planted) for seed in range(count)).sum()
        for name, total in totals.items():
            print(f"{name}: {total} of {count}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
