"""Whether acting on a model beats acting on everyone, or on no one."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report import curves as drawn
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.drawing import SOFT
from models_py.base.errors import argument
from models_py.comparison.metrics.alerts import net_benefit
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.learning.rows import sampling_weights

LABEL = "Decision curves"
GRID = np.arange(1, 51) / 100
READING = (
    "The threshold is the risk at which you would act: at 10%, one true alert is worth nine false "
    "ones. Net benefit is true alerts less false ones at that rate of exchange, for each "
    "prediction. A model helps at your threshold only where its curve is above both grey lines. "
    "metrics.csv has intervals at the risks of {option}."
)
CAPTION = "Net benefit. The falling grey line is to treat all, and the level one to treat none."


def run(bench: Bench) -> Section:
    result = bench.result
    if not result.scored:
        raise NotApplicable("no result was scored.")
    curves = drawn.curves_of(result)
    # Only at the bands' own edges: any other threshold could part a few patients from a band.
    edges = {curve.key: curve.risks.floor[:-1][curve.risks.floor[:-1] < 1] for curve in curves}
    tables = {
        key: benefits(rows, np.union1d(GRID, edges.get(key, [])))
        for key, rows in drawn.first_repeat(result, drawn.drawn_keys(result))
    }
    shown = {key: tables[key][tables[key]["threshold"].isin(edges[key])] for key in edges}
    pictures = drawn.pictures(
        result, curves, partial(_draw, shown), "decision_curve", CAPTION, "Threshold", "Net benefit"
    )
    exact = pd.concat(tables, names=RESULT_KEY).reset_index(RESULT_KEY).reset_index(drop=True)
    reading = READING.format(option=argument("net_benefit_at"))
    return Section(LABEL, [reading, *drawn.notes(result, curves), *pictures], {"curves": exact})


def benefits(rows: pd.DataFrame, thresholds: np.ndarray) -> pd.DataFrame:
    # Rows between two thresholds act alike, and nothing is resampled: one patient stands for all.
    floor = np.r_[0, thresholds][np.searchsorted(thresholds, rows["prediction"], side="right")]
    table = pd.DataFrame(
        {"label": rows["label"], "prediction": floor, "sampling_weight": sampling_weights(rows)}
    )
    tallies = table.groupby(["label", "prediction"], as_index=False).sum()
    scored = ScoredRows(tallies.assign(patient=0), 1, thresholds.tolist())
    values = [measure(np.ones((1, 1)))[0] for measure in net_benefit(scored).values()]
    # The measures alternate: the model's at a threshold, then that of treating all.
    return pd.DataFrame(
        {"threshold": thresholds, "net_benefit": values[::2], "treat_all": values[1::2]}
    )


def _draw(
    tables: dict[Key, pd.DataFrame], panel: Axes, curves: list[tuple[drawn.Curve, dict[str, Any]]]
) -> None:
    for curve, style in curves:
        table = tables[curve.key]
        panel.plot(table["threshold"], table["net_benefit"], marker=".", ms=3, **style)
    steps = curves[0][0].risks
    rate = steps.events.sum() / (steps.events + steps.non_events).sum()
    risks = np.linspace(0, min(1.05 * panel.dataLim.x1, 0.99), 100)
    panel.plot(risks, rate - (1 - rate) * risks / (1 - risks), color=SOFT, linewidth=0.9)
    panel.axhline(0, color=SOFT, linewidth=0.9)
    panel.set(xlim=(0, risks[-1]), ylim=(-0.25 * rate, 1.05 * rate))
    panel.locator_params(nbins=4)
    panel.xaxis.set_major_formatter(lambda risk, _: f"{100 * risk:g}%")


DECISION_CURVE = AnalysisSpec(label=LABEL, run=run)
