"""The report's section on alerts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from models_py.analyses.alerts.measuring import Alerts, measure_alerts
from models_py.analyses.bench import Bench
from models_py.analyses.focus import Focus
from models_py.analyses.presenting import (
    folded,
    method,
    narrow_table,
    some_of,
    span,
    threshold_in_words,
)
from models_py.analyses.report.blocks import Block, Picture, Section, Table
from models_py.analyses.report.drawing import as_percent, canvas, line_styles, whole_percent
from models_py.analyses.report.tables import Estimate
from models_py.analyses.views import View, before_correction, leading_models, views_in_focus
from models_py.base.errors import argument
from models_py.base.privacy import FEW_PATIENTS, is_visible
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result

# Each metric's title, and its decimals. None is a percentage. The first three lead.
ON_THE_WARD = {
    "events_caught": ("Events caught", None),
    "alerts_per_patient_day": ("Alerts a patient-day", 2),
    "true_alert_share": ("Alerts that are true", None),
    "warning_hours": ("Warning, hours", 1),
    "number_needed_to_evaluate": ("Alerts for each true one", 1),
    "utility": ("Utility", 2),
}
ONCE_A_STAY = {
    "sensitivity": ("Events caught", None),
    "alert_rate": ("Stays that alert", None),
    "ppv": ("Alerts that are true", None),
    "specificity": ("Specificity", None),
    "npv": ("Negative predictive value", None),
    "number_needed_to_evaluate": ("Alerts for each true one", 1),
}
LEADING_METRICS = 3
MOST_SENTENCES = 3
KEYS = ["Hospital", "Model", "Alerts from"]


class Line(NamedTuple):
    """One result at one threshold."""

    view: View
    key: Key
    rule: str
    is_first_rule: bool
    is_shown: bool
    figures: Mapping[str, Estimate]


def alert_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    result = bench.result
    is_repeated = result.task.has_repeated_stays
    if not is_repeated and not any(figures.alert_counts for figures in result.scored.values()):
        return {}
    chosen = views_in_focus(result, foci, points_under=AS_GIVEN)
    by_key = bench.once(measure_alerts, chosen)
    thresholds = stacked({key: at.thresholds for key, at in by_key.items() if len(at.thresholds)})
    curve = stacked({key: at.curve for key, at in by_key.items() if len(at.curve)})
    data = {"thresholds": thresholds, "curve": curve}
    if not (kept := {name: table for name, table in data.items() if len(table)}):
        return {}
    return {"alerts": Section("Alerts", _blocks(result, chosen, by_key, is_repeated), kept)}


def _blocks(
    result: Result, chosen: Sequence[View], by_key: Mapping[Key, Alerts], is_repeated: bool
) -> list[Block]:
    lines = list(_lines(chosen, by_key))
    leading = [line for line in lines if line.is_shown and line.key in line.view.leading]
    others = [line for line in lines if line.is_shown and line.key not in line.view.leading]
    metrics = list((ON_THE_WARD if is_repeated else ONCE_A_STAY).items())
    first, rest = dict(metrics[:LEADING_METRICS]), dict(metrics[LEADING_METRICS:])
    curves = {
        key: dots
        for key, at in by_key.items()
        if len(at.curve) and len(dots := at.curve[is_visible(at.curve["is_shown"])])
    }
    pictures = list(_draw(result, chosen, curves))
    if not lines and not pictures:
        return []
    findings = list(islice(_findings(result, leading, is_repeated), MOST_SENTENCES))
    if pictures and not findings:
        findings = [pictures[0].finding]
    findings += before_correction(chosen) if findings else []
    if not lines:
        findings.append(f"To judge a threshold, give {argument('threshold')}.")
    return [
        " ".join([*findings, *_withheld(lines)]) or "The threshold applies only to other models.",
        *_tables(result, "Alerts", leading, first, "alerts"),
        *pictures,
        *folded(
            "Further measures and models",
            *_tables(result, "Further measures of the alerts", leading, rest, "alerts_further"),
            *_tables(result, "Other models' alerts", others, first, "alerts_other_models"),
            *_tables(result, "Further measures of other models", others, rest, "alerts_other_more"),
        ),
        method(_policy(result, is_repeated), leading_models(result, chosen)),
    ]


def _lines(chosen: Sequence[View], by_key: Mapping[Key, Alerts]) -> Iterator[Line]:
    for view, key in [(at_site, key) for at_site in chosen for key in at_site.keys]:
        table = by_key[key].thresholds
        by_rule = table.groupby("threshold", sort=False) if len(table) else ()
        for place, (rule, rows) in enumerate(by_rule):
            numbers = rows[["value", "ci_low", "ci_high"]].to_numpy()
            figures = {
                name: Estimate(*it) for name, it in zip(rows["metric"], numbers, strict=True)
            }
            yield Line(view, key, str(rule), not place, is_visible(rows["is_shown"].all()), figures)


def _findings(result: Result, leading: Sequence[Line], is_repeated: bool) -> Iterator[str]:
    """A sentence for each model that the user gave, or else one for all sites."""
    groups: dict[tuple[str, str], list[Line]] = {}
    for line in (line for line in leading if line.is_first_rule):
        subject = result.models[line.key.model].label if len(line.view.leading) > 1 else "the model"
        groups.setdefault((subject, line.rule), []).append(line)
    caught, _, true, *_ = ON_THE_WARD if is_repeated else ONCE_A_STAY
    for (subject, rule), lines in groups.items():
        if events := _by_site(lines, caught):
            yield (
                f"Alerting from {threshold_in_words(rule)}, the share of events that {subject} "
                f"catches is {span(events, whole_percent)}."
            ) + (
                f" The share of its alerts that are true is {span(shares, whole_percent)}."
                if (shares := _by_site(lines, true))
                else " It raises no alert."
            )


def _by_site(lines: Sequence[Line], metric: str) -> dict[str, float]:
    values = {f"at {line.view.site}": line.figures[metric].value for line in lines}
    return {place: value for place, value in values.items() if pd.notna(value)}


def _withheld(lines: Sequence[Line]) -> Iterator[str]:
    sites: dict[str, list[str]] = {}
    for line in lines:
        if not line.is_shown and line.key in line.view.leading:
            sites.setdefault(threshold_in_words(line.rule), []).append(line.view.site)
    cases = [f"{rule} at {some_of(list(dict.fromkeys(at)))}" for rule, at in sites.items()]
    if cases:
        yield f"Not shown, as it would give away a group of {FEW_PATIENTS}: {'; '.join(cases)}."


def _tables(
    result: Result, caption: str, lines: Sequence[Line], metrics: Mapping[str, tuple], name: str
) -> Iterator[Table]:
    if not lines:
        return
    cells = pd.DataFrame(
        {
            "Hospital": line.view.site_label,
            "Model": line.view.model_title(result, line.key),
            "Alerts from": threshold_in_words(line.rule),
        }
        | {
            title: line.figures[metric].shown(digits)
            for metric, (title, digits) in metrics.items()
            if metric in line.figures
        }
        for line in lines
    )
    yield narrow_table(f"{caption}, with 95% intervals.", cells, KEYS, name)


def _policy(result: Result, is_repeated: bool) -> str:
    settings = result.settings
    needed = "The alerts for each true one are also called the number needed to evaluate."
    hiding = f"A threshold is left out where its figures would give away {FEW_PATIENTS}."
    if not is_repeated:
        return (
            "A stay alerts if it reaches the threshold. The events caught are the sensitivity, and "
            f"the alerts that are true the positive predictive value. {needed} {hiding}"
        )
    is_true = (
        f"if the onset follows within {settings.window_hours:g} hours; an earlier one is false"
        if "onset_minute" in result.task.rows
        else "if its prediction has the outcome"
    )
    return (
        f"After an alert, a stay is silent for {settings.silence_hours:g} hours. An alert is true "
        f"{is_true}. An event is caught if it had a true alert, and the warning is the median time "
        f"from the first. {needed} Utility is the score of the PhysioNet 2019 challenge: 0 for "
        f"silence, and 1 at best. {hiding}"
    )


def _draw(
    result: Result, chosen: Sequence[View], curves: Mapping[Key, pd.DataFrame]
) -> Iterator[Picture]:
    if not (drawn := [view for view in chosen if curves.keys() & view.leading]):
        return
    models = dict.fromkeys(key.model for view in drawn for key in view.keys if key in curves)
    styles = line_styles([result.models[name].label for name in models])
    with canvas(len(drawn), sharex=True) as page:
        for axes, view in zip(page.panels, drawn, strict=True):
            for key in filter(curves.__contains__, view.keys):
                style = styles[result.models[key.model].label]
                alerts, caught = curves[key]["alerts_per_patient_day"], curves[key]["events_caught"]
                axes.plot(alerts.round(3), caught.round(3), marker=".", **style)
            axes.set(title=view.title, xlabel="Alerts a patient-day", ylabel="Events caught")
            axes.set_ylim(0, 1)
            axes.yaxis.set_major_formatter(as_percent)
        page.panels[0].set_xlim(0, None)
        page.legend(styles)
        caption = (
            "Events caught against alerts raised. Each dot is a threshold, and up and to the left "
            "is better. A threshold picked from this curve must be checked on other patients."
        )
        halfway = [_halfway(result, view, curves) for view in drawn[:MOST_SENTENCES]]
        yield page.picture("alerts", caption, " ".join(halfway))


def _halfway(result: Result, view: View, curves: Mapping[Key, pd.DataFrame]) -> str:
    """The dot nearest to half of the events, and in both copies the same one."""
    key = next(filter(curves.__contains__, view.leading))
    dots = curves[key].assign(gap=(curves[key]["events_caught"] - 0.5).abs())
    dot = dots.sort_values(["is_shown", "gap"], ascending=[False, True]).iloc[0]
    model = f" with {result.models[key.model].label}" if len(view.leading) > 1 else ""
    return (
        f"At {view.site}, catching {whole_percent(dot['events_caught'])} of events{model} takes "
        f"{dot['alerts_per_patient_day']:.2f} alerts a patient-day."
    )
