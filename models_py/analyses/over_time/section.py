"""The report's section on change over time, for the sites whose dates are real."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.bench import Bench
from models_py.analyses.focus import Focus
from models_py.analyses.over_time.charts import (
    Calendar,
    calendar_of,
    input_chart,
    performance_charts,
)
from models_py.analyses.over_time.limits import FALSE_ALARM
from models_py.analyses.presenting import folded, method, narrow_table, some_of
from models_py.analyses.report.blocks import Block, Picture, Section, Table
from models_py.analyses.report.characteristics import Population
from models_py.analyses.report.curves import first_repeat
from models_py.analyses.report.drawing import COLOURS, SOFT, as_percent, canvas
from models_py.analyses.stay_facts import stay_facts
from models_py.analyses.views import View, leading_models, views_in_focus
from models_py.base.privacy import is_visible
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result
from models_py.learning.mapped import take

DATES = ["admission_year", "admission_month"]
MOST_INPUTS = 40
MOST_DRAWN = 6  # results
MOST_LISTED = 8  # changes, before the table is folded
TITLES = {"auroc": "AUROC", "observed_expected": "Observed/expected", "mean_risk": "Mean risk"}
# Below the limits, and above them.
CHANGES = {
    "missing": ("missing less often", "missing more often"),
    "rank": ("lower", "higher"),
    "commonest": ("less often its commonest value", "more often its commonest value"),
}
METHOD = (
    "Stays are counted by when they began. Where nothing changes, the chance that any period of a "
    f"chart is outside its limits is {FALSE_ALARM:.0%}; a hospital's inputs count as one chart. "
    "The limits are about the hospital's own level, so a model can stay within them and still be "
    "wrong throughout. Mean risk and inputs also move with the seasons."
)
CAPTION = (
    "Control charts. The line is the hospital's own level, the shade spans what chance allows, and "
    "large dots are outside it."
)


@dataclass(frozen=True)
class Charts:
    calendars: Mapping[str, Calendar]
    performance: Mapping[Key, pd.DataFrame]
    inputs: Mapping[str, pd.DataFrame]


class Chart(NamedTuple):
    """Of one measure of one result."""

    view: View
    key: Key
    metric: str
    periods: pd.DataFrame

    @property
    def has_changed(self) -> bool:
        return bool(self.periods["is_out"].any())

    @property
    def is_drawable(self) -> bool:
        return bool(is_visible(self.periods["is_shown"]).any())


class Change(NamedTuple):
    view: View
    subject: str
    when: str


def time_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    chosen = views_in_focus(bench.result, foci)
    if not (charts := bench.once(_measure, chosen)).calendars:
        return {}
    dated = [view for view in chosen if view.site in charts.calendars and view.leading]
    by_site = pd.concat(charts.inputs, names=["test_site"]).reset_index("test_site")
    data = {"performance": stacked(charts.performance), "inputs": by_site.reset_index(drop=True)}
    return {"over_time": Section("Over time", _blocks(bench.result, dated, charts), data)}


def _measure(bench: Bench, chosen: Sequence[View]) -> Charts:
    result, seed = bench.result, bench.result.settings.seed
    sites = dict.fromkeys(view.site for view in chosen)
    calendars = {site: found for site in sites if (found := _calendar(bench, site))}
    keys = [key for view in chosen if view.site in calendars for key in view.keys]
    return Charts(
        calendars=calendars,
        performance={
            key: performance_charts(rows, calendars[key.test_site], seed)
            for key, rows in first_repeat(result, keys)
        },
        inputs={site: _inputs(result, site, calendar) for site, calendar in calendars.items()},
    )


def _calendar(bench: Bench, site: str) -> Calendar | None:
    facts = stay_facts(bench.store, bench.result.task, site, ())
    if not set(DATES) <= set(facts.column_names):
        return None
    year, month = (pd.to_numeric(facts[name].to_pandas(), errors="coerce") for name in DATES)
    rows = bench.result.task.tested_rows(site)
    stays = rows.groupby("stay_id", sort=False).agg({"patient": "first", "label": "max"})
    if facts["admission_month"].null_count == len(facts):
        return None  # a source that gives only years has shifted or banded them
    dated = stays.assign(year=year.to_numpy(), month=month.where(month.isin(range(1, 13))).array)
    return calendar_of(dated, bench.result.settings.period)


def _inputs(result: Result, site: str, calendar: Calendar) -> pd.DataFrame:
    """At one prediction of each stay, since a long stay's many rows say little more."""
    task, seed = result.task, result.settings.seed
    rows = calendar.rows(task.tested_rows(site)).sample(frac=1, random_state=seed)
    rows = rows.drop_duplicates("stay_id").sort_index()
    names = [name for name in Population(task).features(MOST_INPUTS) if name not in DATES]
    return input_chart(rows, take(task.features[names], rows.index.to_numpy()), calendar, seed)


