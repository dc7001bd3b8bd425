"""Cumulative incidence in the patients that a model calls high and low risk.

Whoever is in a cohort has a known outcome, so nobody is lost to follow-up: it ends with the event,
at the horizon, or with something that rules the event out, such as leaving hospital. Aalen and
Johansen's estimate is then the share of the whole group who have had the event so far.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from statsmodels.duration.survfunc import survdiff

from models_py.analyses import views
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Picture, Section
from models_py.analyses.report.drawing import canvas, line_styles
from models_py.base.errors import argument
from models_py.base.privacy import FEW_PATIENTS, SMALLEST_SHOWN, may_count, may_describe
from models_py.comparison.fits import Fit
from models_py.comparison.predictions import Key
from models_py.learning.recipe import Recipe
from models_py.learning.rows import FOLLOW_UP, Rows
from models_py.learning.thresholds import validated_threshold

LABEL = "Time to the outcome, by risk group"
GROUPS = ("Low risk", "High risk")
MOST_STEPS = 48
STEP_HOURS = (1, 2, 3, 6, 12, 24, 168)


def run(bench: Bench) -> Section:
    result = bench.result
    if not set(FOLLOW_UP) <= set(result.task.rows):
        raise NotApplicable(f"it needs a cohort with {' and '.join(FOLLOW_UP)}.")
    views.require_one_row_a_stay(result)
    views.require_whole_cohort(result)
    chosen = views.views(result)
    cuts = _thresholds(bench, [key for view in chosen for key in view.keys])
    tests, curves, coarse = [], [], {}
    for view in chosen:
        patients = _first_stays(bench, view.site)
        for key in view.keys:
            if (is_high := _is_high(bench, key, cuts)) is None or patients.empty:
                continue
            graded = patients.assign(is_high=is_high)
            groups = dict(
                zip(GROUPS, (graded[~graded["is_high"]], graded[graded["is_high"]]), strict=True)
            )
            tests.append(key._asdict() | _grays_test(graded))
            for name, group in groups.items():
                curve = _curve(group)
                curves.append(pd.DataFrame([key] * len(curve)).assign(group=name).join(curve))
            steps = coarsened(list(groups.values()), _grid(graded["hours"]))
            if not steps.empty:
                coarse[key] = (steps, tests[-1]["p_value"])
    if not tests:
        raise NotApplicable("no site has both follow-up times and enough outcomes to set a cut.")
    blocks = [
        f"High risk starts at the cut that gave {100 * result.settings.survival_specificity:g}% "
        "specificity on validation rows of the training sites. Each patient counts once, at their "
        "first stay. Those who leave hospital without the outcome can no longer have it, so a "
        "curve rises to the share of its group who did. Steps are merged until none holds "
        f"{FEW_PATIENTS}, and a result too small for that is not drawn: a lower "
        f"{argument('survival_specificity')} makes the high-risk group larger.",
        _draw(bench, chosen, coarse) if coarse else "No result is large enough to draw.",
    ]
    data = {"tests": pd.DataFrame(tests), "curves": pd.concat(curves, ignore_index=True)}
    return Section(LABEL, blocks, data)


def _thresholds(bench: Bench, keys: list[Key]) -> dict[Fit, float]:
    result = bench.result
    fits = list(dict.fromkeys(fit for key in keys for fit, _ in bench.fits_behind(key)))
    rule = f"specificity={result.settings.survival_specificity:f}"
    arguments = [
        (result.models[fit.model].recipe, bench.rows(fit.model), fit.rows(result.task), rule)
        for fit in fits
    ]
    return dict(zip(fits, bench.map(_threshold, arguments, "Setting cuts"), strict=True))


def _threshold(recipe: Recipe, rows: Rows, train: np.ndarray, rule: str) -> float:
    settings = replace(recipe.settings, threshold=rule)
    try:
        return validated_threshold(recipe.fit, recipe.training_rows(rows, train), settings)
    except ValueError:  # too few outcomes to hold some back
        return np.nan


def _is_high(bench: Bench, key: Key, cuts: dict[Fit, float]) -> pd.Series | None:
    parts = []
    for fit, tested in bench.fits_behind(key):
        if np.isnan(cuts[fit]):
            return None
        risk = bench.rows(key.model).apply(bench.fitted([fit])[fit].risk, tested)
        parts.append(pd.Series(risk >= cuts[fit], index=tested))
    return pd.concat(parts)


def _first_stays(bench: Bench, site: str) -> pd.DataFrame:
    """The test takes its rows to be independent, and a readmitted patient's are not."""
    rows = views.tested_stays(bench.result, site)
    stays = bench.warehouse.pandas("core.stays", [rows["site"].iloc[0]], ["stay_id", "stay_number"])
    rows = rows.join(stays.set_index("stay_id"), on="stay_id")
    rows = rows.sort_values(["stay_number", "stay_id"]).drop_duplicates("patient")
    # Without an event the time does not matter, and leaving those out would raise the curves.
    rows = rows[rows["time_to_event_minutes"].notna() | (rows["is_censored"] == 1)]
    hours = rows["time_to_event_minutes"].clip(lower=0) / 60
    return pd.DataFrame({"hours": hours, "is_event": rows["is_censored"] == 0})


