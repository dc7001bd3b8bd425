"""Each site-robust method against plain pooling, for the report."""

from collections.abc import Mapping

import pandas as pd

from models_py.analyses.presenting import method, narrow_table
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.drawing import site_label
from models_py.analyses.report.tables import Estimate
from models_py.analyses.running import NOT_RUN
from models_py.base.errors import argument
from models_py.comparison.contrasts import plain_pooling_of
from models_py.comparison.disclosure import Disclosure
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
    gains = {key: _gain(result, key) for key in keys if plain_pooling_of(key) in result.scored}
    if not gains:
        option = argument("strategies")
        advice = f"{NOT_RUN} to compare with plain pooling, add leave_one_out to {option}."
        return {"site_robust": Section(HEADING, [advice])} if keys else {}
    table = narrow_table(
        "AUROC with each method and with plain pooling, and the gain with its 95% interval.",
        pd.DataFrame([_line(result, key, gain) for key, gain in gains.items()]),
        ["Hospital", "Model", "Method"],
    )
    return {"site_robust": Section(HEADING, [_finding(gains), table, method(EXPLANATION)])}


def _finding(gains: Mapping[Key, Estimate]) -> str:
    better = sum(gain.low > 0 for gain in gains.values())
    worse = sum(gain.high < 0 for gain in gains.values())
    if not better + worse:
        return "No method was shown to rank patients better or worse than plain pooling."
    return (
        f"A method ranked patients better than plain pooling in {better or 'none'} of "
        f"{len(gains)} comparisons, and worse in {worse or 'none'}."
    )


def _gain(result: Result, key: Key) -> Estimate:
    scope = {"model": key.model, "test_site": key.test_site}
    pair = {"strategy": key.strategy, "versus_strategy": PLAIN_POOLING}
    gain = _where(result.differences, **scope, **pair, metric=RANKING).iloc[0]
    return Estimate(*gain[["difference", "ci_low", "ci_high"]])


def _line(result: Result, key: Key, gain: Estimate) -> dict:
    plain = key._replace(strategy=PLAIN_POOLING)
    digits = Disclosure.at(result.task, key.test_site).digits(3)
    return {
        "Hospital": site_label(result.task.site(key.test_site), 200),
        "Model": result.models[key.model].label,
        "Method": STRATEGIES[key.strategy].label,
        "Plain pooling": f"{result.scored[plain].estimates[RANKING][0]:.{digits}f}",
        "With the method": f"{result.scored[key].estimates[RANKING][0]:.{digits}f}",
        "Gain": gain.text(digits),
    }


def _where(table: pd.DataFrame, **values: str) -> pd.DataFrame:
    return table[(table[list(values)] == list(values.values())).all(axis="columns")]
