"""Each result's figures at its thresholds, and along a curve of thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.report.curves import first_repeat
from models_py.analyses.views import View
from models_py.base.privacy import count_patients, may_count
from models_py.comparison.bootstrap import Bootstrap, estimate, weighted
from models_py.comparison.disclosure import Disclosure
from models_py.comparison.intervals import widened, widening
from models_py.comparison.metrics.alerts import row_by_row
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.per_stay import on_the_ward, patients_behind_alerts
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.rules import RESAMPLES
from models_py.comparison.thresholds import alerts_by_rule

# The curve's thresholds are passed by these shares of the stays.
ALERTED_SHARES = np.geomspace(0.005, 0.9, 24)


@dataclass(frozen=True)
class Alerts:
    """One result's."""

    thresholds: pd.DataFrame
    curve: pd.DataFrame


def measure_alerts(bench: Bench, chosen: Sequence[View]) -> dict[Key, Alerts]:
    return {key: alerts for view in chosen for key, alerts in _of_view(bench.result, view)}


def _of_view(result: Result, view: View) -> Iterator[tuple[Key, Alerts]]:
    settings, bootstrap = result.settings, None
    disclosure = Disclosure.at(result.task, view.site)
    for key, table in first_repeat(result, list(view.keys)):
        by_rule = alerts_by_rule(table, settings.threshold_rules)
        if bootstrap is None or (by_rule and len(bootstrap.draws) == 1):
            bootstrap = Bootstrap.of_patients(table, settings.seed, RESAMPLES if by_rule else 0)
        rows = bootstrap.rows(table, settings)
        shown = _Shown(rows, disclosure)
        thresholds = pd.DataFrame(_thresholds(rows, by_rule, bootstrap, shown))
        yield key, Alerts(thresholds, pd.DataFrame(_curve(rows, shown)))


class _Shown:
    """The thresholds whose figures are shown. None may differ from another by a small group."""

    def __init__(self, rows: ScoredRows, disclosure: Disclosure) -> None:
        self.rows, self.so_far = rows, [np.zeros(4, dtype=int)]
        self.is_possible = disclosure.shows("events_caught" if rows.ward.is_repeated else "ppv")

    def admits(self, is_above: np.ndarray) -> bool:
        rows = self.rows
        quiet = rows.patients - count_patients(rows.patient[is_above | rows.label])
        counts = np.array([*patients_behind_alerts(rows, is_above), quiet])
        if not (self.is_possible and may_count(*np.abs(counts - self.so_far).flat)):
            return False
        self.so_far.append(counts)
        return True


def _measures(rows: ScoredRows, is_above: np.ndarray) -> dict[str, Measure]:
    if rows.ward.is_repeated:
        return on_the_ward(rows, is_above)
    return row_by_row(rows, is_above) | {
        "alert_rate": rows.ratio(is_above),
        "number_needed_to_evaluate": rows.ratio(is_above, is_above & rows.label),
    }


def _thresholds(
    rows: ScoredRows, by_rule: dict[str, np.ndarray], bootstrap: Bootstrap, shown: _Shown
) -> Iterator[dict]:
    is_shown = {rule: shown.admits(is_above) for rule, is_above in by_rule.items()}
    measures = {
        (rule, metric): measure
        for rule, is_above in by_rule.items()
        for metric, measure in _measures(rows, is_above).items()
    }
    for (rule, metric), values in bootstrap.resample(measures).items() if measures else ():
        value, low, high = estimate(widened(values, widening(metric, rows.table), metric))
        figures = {"value": value, "ci_low": low, "ci_high": high}
        yield {"threshold": rule, "metric": metric, **figures, "is_shown": is_shown[rule]}


def _curve(rows: ScoredRows, shown: _Shown) -> Iterator[dict]:
    if not rows.ward.is_repeated:
        return
    scale = "points" if "points" in rows.table and rows.table["points"].notna().any() else "risk"
    score = rows.table["points" if scale == "points" else "prediction"]
    highest = score.groupby(rows.table["stay_id"]).max().dropna()
    cuts = np.quantile(highest, 1 - ALERTED_SHARES, method="nearest")
    # Rounded, because a quantile is some patient's own score.
    for cut in dict.fromkeys(float(f"{cut:.{3 if abs(cut) > 10 else 2}g}") for cut in cuts):
        is_above = score.to_numpy() >= cut
        measures = on_the_ward(rows, is_above)
        values = weighted(list(measures.values()), np.ones((1, rows.patients)))[:, 0]
        figures = dict(zip(measures, values, strict=True))
        yield {"threshold": cut, "scale": scale, **figures, "is_shown": shown.admits(is_above)}
