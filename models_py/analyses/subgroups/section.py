"""Whether a model ranks and calibrates as well in each subgroup of a site's patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.options import AnalysisOptions
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Picture, Section
from models_py.analyses.report.drawing import SOFT, canvas, line_styles
from models_py.analyses.stay_facts import example_facts, stay_facts
from models_py.analyses.subgroups.contrasts import METHOD, MOST_LEVELS, contrast_tables, contrasts
from models_py.analyses.subgroups.groupings import (
    NAMED,
    bands,
    columns_in,
    is_available,
    subgroups_of,
)
from models_py.analyses.views import View, views, views_of_predictions
from models_py.base.privacy import ENOUGH_PATIENTS, may_describe
from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.intervals import widened, widening
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.ranking import auroc
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.result import Result
from models_py.comparison.rules import FEWEST_TO_SCORE
from models_py.comparison.task import Task
from models_py.learning.rows import rarer_outcome_patients
from models_py.warehouse.store import Store

LABEL = "Subgroups"
MODELS_DRAWN = 3
PANELS = 4  # in one figure
COLUMNS = [
    *(*RESULT_KEY, "grouping", "level", "metric", "value", "ci_low", "ci_high"),
    *("n", "n_positive", "is_small"),
]


def check(store: Store | None, task: Task, settings: AnalysisOptions) -> None:
    """Try the user's expressions now, rather than after the fits."""
    if settings.subgroups:
        stays = example_facts(store, task, columns_in(settings.subgroups))
        subgroups_of(settings.subgroups, stays)


def _usual_groupings(bench: Bench) -> list[str]:
    stays = example_facts(bench.store, bench.result.task, columns_in(list(NAMED)))
    return [name for name in NAMED if is_available(name, stays)]


