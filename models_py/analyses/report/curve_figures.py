"""The report's ROC, precision-recall, calibration, risk distribution and decision curves."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Section
from models_py.analyses.report.curve_layout import Chart, StyledCurves, pictures
from models_py.analyses.report.curve_tables import CurveTables
from models_py.analyses.report.curves import BANDS, GUIDE, Curve, notes
from models_py.analyses.report.drawing import SOFT, as_percent, mark_risks
from models_py.comparison.metrics.alerts import worth_of_false_alert
from models_py.comparison.result import Result
from models_py.learning.offset_logistic import log_odds

DECISION_CURVES = "Decision curves"
HISTOGRAM_BARS = 14
WITHIN_FOLDS = "Where each fold has its own model, both kinds of curve rank patients within a fold."
READING_NET_BENEFIT = (
    "The threshold is the risk at which you would act: at 10%, one true alert is worth nine false "
    "ones. Net benefit is true alerts less false ones at that rate of exchange, for each "
    "prediction. A model helps at your threshold only where its curve is above both grey lines."
)


def _roc(panel: Axes, curves: StyledCurves) -> None:
    panel.plot([0, 1], [0, 1], **GUIDE)
    for curve, style in curves:
        panel.plot(*curve.ranking.roc(), **style)
    panel.set(xlim=(0, 1), ylim=(0, 1.01), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def _precision_recall(panel: Axes, curves: StyledCurves) -> None:
    for curve, style in curves:
        recall, precision = curve.ranking.precision_recall()
        panel.plot(recall, precision, **style)
    panel.axhline(precision[-1], **GUIDE)
    panel.set(xlim=(0, 1), ylim=(0, None), xticks=[0, 0.5, 1])
    panel.locator_params("y", nbins=4)


def _shade(panel: Axes, x: pd.Series, table: pd.DataFrame, colour: str, curves: int) -> None:
    opacity = min(0.2, 0.45 / curves)
    panel.fill_between(x, table["ci_low"], table["ci_high"], color=colour, alpha=opacity, lw=0)


def _calibration(panel: Axes, curves: StyledCurves) -> None:
    for curve, style in curves:
        table = curve.calibration
        panel.plot(table["risk"], table["outcome_rate"], **style)
        panel.plot(*curve.risks.calibration(), "o", markersize=2, color=style["color"])
    top = min(1.1 * max(panel.dataLim.max), 1)  # before the bands, which can reach far higher
    for curve, style in curves:
        _shade(panel, curve.calibration["risk"], curve.calibration, style["color"], len(curves))
    panel.plot([0, top], [0, top], **GUIDE)
    panel.set(xlim=(0, top), ylim=(0, top))
    panel.locator_params(nbins=4)
    panel.xaxis.set_major_formatter(as_percent)
    panel.yaxis.set_major_formatter(as_percent)


def _histogram(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Edges in log-odds, and the density of each outcome (row). A bar is made of whole bands."""
    floors = log_odds(curve.risks.floor[::-1])
    low, high = log_odds(curve.calibration["risk"].iloc[[0, -1]].to_numpy())
    width = max(high - low, 0.1) / HISTOGRAM_BARS
    starts = [0, 1]
    for band in range(2, len(floors)):
        if floors[band] - floors[starts[-1]] >= width:
            starts.append(band)
    # The outer bands have no end that could be shown.
    inner = floors[starts[1:]]
    edges = np.r_[min(low, inner[0] - 2 * width), inner, max(high, inner[-1] + 2 * width)]
    totals = np.add.reduceat([curve.risks.events[::-1], curve.risks.non_events[::-1]], starts, 1)
    return edges, totals / totals.sum(axis=1, keepdims=True) / np.diff(edges)


def _risks_by_outcome(panel: Axes, curves: StyledCurves) -> None:
    for place, (curve, style) in enumerate(curves):
        edges, densities = _histogram(curve)
        events, non_events = 0.46 * densities / densities.max()  # under half the gap between rows
        outline: dict[str, Any] = style | {"linewidth": 0.8}
        panel.stairs(events - place, edges, baseline=-place, fill=True, color=style["color"])
        panel.stairs(-non_events - place, edges, baseline=-place, **outline)
    panel.set(yticks=[], ylim=(0.5 - len(curves), 0.5))
    panel.spines["left"].set_visible(False)
    mark_risks(panel)


