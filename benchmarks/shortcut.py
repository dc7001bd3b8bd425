"""Which site-robust methods resist a planted shortcut? Prints the table of docs/generalisation.md.

python benchmarks/shortcut.py
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models_py.comparison.models import build_models
from models_py.comparison.strategies import STRATEGIES
from models_py.evaluation.settings import Settings
from models_py.learning.rows import Rows
from models_py.learning.sequences.channels import Channels
from models_py.learning.sequences.file import SITE, STEP, Sequences, step_type

SEEDS = 3
MODELS = ["logistic", "xgboost", "gru"]
METHODS = ["coral", "vrex", "fishr", "mldg", "group_dro"]
OUTCOME_RATE = 0.2
CAUSE = 1.2  # standard deviations by which lactate is higher with the outcome, at every site
# Each site's stays, and the same figure for its heart rate: the shortcut.
TRAINING = {
    "one": {"a": (2000, 2.0), "b": (500, 0.0), "c": (500, 0.0)},
    "all": {"a": (1000, 2.0), "b": (1000, 1.0), "c": (1000, 0.5)},
}
TESTED = {"absent": (2000, 0.0), "reversed": (2000, -1.0)}
CHANNELS = Channels(["lactate", "heart_rate"], {}, window_hours=24, lag_hours=0, statics=["age"])
VALUE_AGE_HOURS = 55 / 60  # charted at five past the hour


def simulate(sites: dict[str, tuple[int, float]], seed: int) -> pd.DataFrame:
    """The hours of stays of 3 to 6 hours. Each value is the stay's level with a little noise."""
    generator, hours = np.random.default_rng(seed), []
    for site, (stays, shortcut) in sites.items():
        label = (generator.random(stays) < OUTCOME_RATE).astype("int8")
        stay = np.repeat(np.arange(stays), generator.integers(3, 7, stays))
        values = {
            concept: generator.normal(generator.normal(effect * label)[stay], 0.2)
            for concept, effect in (("lactate", CAUSE), ("heart_rate", shortcut))
        }
        hours.append(pd.DataFrame({"site": site, "stay": stay, "label": label[stay], **values}))
    return pd.concat(hours, ignore_index=True).astype({"stay": "str"})


def as_inputs(hours: pd.DataFrame, path: Path) -> tuple[Rows, Rows, Sequences]:
    """One prediction at the end of each stay: from its means, and from its sequence at `path`."""
    steps = np.zeros(len(hours), step_type(len(CHANNELS.names)))
    steps["value"], steps["age"] = hours[CHANNELS.names], VALUE_AGE_HOURS
    steps.tofile(path)
    stays = hours.groupby(["site", "stay"], sort=False)
    first, last = stays.head(1), stays.tail(1)
    is_charted = np.ones((len(last), len(CHANNELS.names)), dtype=bool)
    facts = last.assign(patient=last.groupby(["site", "stay"]).ngroup()).reset_index(drop=True)
    statics = pd.DataFrame({"age": 60}, facts.index, dtype="float32")
    means = stays[CHANNELS.names].mean().reset_index(drop=True).astype("float32")
    return (
        Rows(statics.join(means), facts),
        Rows(statics.assign(**{STEP: last.index, SITE: facts["site"]}), facts),
        Sequences(CHANNELS, path, first.index.to_numpy(), is_charted, fingerprint=""),
    )


def trial(sites: dict[str, tuple[int, float]], seed: int) -> Iterator[tuple]:
    settings = Settings("simulated", MODELS, METHODS, seed=seed)
    with TemporaryDirectory() as folder:
        means, hourly, sequences = as_inputs(simulate(sites | TESTED, seed), Path(folder, "steps"))
        for name, model in build_models(settings, sequences).items():
            rows, recipe = hourly if model.reads_sequences else means, model.recipe
            training = rows[np.flatnonzero(rows.facts["site"].isin(list(sites)))]
            fits = {
                "no shortcut given": recipe.fit_only(training, ["lactate"]),
                "plain pooling": recipe.fit(training),
            }
            for method in (STRATEGIES[each].site_robust for each in METHODS):
                if method.applies_to(recipe.estimator):
                    fits[method.name] = method.learn(recipe, training)
            for method_name, fitted in fits.items():
                for site in TESTED:
                    test = rows[np.flatnonzero(rows.facts["site"] == site)]
                    auroc = roc_auc_score(test.label, fitted.risk(test.features))
                    yield name, method_name, site, auroc


def main() -> None:
    found = pd.DataFrame(
        [
            (shortcut_at, *each)
            for shortcut_at, sites in TRAINING.items()
            for seed in range(SEEDS)
            for each in trial(sites, seed)
        ],
        columns=["shortcut_at", "model", "method", "tested", "auroc"],
    )
    for (model, method), own in found.groupby(["model", "method"], sort=False):
        cells = own.groupby(["shortcut_at", "tested"], sort=False)["auroc"]
        texts = (f"{each.mean():.3f} ± {each.std():.3f}" for _, each in cells)
        print(f"| `{model}` | {method} | {' | '.join(texts)} |")


if __name__ == "__main__":
    main()