def run(bench: Bench) -> Section:
    result = bench.result
    chosen = views_of_predictions(result) or views(result)  # which says why there are none
    groupings = list(dict.fromkeys(result.settings.subgroups or _usual_groupings(bench)))
    sites = list(dict.fromkeys(view.site for view in chosen))
    records: list[tuple] = []
    compared = []
    for site in bench.progress(sites, len(sites), "Scoring subgroups"):
        stays = stay_facts(bench.store, result.task, site, columns_in(groupings))
        subgroups = subgroups_of(groupings, stays)
        at_site = [view for view in chosen if view.site == site]
        records += _score(result, [key for view in at_site for key in view.keys], subgroups)
        compared += [(view, contrasts(result, view, subgroups)) for view in at_site]
    if not records:
        raise NotApplicable(f"no subgroup has {FEWEST_TO_SCORE} patients of each outcome.")
    table = pd.DataFrame(records, columns=COLUMNS)
    shown = table[~table["is_small"] & (table["metric"] == "auroc")]
    drawn = [view for view in chosen if view.site in set(shown["test_site"])]
    blocks: list = [
        f"A subgroup is shown if it has {ENOUGH_PATIENTS} of each outcome; its "
        "size is not. A narrow band of age or severity has a lower AUROC even under a fair model, "
        "as its patients are more alike. Stay length is known only afterwards. Among many "
        "subgroups, some will stand apart by chance.",
        *(
            _draw(result, shown, drawn[start : start + PANELS], start // PANELS + 1)
            for start in range(0, len(drawn), PANELS)
        ),
    ]
    if not drawn:
        blocks.append("None is that large.")
    if tables := [shown for pair in compared for shown in contrast_tables(result, *pair)]:
        blocks += [METHOD, *tables]
    all_contrasts = pd.concat([found for _, found in compared], ignore_index=True)
    return Section(LABEL, blocks, {"metrics": table, "contrasts": all_contrasts})


def _score(result: Result, keys: list[Key], subgroups: pd.DataFrame) -> Iterator[tuple]:
    # A site's results share their rows, in one order.
    rows = result.by_result[keys[0]]
    rows = rows.assign(patient=pd.factorize(rows["patient_id"])[0]).drop(columns="patient_id")
    risks = {key: result.by_result[key]["prediction"].to_numpy() for key in keys}
    for grouping, by_stay in subgroups.items():
        level = by_stay.loc[rows["stay_id"]].array
        common = by_stay.value_counts().loc[lambda stays: stays > 0].index[:MOST_LEVELS]
        for name in common.sort_values() if len(common) > 1 else ():
            is_member = np.asarray(level == name)
            members = rows[is_member]
            if (rarer := rarer_outcome_patients(members)) < FEWEST_TO_SCORE:
                continue
            distinct = members.drop_duplicates(["stay_id", "prediction_minute"])
            sizes = (len(distinct), distinct["label"].sum(), not may_describe(rarer))
            bootstrap = Bootstrap.of_patients(members, result.settings.seed)
            # All results are resampled together, as readying the draws costs more than one does.
            repeats = [
                {
                    (key, metric): measure
                    for key, risk in risks.items()
                    for metric, measure in _measures(
                        bootstrap.rows(
                            repeat.assign(
                                prediction=risk[repeat.index], by_fold=result.scored[key].by_fold
                            )
                        )
                    ).items()
                }
                for _, repeat in members.groupby("repeat")
            ]
            for (key, metric), values in bootstrap.resample(*repeats).items():
                factor = widening(metric, members.assign(by_fold=result.scored[key].by_fold))
                yield (
                    *key,
                    grouping,
                    name,
                    metric,
                    *estimate(widened(values, factor, metric)),
                    *sizes,
                )


def _measures(rows: ScoredRows) -> dict[str, Measure]:
    return auroc(rows) | {"observed_expected": rows.ratio(rows.label, rows.risk)}


def _draw(result: Result, shown: pd.DataFrame, chosen: list[View], number: int) -> Picture:
    shown = shown[shown["test_site"].isin([view.site for view in chosen])]
    pairs = shown[["grouping", "level"]].to_numpy()
    # Bands go in their own order. Other levels all get one place, after them, and keep theirs.
    band = [[*bands(grouping), level].index(level) for grouping, level in pairs]
    shown = shown.iloc[np.lexsort(np.array([band, pd.factorize(shown["grouping"])[0]]))]
    line, names = pd.factorize(shown["grouping"].str[:40] + ": " + shown["level"].str[:30])
    lines = dict(list(shown.assign(line=line).groupby(RESULT_KEY)))
    # The first clinical score keeps a place, as the baseline.
    baseline = [name for name, model in result.models.items() if model.score][:1]
    others = [name for name in result.models if name not in baseline]
    models = others[: MODELS_DRAWN - len(baseline)] + baseline
    styles = line_styles([result.models[name].label for name in models])
    with canvas(len(chosen), PANELS, 0.24 * len(names) + 1, sharex=True, sharey=True) as page:
        for axes, view in zip(page.panels, chosen, strict=True):
            for key in (key for key in view.keys if key.model in models and key in lines):
                points, colour = lines[key], styles[result.models[key.model].label]["color"]
                height = points["line"] + 0.25 * (models.index(key.model) - (len(models) - 1) / 2)
                axes.hlines(height, points["ci_low"], points["ci_high"], color=colour, linewidth=1)
                axes.plot(points["value"], height, "o", color=colour, markersize=3)
                whole = result.scored[key].estimates["auroc"][0]
                axes.axvline(whole, color=colour, linestyle=":", linewidth=0.8)
            axes.set(title=view.title, xlabel="AUROC", ylim=(len(names) - 0.5, -0.5))
            axes.set_yticks(range(len(names)), names)
            axes.tick_params(axis="y", color=SOFT, length=0)
        page.legend(styles)
        caption = "AUROC by subgroup, with 95% intervals. Dotted lines are the whole site's."
        return page.picture(f"subgroups_{number}", caption)


SUBGROUPS = AnalysisSpec(label=LABEL, run=run, check=check)
