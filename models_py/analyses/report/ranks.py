"""Critical-difference diagrams of the rank tests that the evaluation made."""

from textwrap import shorten

import pandas as pd
from matplotlib.axes import Axes

from models_py.analyses.report.blocks import Picture, Section
from models_py.analyses.report.drawing import COLOURS, canvas, site_labels
from models_py.comparison.result import Result
from models_py.comparison.strategies import STRATEGIES

SCOPE = ["compares", "model", "strategy", "train_sites", "test_site"]
MOST_DIAGRAMS = 7
READING = (
    "Mean rank by AUROC, where 1 is best. A black bar joins those that Nemenyi's test cannot "
    "tell apart at the 5% level; CD is the gap in rank that it would take."
)


def rank_sections(result: Result) -> dict[str, Section]:
    tests = result.tests[result.tests["metric"] == "auroc"]
    ranked = tests[tests["test"].isin(["friedman", "critical_difference", "mean_rank", "nemenyi"])]
    if ranked.empty:
        return {}
    across = "sites" if (ranked["across"] == "sites").any() else "splits"
    groups = [group for _, group in ranked[ranked["across"] == across].groupby(SCOPE, dropna=False)]
    notes = [
        f"Models and strategies are ranked within each of the {across}, and the ranks averaged."
    ]
    if across == "splits":
        notes.append("Splits share patients, so differences look surer here than they are.")
    if len(groups) > MOST_DIAGRAMS:
        notes.append("The first comparisons are drawn; tests.csv has them all.")
    picture = _picture(result, groups[:MOST_DIAGRAMS])
    return {"ranks": Section("Critical differences", [" ".join(notes), picture])}


def _picture(result: Result, groups: list[pd.DataFrame]) -> Picture:
    most = max((group["test"] == "mean_rank").sum() for group in groups)
    with canvas(len(groups), 1, 1.25 + 0.11 * most) as page:
        for panel, group in zip(page.panels, groups, strict=True):
            _diagram(panel, result, group)
        if any(site.is_synthetic for site in result.task.sites):
            page.figure.supxlabel("Includes synthetic sites", fontsize=9)
        return page.picture("critical_difference", READING)


def _diagram(panel: Axes, result: Result, group: pd.DataFrame) -> None:
    # It loads seaborn, which takes longer than a small run's scoring.
    from scikit_posthocs import critical_difference_diagram

    scope, tests = group.iloc[0], dict(list(group.groupby("test")))
    models = {name: shorten(model.label, 60) for name, model in result.models.items()}
    strategies = {name: STRATEGIES[name].label for name in result.settings.strategies}
    of_models = scope["compares"] == "model"
    ranks = tests["mean_rank"].set_index("first")["statistic"]
    p_values = pd.DataFrame(1.0, ranks.index, ranks.index)
    for first, second, p_value in tests["nemenyi"][["first", "second", "p_value"]].to_numpy():
        p_values.loc[first, second] = p_values.loc[second, first] = p_value
    drawn = critical_difference_diagram(
        ranks,
        p_values,
        cd=tests["critical_difference"]["statistic"].iloc[0],
        ax=panel,
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        elbow_props={"color": COLOURS[0], "linewidth": 1},
    )
    for text in drawn["labels"]:
        name = text.get_text()
        text.set_text(f" {(models if of_models else strategies)[name]} ({ranks[name]:.1f}) ")
    # Room for the names, and for the scale's numbers under the CD bar.
    panel.set(xlim=(1 - 0.4 * len(ranks), 1.4 * len(ranks)), xticks=range(1, len(ranks) + 1))
    panel.spines["top"].set(visible=True, bounds=(1, len(ranks)))
    panel.lines[-1].set_ydata([1.7, 1.7])
    panel.texts[-1].set_y(2.5)
    panel.set_ylim(panel.dataLim.y0 - 0.5, 3)
    title = (
        f"Models: {strategies[scope['strategy']]}"
        if of_models
        else f"Strategies: {models[scope['model']]}"
    )
    labels = site_labels(result.task.sites, 200)
    for word, column in (("from", "train_sites"), ("at", "test_site")):
        title += f", {word} {labels[scope[column]]}" if scope[column] in labels else ""
    p_value = tests["friedman"]["p_value"].iloc[0]
    panel.set_title(
        f"{title} (Friedman p {'< 0.001' if p_value < 0.001 else f'= {p_value:.2g}'})", y=1
    )
