"""The report's ROC, precision-recall and calibration figures."""

from typing import Any

from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Section
from models_py.analyses.report.curves import BANDS, GUIDE, Curve, curves_of, notes, pictures
from models_py.comparison.result import Result


def _roc(panel: Axes, curves: list[tuple[Curve, dict[str, Any]]]) -> None:
    panel.plot([0, 1], [0, 1], **GUIDE)
    for curve, style in curves:
        panel.plot(*curve.ranking.roc(), **style)
    panel.set(xlim=(0, 1), ylim=(0, 1.01), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def _precision_recall(panel: Axes, curves: list[tuple[Curve, dict[str, Any]]]) -> None:
    for curve, style in curves:
        recall, precision = curve.ranking.precision_recall()
        panel.plot(recall, precision, **style)
    panel.axhline(precision[-1], **GUIDE)
    panel.set(xlim=(0, 1), ylim=(0, None), xticks=[0, 0.5, 1])
    panel.locator_params("y", nbins=4)


def _calibration(panel: Axes, curves: list[tuple[Curve, dict[str, Any]]]) -> None:
    for curve, style in curves:
        panel.plot(*curve.risks.calibration(), marker="o", markersize=2.5, **style)
    top = min(1.05 * max(panel.dataLim.max), 1)
    panel.plot([0, top], [0, top], **GUIDE)
    panel.set(xlim=(0, top), ylim=(0, top))
    panel.locator_params(nbins=4)


def curve_sections(result: Result) -> dict[str, Section]:
    if not result.scored:
        return {}
    curves = curves_of(result)
    roc = "ROC curves. Higher is better, and the dotted diagonal is chance."
    if any(curve.ranking is not curve.risks for curve in curves):
        roc += " For a cross-fitted model, both kinds of curve rank patients within their fold."
    precision = (
        "Precision-recall curves: of the alerts, how many are right, as more of the outcomes are "
        "caught. The dotted line is the site's outcome rate, which is chance."
    )
    calibration = (
        "On the dotted diagonal, risks can be taken at face value. Below it they are too high, "
        "and above it too low. Each panel has its own scale."
    )
    ranking = [
        *pictures(result, curves, _roc, "roc", roc, "1 - specificity", "Sensitivity"),
        *pictures(
            result, curves, _precision_recall, "precision_recall", precision, "Sensitivity", "PPV"
        ),
    ]
    risks = pictures(
        result, curves, _calibration, "calibration", calibration, "Predicted risk", "Outcome rate"
    )
    opening = [BANDS] if curves else []
    sections = {
        "curves": Section("ROC and precision-recall", [*opening, *notes(result, curves), *ranking])
    }
    return sections | ({"calibration": Section("Calibration", risks)} if risks else {})
