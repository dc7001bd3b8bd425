"""What each threshold would mean on a ward, and the events caught against the alerts raised."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.curves import first_repeat
from models_py.analyses.report.drawing import as_percent, canvas, line_styles
from models_py.analyses.report.tables import Estimate
from models_py.analyses.views import View, views_of_predictions
from models_py.base.privacy import FEW_PATIENTS, WITHHELD, count_patients, may_count
from models_py.comparison.bootstrap import Bootstrap, estimate, weighted
from models_py.comparison.disclosure import Disclosure
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.intervals import widened, widening
from models_py.comparison.metrics.alerts import row_by_row
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.per_stay import on_the_ward, patients_behind_alerts
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result
from models_py.comparison.rules import RESAMPLES
from models_py.comparison.thresholds import alerts_by_rule

# Each metric's title, and its decimals. None is a percentage.
ON_THE_WARD = {
    "events_caught": ("Events caught", None),
    "warning_hours": ("Warning, hours", 1),
    "alerts_per_patient_day": ("Alerts a patient-day", 2),
    "true_alert_share": ("Alerts that are true", None),
    "number_needed_to_evaluate": ("Number needed to evaluate", 1),
    "utility": ("Utility", 2),
}
ONCE_A_STAY = {
    "sensitivity": ("Sensitivity", None),
    "specificity": ("Specificity", None),
    "ppv": ("PPV", None),
    "npv": ("NPV", None),
    "alert_rate": ("Stays that alert", None),
    "number_needed_to_evaluate": ("Number needed to evaluate", 1),
}
# The curve's thresholds are passed by these shares of the stays.
ALERTED_SHARES = np.geomspace(0.005, 0.9, 24)


@dataclass(frozen=True)
class Alerts:
    """One result's."""

    thresholds: pd.DataFrame
    curve: pd.DataFrame


def alert_sections(bench: Bench) -> dict[str, Section]:
    result = bench.result
    is_repeated = bool(result.task.rows.duplicated(["site", "stay_id"]).any())
    if not is_repeated and not any(figures.alert_counts for figures in result.scored.values()):
        return {}
    chosen = views_of_predictions(result, points_under=AS_GIVEN)
    by_key = {key: alerts for view in chosen for key, alerts in _of_view(result, view)}
    thresholds = stacked({key: at.thresholds for key, at in by_key.items() if len(at.thresholds)})
    curve = stacked({key: at.curve for key, at in by_key.items() if len(at.curve)})
    blocks: list[str | Table | Picture] = [_policy(result, is_repeated)]
    if len(thresholds):
        blocks.append(_table(result, chosen, by_key, ON_THE_WARD if is_repeated else ONCE_A_STAY))
    if len(curve) and curve["is_shown"].any():
        blocks.append(_draw(result, chosen, by_key))
    data = {"thresholds": thresholds, "curve": curve}
    kept = {name: table for name, table in data.items() if len(table)}
    return {"alerts": Section("Alerts", blocks, kept)} if kept else {}


def _policy(result: Result, is_repeated: bool) -> str:
    settings = result.settings
    needed = "The number needed to evaluate is the alerts for each one that is true."
    hiding = f"Figures are withheld where they would give away a group of {FEW_PATIENTS}."
    if not is_repeated:
        return f"A stay alerts if it reaches the threshold. {needed} {hiding}"
    is_true = (
        f"if the onset follows within {settings.window_hours:g} hours; an earlier one is false"
        if "onset_minute" in result.task.rows
        else "if its prediction has the outcome"
    )
    return (
        f"After an alert, a stay is silent for {settings.silence_hours:g} hours. An alert is true "
        f"{is_true}. An event is caught if it had a true alert. {needed} {hiding}"
    )


def _of_view(result: Result, view: View) -> Iterator[tuple[Key, Alerts]]:
    settings, bootstrap = result.settings, None
    disclosure = Disclosure.of(result.task.tested_rows(view.site))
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


def _table(result: Result, chosen: list[View], by_key: dict[Key, Alerts], columns: dict) -> Table:
    records = []
    for view, key in [(at_site, key) for at_site in chosen for key in at_site.keys]:
        thresholds = by_key[key].thresholds
        for rule, lines in thresholds.groupby("threshold", sort=False) if len(thresholds) else ():
            record = {"Site": view.site_label, "Model": view.model_title(result, key)}
            record["Threshold"] = str(rule).replace("=", " ")
            for line in lines.to_dict("records"):
                if line["metric"] in columns:
                    title, digits = columns[line["metric"]]
                    figure = Estimate(line["value"], line["ci_low"], line["ci_high"])
                    record[title] = figure.shown(digits) if line["is_shown"] else WITHHELD
            records.append(record)
    cells = pd.DataFrame(records)
    order = [*cells.columns[:3], *(title for title, _ in columns.values() if title in cells)]
    return Table("At each threshold, with 95% intervals", cells[order])


def _draw(result: Result, chosen: list[View], by_key: dict[Key, Alerts]) -> Picture:
    models = dict.fromkeys(key.model for view in chosen for key in view.keys)
    styles = line_styles([result.models[name].label for name in models])
    with canvas(len(chosen), columns=4, sharey=True) as page:
        for axes, view in zip(page.panels, chosen, strict=True):
            for key in view.keys:
                curve = by_key[key].curve.query("is_shown") if len(by_key[key].curve) else None
                if curve is not None:
                    style = styles[result.models[key.model].label]
                    alerts, caught = curve["alerts_per_patient_day"], curve["events_caught"]
                    axes.plot(alerts.round(3), caught.round(3), marker=".", **style)
            axes.set(title=view.title, xlabel="Alerts a patient-day", xlim=(0, None), ylim=(0, 1))
            axes.yaxis.set_major_formatter(as_percent)
        page.figure.supylabel("Events caught", size=9)
        page.legend(styles)
        caption = (
            "Events caught against alerts raised. Each dot is a threshold, and up and to the left "
            "is better. A threshold picked from this curve must be checked on other patients."
        )
        return page.picture("alerts", caption)
