"""The instability of individual risks, as figures that show no single patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from models_py.analyses import views
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.instability.refitting import MOST_ROWS, refitted_risks
from models_py.analyses.presenting import method, narrow_table, span
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Block, Picture, Section, Table
from models_py.analyses.report.curves import GUIDE
from models_py.analyses.report.drawing import COLOURS, as_percent, canvas
from models_py.base.errors import argument
from models_py.base.privacy import SMALLEST_SHOWN, WITHHELD, is_visible, may_describe
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result
from models_py.learning.offset_logistic import log_odds

LABEL = "How stable is a patient's risk?"
# Where groups of risk begin. They narrow towards the top, where the risks are spread out.
GROUP_QUANTILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
RANGES = {"low_95": 0.025, "low_50": 0.25, "high_50": 0.75, "high_95": 0.975}
METHOD = (
    "Each model was fitted again on resamples of its training patients, and applied to the same "
    f"test rows (at most {MOST_ROWS:,} a hospital). The mean change is the mean absolute "
    "prediction difference. An AUROC can be steady while single risks are not. This is the luck "
    "of the sample alone: a stable risk can still be wrong."
)


@dataclass(frozen=True)
class Measured:
    """Of one result."""

    summary: pd.DataFrame
    spread: pd.DataFrame
    patients: int

    @property
    def points(self) -> float:
        return 100 * self.summary["mean_absolute_difference"].item()


def run(bench: Bench) -> Section:
    result, chosen = bench.result, views.views(bench.result)
    measured = bench.once(_measure, chosen)
    covered = [(view, key) for view in chosen for key in view.keys if key in measured]
    moves = {view.place(result, key): measured[key].points for view, key in covered}
    finding = (
        "Other training patients would have given other risks. The mean change in a patient's "
        f"risk, in percentage points, is {span(moves, '{:.1f}'.format)}."
    )
    blocks: list[Block] = [finding, _table(result, covered, measured)]
    if any(
        it.summary["refits"].item() < result.settings.instability_refits for it in measured.values()
    ):
        blocks.append(
            "Some models have fewer refits than were asked for. A resample had too few outcomes, "
            f"or time ran out: {argument('instability_minutes')} allows more."
        )
    spreads = {key: _large_groups(it.spread) for key, it in measured.items()}
    if drawable := {key: groups for key, groups in spreads.items() if len(groups) > 1}:
        blocks.append(_draw(result, chosen, drawable, finding))
    summaries = {key: it.summary for key, it in measured.items()}
    data = {"summary": stacked(summaries), "spread": stacked(spreads)}
    return Section(LABEL, [*blocks, method(METHOD)], data)


def _measure(bench: Bench, chosen: list[views.View]) -> dict[Key, Measured]:
    refits = refitted_risks(bench, [key for view in chosen for key in view.keys])
    if not refits:
        raise NotApplicable("no model could be fitted on a resample of its training patients.")
    decision_risks = bench.result.settings.net_benefit_at
    return {
        key: Measured(summary(rows, decision_risks), spread(rows), rows["patient"].nunique())
        for key, rows in refits.items()
    }


def summary(rows: pd.DataFrame, decision_risks: Sequence[float]) -> pd.DataFrame:
    """One line. `crosses_R` is the chance that a refit puts a row on the other side of risk R."""
    by_row = {"mean_absolute_difference": (rows["refitted"] - rows["risk"]).abs()} | {
        f"crosses_{risk:g}": (rows["refitted"] >= risk) != (rows["risk"] >= risk)
        for risk in decision_risks
    }
    means = {name: np.average(values, weights=rows["weight"]) for name, values in by_row.items()}
    return pd.DataFrame([{"refits": rows["refit"].nunique(), **means}])


def spread(rows: pd.DataFrame) -> pd.DataFrame:
    """For each group of risk, where refits put a patient of its mean risk."""
    starts = np.quantile(rows["risk"], GROUP_QUANTILES)
    lines = []
    for _, group in rows.groupby(np.searchsorted(starts, rows["risk"], side="right")):
        weight, odds = group["weight"].to_numpy(), log_odds(group["risk"].to_numpy())
        # Moves, not the refitted risks, which would add the group's own width.
        moves = log_odds(group["refitted"].to_numpy()) - odds
        ends = np.quantile(moves, list(RANGES.values()), weights=weight, method="inverted_cdf")
        risks = expit(np.average(odds, weights=weight) + np.r_[0, ends])
        lines.append([*risks, group["patient"].nunique()])
    return pd.DataFrame(lines, columns=["risk", *RANGES, "patients"], dtype=float)


def _large_groups(groups: pd.DataFrame) -> pd.DataFrame:
    return groups[may_describe(groups["patients"])].drop(columns="patients")


def _table(
    result: Result, covered: Sequence[tuple[views.View, Key]], measured: Mapping[Key, Measured]
) -> Table:
    lines = []
    for view, key in covered:
        figures = measured[key].summary.iloc[0]
        line = {
            "Hospital": view.site_label,
            "Model": view.model_title(result, key),
            "Refits": f"{figures['refits']:.0f}",
            "Mean change": f"{measured[key].points:.1f} points",
        }
        for risk in result.settings.net_benefit_at:
            share = figures[f"crosses_{risk:g}"]
            is_shown = share == 0 or is_visible(may_describe(share * measured[key].patients))
            line[f"Crosses {as_percent(risk)}"] = f"{share:.1%}" if is_shown else WITHHELD
        lines.append(line)
    cells = pd.DataFrame(lines)
    caption = (
        "How far a refit moves a patient's risk, and how often it moves one across a risk at "
        "which you might act."
    )
    if (cells == WITHHELD).any(axis=None):
        caption += f" A share that comes to fewer than {SMALLEST_SHOWN} patients is {WITHHELD}."
    return narrow_table(caption, cells, ["Hospital", "Model", "Refits"])


def _draw(
    result: Result, chosen: list[views.View], spreads: dict[Key, pd.DataFrame], finding: str
) -> Picture:
    drawn = views.panels(chosen, set(spreads))
    with canvas(len(drawn), row_inches=2.6) as page:
        for axes, (view, key) in zip(page.panels, drawn, strict=True):
            groups = spreads[key]
            for level, opacity in (("95", 0.2), ("50", 0.45)):
                ends = groups[f"low_{level}"], groups[f"high_{level}"]
                axes.fill_between(groups["risk"], *ends, color=COLOURS[0], alpha=opacity, lw=0)
            top = min(1.05 * max(axes.dataLim.max), 1)
            axes.plot([0, top], [0, top], **GUIDE)
            axes.set(
                xlim=(0, groups["risk"].max()),
                ylim=(0, top),
                xlabel="The model's risk",
                ylabel="After a refit",
            )
            axes.set_title(view.panel_title(result, key))
            axes.locator_params(nbins=4)
            axes.xaxis.set_major_formatter(as_percent)
            axes.yaxis.set_major_formatter(as_percent)
        caption = (
            "Where refits put a patient with a given risk: half of the time in the dark band, and "
            "95% of the time in the light one. The bands join groups of patients, and each panel "
            "has its own scale."
        )
        return page.picture("instability", caption, finding)


INSTABILITY = AnalysisSpec(label=LABEL, run=run, withholds=True)
