"""The report's further tables: which metrics each shows, and the summary over sites."""

from dataclasses import dataclass, replace

from models_py.analyses.report.tables import Estimate, ResultRow
from models_py.comparison.across_sites import ANY_SOURCE
from models_py.comparison.contrasts import COMPARATIVE_LOSS, MODEL_LOSS, SOURCE_LOSS
from models_py.comparison.headline import HEADLINE, fold_effects
from models_py.comparison.result import Result
from models_py.comparison.sites import separated


@dataclass(frozen=True)
class Panel:
    heading: str
    explanation: str
    columns: dict[str, str]  # metric and title
    # With the site's totals, these give the number of events, or of true and false alerts.
    shows_event_rate: bool = True
    shows_alerts: bool = False


PANELS = [
    Panel(
        "Clinical scores",
        "The AUROC of the points themselves (points_auroc), over the rows where they are known.",
        {"points_auroc": "AUROC of the points"},
        shows_event_rate=False,
    ),
    Panel(
        "Loss in transfer",
        "AUROC lost against the same model trained locally, against the best model trained in "
        "the same way, and against its own result where it was trained, comparing patients within "
        "a fold. Where the first interval excludes 0, the two differ. The last compares different "
        "patients, so case mix counts too.",
        {
            MODEL_LOSS: "Against local",
            COMPARATIVE_LOSS: "Against the best model",
            SOURCE_LOSS: "Against itself at home",
        },
        shows_event_rate=False,
    ),
    Panel(
        "Calibration",
        "Risks can be taken at face value when the slope and observed/expected are 1, and the "
        "intercept and error are 0. A slope under 1 means that risks are too extreme.",
        {
            "calibration_slope": "Slope",
            "calibration_intercept": "Intercept",
            "observed_expected": "Observed/expected",
            "calibration_error": "Expected error",
        },
    ),
    Panel(
        "Alerts",
        "Predictions at or above the threshold, which was set without the test rows.",
        {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"},
        shows_alerts=True,
    ),
    Panel(
        "By stay",
        "A stay counts once, with its highest risk up to the onset. Longer stays have more "
        "chances of an alert. Warning is the median time from the first alert to the onset.",
        {
            "stay_auroc": "AUROC",
            "stay_sensitivity": "Sensitivity",
            "stay_ppv": "PPV",
            "warning_hours": "Warning, hours",
            "alerts_per_patient_day": "Alerts a patient-day",
        },
        shows_alerts=True,
    ),
]


@dataclass(frozen=True)
class SummaryLine:
    model: str
    strategy: str
    test_sites: list[str]
    macro: Estimate
    pooled: Estimate | None
    next_site: Estimate | None
    has_fold_effect: bool


def shown(rows: list[ResultRow]) -> list[Panel]:
    """The panels, with only the columns that this run has."""
    present = {metric for row in rows for _, metric in row.estimates}
    narrowed = [
        replace(
            panel, columns={name: text for name, text in panel.columns.items() if name in present}
        )
        for panel in PANELS
    ]
    return [panel for panel in narrowed if panel.columns]


def summary_lines(result: Result) -> list[SummaryLine]:
    summary = result.summary
    summary = summary[(summary["metric"] == HEADLINE) & (summary["train_sites"] == ANY_SOURCE)]
    found = {
        (row["strategy"], row["model"], row["average"]): row for row in summary.to_dict("records")
    }

    def interval(row: dict | None, kind: str) -> Estimate | None:
        return Estimate(row["value"], row[f"{kind}_low"], row[f"{kind}_high"]) if row else None

    distorted = fold_effects(result.scored, result.plan)
    lines = []
    for strategy in result.settings.strategies:
        for model in result.models:
            if macro := found.get((strategy, model, "macro")):
                mean = Estimate(macro["value"], macro["ci_low"], macro["ci_high"])
                pooled = found.get((strategy, model, "random_effects"))
                estimates = mean, interval(pooled, "ci"), interval(pooled, "next")
                sites = separated(macro["test_sites"], (each.name for each in result.task.sites))
                is_marked = any(
                    key[:2] == (model, strategy) and key.test_site in sites for key in distorted
                )
                lines.append(SummaryLine(model, strategy, sites, *estimates, is_marked))
    return lines