def _blocks(result: Result, dated: Sequence[View], measured: Charts) -> list[Block]:
    charts = [
        Chart(view, key, metric, measured.performance[key].query("metric == @metric"))
        for view in dated
        for key in view.leading
        for metric in TITLES
    ]
    changed = [chart for chart in charts if chart.has_changed]
    changes = [_change(result, chart) for chart in changed]
    changes += [it for view in dated for it in _input_changes(result, view, measured.inputs)]
    # Only what moved is drawn in the open, and only where the move can be seen.
    moved = [
        it for it in changed if (it.periods["is_out"] & is_visible(it.periods["is_shown"])).any()
    ]
    unsteady = {chart.key for chart in changed}
    drawable = [chart for chart in charts if chart.is_drawable]
    drawn = sorted(drawable, key=lambda chart: chart.key not in unsteady)[
        : MOST_DRAWN * len(TITLES)
    ]
    said = list(_findings(dated, charts, changes))
    said += [text for view in dated for text in _left_out(view.site, measured.calendars[view.site])]
    periods = "; ".join(
        f"{site} from {calendar.names[0]} to {calendar.names[-1]}"
        for site, calendar in measured.calendars.items()
    )
    return [
        " ".join(said),
        *_table("What moved by more than chance allows.", changes[:MOST_LISTED], "over_time"),
        *_draw(result, moved[: len(TITLES)], "over_time_changes"),
        *folded(
            "Further changes", *_table("What else moved.", changes[MOST_LISTED:], "over_time_more")
        ),
        *folded("The charts", *_draw(result, drawn, "over_time")),
        method(f"The charts cover {periods}. {METHOD}", leading_models(result, dated)),
    ]


def _findings(
    dated: Sequence[View], charts: Sequence[Chart], changes: Sequence[Change]
) -> Iterator[str]:
    moved = {chart.view.site for chart in charts if chart.has_changed}
    with_change = {change.view.site for change in changes}
    sites = [view.site for view in dated]
    if at := [site for site in sites if site in moved]:
        yield f"The model's results moved over time at {some_of(at)}."
    if at := [site for site in sites if site in with_change - moved]:
        yield f"At {some_of(at)} an input moved, though no change was found in the results."
    if at := [site for site in sites if site not in with_change]:
        yield f"No change over time was found at {some_of(at)}."
    if changes:
        yield f"Each of {len(charts) + len(sites)} charts has a 1 in 20 chance of a false alarm."


def _left_out(site: str, calendar: Calendar) -> Iterator[str]:
    """Roughly, so that it gives no count."""
    if share := round(calendar.share_left_out * 20) / 20:
        yield (
            f"About {share:.0%} of the stays at {site} are in no chart: they lack a year or a "
            "month from 1 to 12, or their period has too few patients."
        )


def _outside(chart: pd.DataFrame, words: tuple[str, str]) -> str:
    out = chart[chart["is_out"]]
    sides = (out[out["value"] < out["centre"]], out[out["value"] > out["centre"]])
    return ", and ".join(
        f"{word} in {some_of(list(side['period']))}"
        for word, side in zip(words, sides, strict=True)
        if len(side)
    )


def _change(result: Result, chart: Chart) -> Change:
    model = f" of {result.models[chart.key.model].label}" if len(chart.view.leading) > 1 else ""
    return Change(
        chart.view, TITLES[chart.metric] + model, _outside(chart.periods, CHANGES["rank"])
    )


def _input_changes(
    result: Result, view: View, inputs: Mapping[str, pd.DataFrame]
) -> Iterator[Change]:
    table = inputs[view.site]
    for (name, aspect), chart in table.groupby(["feature", "aspect"]) if len(table) else ():
        if periods := _outside(chart, CHANGES[str(aspect)]):
            yield Change(view, result.task.records[str(name)].label, periods)


def _table(caption: str, changes: Sequence[Change], name: str) -> Iterator[Table]:
    if changes:
        lines = [(change.view.site_label, change.subject, change.when) for change in changes]
        cells = pd.DataFrame(lines, columns=["Hospital", "Measure or input", "Change"])
        yield narrow_table(caption, cells, ["Hospital"], name)


def _draw(result: Result, charts: Sequence[Chart], name: str) -> Iterator[Picture]:
    if not charts:
        return
    with canvas(len(charts), len(TITLES), row_inches=2.2) as page:
        for axes, chart in zip(page.panels, charts, strict=True):
            _draw_chart(axes, chart)
            axes.set_title(chart.view.panel_title(result, chart.key))
        has_gaps = not all(is_visible(chart.periods["is_shown"]).all() for chart in charts)
        gaps = " A period with few events is judged, but not drawn." if has_gaps else ""
        changes = (_change(result, chart) for chart in charts if chart.has_changed)
        finding = " ".join(f"{it.subject} at {it.view.site} was {it.when}." for it in changes)
        yield page.picture(name, CAPTION + gaps, finding or "Every period is within its limits.")


def _draw_chart(axes: Axes, chart: Chart) -> None:
    periods, at = chart.periods, np.arange(len(chart.periods))
    # Rounded, since a drawing's coordinates can be read to many digits.
    digits = 3 if chart.metric == "mean_risk" else 2
    shown = periods[["value", "low", "high"]].where(is_visible(periods["is_shown"])).round(digits)
    low, high = shown["low"].clip(lower=0), shown["high"]
    high = high if chart.metric == "observed_expected" else high.clip(upper=1)
    axes.bar(at, high - low, width=1, bottom=low, color=SOFT, alpha=0.15)
    axes.use_sticky_edges = False
    axes.axhline(round(periods["centre"].iloc[0], digits), color=SOFT, linewidth=0.7)
    axes.plot(at, shown["value"], marker=".", color=COLOURS[0], linewidth=1)
    axes.plot(at, shown["value"].where(periods["is_out"]), "o", color=COLOURS[1])
    ticks = at[:: -(-len(at) // 3)]
    axes.set_xticks(ticks, periods["period"].iloc[ticks])
    axes.set(xlabel="Admitted in", ylabel=TITLES[chart.metric], xlim=(-0.6, len(at) - 0.4))
    if chart.metric == "mean_risk":
        axes.yaxis.set_major_formatter(as_percent)