def _net_benefit(panel: Axes, curves: StyledCurves) -> None:
    for curve, style in curves:
        table = curve.net_benefit
        panel.plot(table["threshold"], table["net_benefit"], marker=".", ms=3, **style)
        _shade(panel, table["threshold"], table, style["color"], len(curves))
    bands = curves[0][0].risks
    rate = bands.events.sum() / (bands.events + bands.non_events).sum()
    risks = np.linspace(0, min(1.05 * panel.dataLim.x1, 0.99), 100)
    top = 1.05 * max(rate, panel.dataLim.y1)
    panel.plot(risks, rate + (1 - rate) * worth_of_false_alert(risks), color=SOFT, linewidth=0.9)
    panel.axhline(0, color=SOFT, linewidth=0.9)
    panel.set(xlim=(0, risks[-1]), ylim=(-0.25 * rate, top))
    panel.locator_params(nbins=4)
    panel.xaxis.set_major_formatter(as_percent)


ROC = Chart(
    name="roc",
    caption="ROC curves. Higher is better, and the dotted diagonal is chance.",
    x_label="1 - specificity",
    y_label="Sensitivity",
    draw=_roc,
)
PRECISION_RECALL = Chart(
    name="precision_recall",
    caption="Precision-recall curves: of the alerts, how many are right, as more of the outcomes "
    "are caught. The dotted line is the site's outcome rate, which is chance.",
    x_label="Sensitivity",
    y_label="PPV",
    draw=_precision_recall,
)
CALIBRATION = Chart(
    name="calibration",
    caption="Smooth calibration curves, with a 95% interval wherever both outcomes are common "
    "enough for one. The dots are groups of patients. On the dotted diagonal, risks can be taken "
    "at face value. Below it they are too high, and above it too low. Each panel has its own "
    "scale.",
    x_label="Predicted risk",
    y_label="Outcome rate",
    draw=_calibration,
    is_shaded=True,
)
RISKS_BY_OUTCOME = Chart(
    name="risks_by_outcome",
    caption="The risks given to those who had the outcome (filled, above each line) and to those "
    "who did not (open, below). The two have equal areas, and the less they overlap the better. "
    "The outermost bars also hold all the risks beyond them.",
    x_label="Predicted risk",
    y_label="",
    draw=_risks_by_outcome,
    is_shaded=True,
)
NET_BENEFIT = Chart(
    name="decision_curve",
    caption="Net benefit, with a 95% interval at each dot. The falling grey line is to treat all, "
    "and the level one to treat none. Whether two bands overlap is not a test of the difference.",
    x_label="Threshold",
    y_label="Net benefit",
    draw=_net_benefit,
    is_shaded=True,
)


def curve_sections(result: Result, tables: CurveTables) -> dict[str, Section]:
    if not result.scored:
        return {}
    curves = tables.curves
    ranking: list = [
        *([BANDS] if curves else []),
        *([WITHIN_FOLDS] if any(curve.ranking is not curve.risks for curve in curves) else []),
        *notes(result, curves),
        *pictures(result, curves, ROC),
        *pictures(result, curves, PRECISION_RECALL),
    ]
    sections = {"curves": Section("ROC and precision-recall", ranking)}
    if curves:
        sections["calibration"] = Section(
            "Calibration",
            [*pictures(result, curves, CALIBRATION), *pictures(result, curves, RISKS_BY_OUTCOME)],
            {"curves": tables.calibration(), "risks_by_outcome": tables.risks_by_outcome()},
        )
    if "decision_curve" not in result.settings.analyses:  # or it is among their sections
        sections["decision_curve"] = decision_section(result, tables)
    return sections


def decision_section(result: Result, tables: CurveTables) -> Section:
    blocks: list = [
        *([READING_NET_BENEFIT] if tables.curves else []),
        *notes(result, tables.curves),
        *pictures(result, tables.curves, NET_BENEFIT),
    ]
    return Section(DECISION_CURVES, blocks, {"curves": tables.decision_curve()})
