"""The report's section on change over time, for the sites whose dates are real."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.over_time.charts import (
    Calendar,
    calendar_of,
    input_chart,
    performance_charts,
)
from models_py.analyses.over_time.limits import FALSE_ALARM
from models_py.analyses.report.blocks import Picture, Section
from models_py.analyses.report.characteristics import Population
from models_py.analyses.report.curves import first_repeat
from models_py.analyses.report.drawing import COLOURS, SOFT, as_percent, canvas
from models_py.analyses.stay_facts import stay_facts
from models_py.analyses.views import View, views_of_predictions
from models_py.comparison.gaps import first_names
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result
from models_py.learning.mapped import take

DATES = ["admission_year", "admission_month"]
MOST_INPUTS = 40
MOST_DRAWN = 6  # results
TITLES = {"auroc": "AUROC", "observed_expected": "Observed/expected", "mean_risk": "Mean risk"}
# Below the limits, and above them.
CHANGES = {
    "missing": ("missing less often", "missing more often"),
    "rank": ("lower", "higher"),
    "commonest": ("less often its commonest value", "more often its commonest value"),
}
METHOD = (
    "Stays are counted by when they began. Where nothing changes, the chance that any period of a "
    f"chart is outside its limits is {FALSE_ALARM:.0%}; a site's inputs count as one chart. The "
    "limits are about the site's own level, so a model can stay within them and still be wrong "
    "throughout. Mean risk and inputs also move with the seasons."
)


def time_sections(bench: Bench) -> dict[str, Section]:
    result, seed = bench.result, bench.result.settings.seed
    chosen = views_of_predictions(result)
    sites = dict.fromkeys(view.site for view in chosen)
    calendars = {site: found for site in sites if (found := _calendar(bench, site))}
    if not calendars:
        return {}
    view_of = {key: view for view in chosen if view.site in calendars for key in view.keys}
    charts = {
        key: performance_charts(rows, calendars[key.test_site], seed)
        for key, rows in first_repeat(result, list(view_of))
    }
    inputs = {site: _inputs(result, site, calendar) for site, calendar in calendars.items()}
    blocks: list = [METHOD]
    for site in calendars:
        at_site = {key: chart for key, chart in charts.items() if key.test_site == site}
        changes = [*_performance_changes(result, view_of, at_site)]
        changes += _input_changes(result, inputs[site])
        said = changes or ["no period is outside its limits."]
        blocks.append(" ".join([f"At {site}:", *said, *_left_out(calendars[site])]))
    blocks.append(_draw(result, view_of, charts))
    by_site = pd.concat(inputs, names=["test_site"]).reset_index("test_site")
    data = {"performance": stacked(charts), "inputs": by_site.reset_index(drop=True)}
    return {"over_time": Section("Over time", blocks, data)}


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


def _left_out(calendar: Calendar) -> Iterator[str]:
    """Roughly, so that it gives no count."""
    if share := round(calendar.share_left_out * 20) / 20:
        yield (
            f"About {share:.0%} of its stays are in no chart: they lack a year or a month from 1 "
            "to 12, or their period has too few patients."
        )


def _inputs(result: Result, site: str, calendar: Calendar) -> pd.DataFrame:
    """At one prediction of each stay, since a long stay's many rows say little more."""
    task, seed = result.task, result.settings.seed
    rows = calendar.rows(task.tested_rows(site)).sample(frac=1, random_state=seed)
    rows = rows.drop_duplicates("stay_id").sort_index()
    names = [name for name in Population(task).features(MOST_INPUTS) if name not in DATES]
    return input_chart(rows, take(task.features[names], rows.index.to_numpy()), calendar, seed)


def _outside(chart: pd.DataFrame, words: tuple[str, str]) -> str:
    out = chart[chart["is_out"]]
    sides = (out[out["value"] < out["centre"]], out[out["value"] > out["centre"]])
    return ", and ".join(
        f"{word} in {first_names(list(side['period']))}"
        for word, side in zip(words, sides, strict=True)
        if len(side)
    )


def _performance_changes(
    result: Result, view_of: dict[Key, View], charts: dict[Key, pd.DataFrame]
) -> Iterator[str]:
    for key, table in charts.items():
        for metric, title in TITLES.items():
            if periods := _outside(table[table["metric"] == metric], CHANGES["rank"]):
                yield f"{title} of {view_of[key].model_title(result, key)} was {periods}."


def _input_changes(result: Result, table: pd.DataFrame) -> Iterator[str]:
    for (name, aspect), chart in table.groupby(["feature", "aspect"]) if len(table) else ():
        if periods := _outside(chart, CHANGES[str(aspect)]):
            yield f"{result.task.records[str(name)].label} was {periods}."


def _draw(result: Result, view_of: dict[Key, View], charts: dict[Key, pd.DataFrame]) -> Picture:
    keys = list(charts)[:MOST_DRAWN]
    with canvas(len(keys) * len(TITLES), len(TITLES), row_inches=2.1) as page:
        panels = iter(page.panels)
        for key in keys:
            for place, (metric, title) in enumerate(TITLES.items()):
                axes, chart = next(panels), charts[key].query("metric == @metric")
                # Rounded, since a drawing's coordinates can be read to many digits.
                digits = 3 if metric == "mean_risk" else 2
                shown = chart[["value", "low", "high"]].where(chart["is_shown"]).round(digits)
                at = np.arange(len(chart))
                low, high = shown["low"].clip(lower=0), shown["high"]
                high = high if metric == "observed_expected" else high.clip(upper=1)
                axes.bar(at, high - low, width=1, bottom=low, color=SOFT, alpha=0.15)
                axes.use_sticky_edges = False
                axes.axhline(round(chart["centre"].iloc[0], digits), color=SOFT, linewidth=0.7)
                axes.plot(at, shown["value"], marker=".", color=COLOURS[0], linewidth=1)
                axes.plot(at, shown["value"].where(chart["is_out"]), "o", color=COLOURS[1])
                ticks = at[:: -(-len(at) // 3)]
                axes.set_xticks(ticks, chart["period"].iloc[ticks])
                view = view_of[key]
                heading = f"{view.site_label}: {view.model_title(result, key)}"[:95]
                axes.set_title(f"{'' if place else heading}\n{title}")
                if metric == "mean_risk":
                    axes.yaxis.set_major_formatter(as_percent)
        caption = (
            "Control charts. The line is the site's own level, the shade spans the limits, and "
            "large dots are outside them. A period with few events is judged, but not drawn."
        )
        return page.picture("over_time", caption)