def _grays_test(patients: pd.DataFrame) -> dict[str, float]:
    """With nobody lost, it is the log-rank test in which those who went home stay at risk."""
    is_high, is_event = patients["is_high"], patients["is_event"]
    hours = patients["hours"].where(is_event, patients["hours"].max())
    try:
        test = survdiff(hours, is_event.astype(int), is_high)
    except ValueError:  # one group, or no event
        test = (np.nan, np.nan)
    return {
        "patients": len(patients),
        "events": is_event.sum(),
        "high_risk": is_high.sum(),
        "high_risk_events": (is_high & is_event).sum(),
        "specificity": 1 - is_high[~is_event].mean(),
        **dict(zip(("chi_squared", "p_value"), test, strict=True)),
    }


def _curve(group: pd.DataFrame) -> pd.DataFrame:
    hours, events = np.unique(group.loc[group["is_event"], "hours"], return_counts=True)
    followed = np.sort(group["hours"].dropna())
    at_risk = len(followed) - np.searchsorted(followed, hours)
    table = pd.DataFrame({"hours": hours, "at_risk": at_risk, "events": events})
    return table.assign(incidence=table["events"].cumsum() / len(group))


def _grid(hours: pd.Series) -> np.ndarray:
    """Round times, so that none is a patient's own."""
    # The last time at which enough patients are still followed.
    end = hours.fillna(0).nlargest(SMALLEST_SHOWN).min()
    step = next((size for size in STEP_HOURS if end <= size * MOST_STEPS), STEP_HOURS[-1])
    return np.arange(step, end + step / 1000, step)  # the margin includes the end


def coarsened(groups: list[pd.DataFrame], grid: np.ndarray) -> pd.DataFrame:
    """Each group's incidence (column) at times that leave no 1 to 9 events between or after them.

    The groups share their times: a curve that ran on alone would look like the worse one.
    """
    events = [np.sort(group.loc[group["is_event"], "hours"]) for group in groups]
    sizes, total = np.array([len(group) for group in groups]), sum(map(len, events))
    shown, incidence = np.zeros(len(groups), dtype=int), {}
    for time in grid if may_describe(sizes).all() else []:
        reached = np.array([np.searchsorted(hours, time, side="right") for hours in events])
        if may_count(*(reached - shown), *(sizes - reached), total - reached.sum()):
            shown, incidence[time] = reached, reached / sizes
    rows = incidence if shown.any() else {}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=range(len(groups)))


def _draw(bench: Bench, chosen: list[views.View], coarse: dict) -> Picture:
    drawn, styles = views.panels(chosen, set(coarse)), line_styles(GROUPS)
    with canvas(len(drawn), columns=4, row_inches=2.4, sharex=True, sharey=True) as page:
        for axes, (view, key) in zip(page.panels, drawn, strict=True):
            steps, p_value = coarse[key]
            for (_, incidence), style in zip(steps.items(), styles.values(), strict=True):
                axes.plot([0, *incidence.index], [0, *(100 * incidence)], marker=".", **style)
            test = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
            title = f"{view.title}\n{bench.result.models[key.model].label}"
            axes.set(title=title, xlabel="Hours after the prediction")
            axes.tick_params(labelbottom=True)
            axes.text(0.03, 0.97, f"Gray's {test}", transform=axes.transAxes, va="top")
        page.panels[0].set_ylim(0, 1.15 * page.panels[0].get_ylim()[1])
        page.figure.supylabel("Had the outcome (%)", size=9)
        page.legend(styles)
        caption = (
            "Cumulative incidence (Aalen-Johansen) at the dots, joined by straight lines. A curve "
            "may stop early to hide a small group; Gray's test covers all of the follow-up."
        )
        return page.picture("survival", caption)


SURVIVAL = AnalysisSpec(label=LABEL, run=run)
