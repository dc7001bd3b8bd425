"""Each site-robust method against plain pooling, for the report."""

import pandas as pd

from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.tables import Estimate
from models_py.base.errors import argument
from models_py.comparison.contrasts import plain_pooling_of
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.scoring import RANKING
from models_py.comparison.strategies import STRATEGIES
from models_py.learning.robust.method import PLAIN_POOLING

HEADING = "Site-robust training"
EXPLANATION = (
    "Each method learns from the same sites as plain pooling (leave one out), and is tested on the "
    "same rows. A gain is the difference in AUROC within folds, with a paired 95% interval that "
    "resamples patients and holds the fitted models fixed."
)


def robust_section(result: Result) -> dict[str, Section]:
    keys = [key for key in result.scored if plain_pooling_of(key)]
    lines = [_line(result, key) for key in keys if plain_pooling_of(key) in result.scored]
    if not lines:
        option = argument("strategies")
        advice = f"To compare these methods with plain pooling, add leave_one_out to {option}."
        return {"site_robust": Section(HEADING, [advice])} if keys else {}
    table = Table("Gain in AUROC", pd.DataFrame(lines))
    return {"site_robust": Section(HEADING, [EXPLANATION, table])}


def _line(result: Result, key: Key) -> dict:
    plain = key._replace(strategy=PLAIN_POOLING)
    scope = {"model": key.model, "test_site": key.test_site}
    pair = {"strategy": key.strategy, "versus_strategy": plain.strategy}
    gain = _where(result.differences, **scope, **pair, metric=RANKING).iloc[0]
    return {
        "Tested at": key.test_site,
        "Model": result.models[key.model].label,
        "Method": STRATEGIES[key.strategy].label,
        "Plain pooling": f"{result.scored[plain].estimates[RANKING][0]:.3f}",
        "With the method": f"{result.scored[key].estimates[RANKING][0]:.3f}",
        "Gain": Estimate(*gain[["difference", "ci_low", "ci_high"]]).text(3),
    }


def _where(table: pd.DataFrame, **values: str) -> pd.DataFrame:
    return table[(table[list(values)] == list(values.values())).all(axis="columns")]
