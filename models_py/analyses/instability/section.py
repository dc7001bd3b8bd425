"""The instability of individual risks, as figures that show no single patient."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from models_py.analyses import views
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.instability.refitting import MOST_ROWS, refitted_risks
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.curves import GUIDE
from models_py.analyses.report.drawing import COLOURS, as_percent, canvas
from models_py.base.errors import argument
from models_py.base.privacy import SMALLEST_SHOWN, WITHHELD, may_describe
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result
from models_py.learning.offset_logistic import log_odds

LABEL = "How stable is a patient's risk?"
# Where groups of risk begin. They narrow towards the top, where the risks are spread out.
GROUP_QUANTILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
RANGES = {"low_95": 0.025, "low_50": 0.25, "high_50": 0.75, "high_95": 0.975}


def run(bench: Bench) -> Section:
    result, settings = bench.result, bench.result.settings
    chosen = views.views(result)
    refits = refitted_risks(bench, [key for view in chosen for key in view.keys])
    if not refits:
        raise NotApplicable("no model could be fitted on a resample of its training patients.")
    summaries = {key: summary(rows, settings.net_benefit_at) for key, rows in refits.items()}
    spreads = {key: spread(rows) for key, rows in refits.items()}
    blocks: list = [
        "Other training patients would have given another model. To see how different, each model "
        "was fitted again on resamples of its training patients, and applied to the same test rows "
        f"(at most {MOST_ROWS:,} a site). An AUROC can be steady while single risks are not. This "
        "is the luck of the sample alone: a stable risk can still be wrong.",
        _table(result, chosen, summaries, refits),
    ]
    if any(rows["refit"].nunique() < settings.instability_refits for rows in refits.values()):
        blocks.append(
            "Some models have fewer refits than were asked for. A resample had too few outcomes, "
            f"or time ran out: {argument('instability_minutes')} allows more."
        )
    if drawable := {key: groups for key, groups in spreads.items() if len(groups) > 1}:
        blocks.append(_draw(result, chosen, drawable))
    return Section(LABEL, blocks, {"summary": stacked(summaries), "spread": stacked(spreads)})


def summary(rows: pd.DataFrame, decision_risks: Sequence[float]) -> pd.DataFrame:
    """One line. `crosses_R` is the chance that a refit puts a row on the other side of risk R."""
    by_row = {"mean_absolute_difference": (rows["refitted"] - rows["risk"]).abs()} | {
        f"crosses_{risk:g}": (rows["refitted"] >= risk) != (rows["risk"] >= risk)
        for risk in decision_risks
    }
    means = {name: np.average(values, weights=rows["weight"]) for name, values in by_row.items()}
    return pd.DataFrame([{"refits": rows["refit"].nunique(), **means}])


def spread(rows: pd.DataFrame) -> pd.DataFrame:
    """For each group of risk that is large enough, where refits put a patient of its mean risk."""
    starts = np.quantile(rows["risk"], GROUP_QUANTILES)
    lines = []
    for _, group in rows.groupby(np.searchsorted(starts, rows["risk"], side="right")):
        if may_describe(group["patient"].nunique()):
            weight, odds = group["weight"].to_numpy(), log_odds(group["risk"].to_numpy())
            # Moves, not the refitted risks, which would add the group's own width.
            moves = log_odds(group["refitted"].to_numpy()) - odds
            ends = np.quantile(moves, list(RANGES.values()), weights=weight, method="inverted_cdf")
            lines.append(expit(np.average(odds, weights=weight) + np.r_[0, ends]))
    return pd.DataFrame(lines, columns=["risk", *RANGES], dtype=float)


def _table(
    result: Result,
    chosen: list[views.View],
    summaries: dict[Key, pd.DataFrame],
    refits: dict[Key, pd.DataFrame],
) -> Table:
    lines = []
    for view in chosen:
        for key in filter(summaries.__contains__, view.keys):
            figures, patients = summaries[key].iloc[0], refits[key]["patient"].nunique()
            line = {
                "Tested at": view.site_label,
                "Model": f"{result.models[key.model].label}, {view.training}",
                "Refits": f"{figures['refits']:.0f}",
                "Mean difference": f"{100 * figures['mean_absolute_difference']:.1f} points",
            }
            for risk in result.settings.net_benefit_at:
                share = figures[f"crosses_{risk:g}"]
                is_shown = share == 0 or may_describe(share * patients)
                line[f"Crosses {as_percent(risk)}"] = f"{share:.1%}" if is_shown else WITHHELD
            lines.append(line)
    caption = (
        "How far a refit moves a risk, in percentage points (the mean absolute prediction "
        "difference), and how often it moves one across a risk at which you might act. A share "
        f"that comes to fewer than {SMALLEST_SHOWN} patients is {WITHHELD}."
    )
    return Table(caption, pd.DataFrame(lines))


def _draw(result: Result, chosen: list[views.View], spreads: dict[Key, pd.DataFrame]) -> Picture:
    drawn = views.panels(chosen, set(spreads))
    with canvas(len(drawn), columns=4, row_inches=2.7) as page:
        for axes, (view, key) in zip(page.panels, drawn, strict=True):
            groups = spreads[key]
            for level, opacity in (("95", 0.2), ("50", 0.45)):
                ends = groups[f"low_{level}"], groups[f"high_{level}"]
                axes.fill_between(groups["risk"], *ends, color=COLOURS[0], alpha=opacity, lw=0)
            top = min(1.05 * max(axes.dataLim.max), 1)
            axes.plot([0, top], [0, top], **GUIDE)
            axes.set(xlim=(0, top), ylim=(0, top), xlabel="The model's risk")
            axes.set_title(f"{view.title}\n{result.models[key.model].label}")
            axes.locator_params(nbins=4)
            axes.xaxis.set_major_formatter(as_percent)
            axes.yaxis.set_major_formatter(as_percent)
        page.figure.supylabel("Risk after a refit", size=9)
        caption = (
            "Where refits put a patient with a given risk: half of the time in the dark band, and "
            "95% of the time in the light one. The bands join groups of patients, and each panel "
            "has its own scale."
        )
        return page.picture("instability", caption)


INSTABILITY = AnalysisSpec(label=LABEL, run=run)
