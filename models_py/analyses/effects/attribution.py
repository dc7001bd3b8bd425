"""Every input that differs where a model from elsewhere loses, and whether dropping some helps."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.causes.diagnosis import diagnose
from models_py.analyses.effects.attribution_wording import attribution_blocks
from models_py.analyses.effects.explained import Explained, explain
from models_py.analyses.effects.remedy import gains, paired_change, refitted_risk, worst
from models_py.analyses.effects.slopes import Term, site_effects
from models_py.analyses.effects.subjects import has_enough, learners, sampled
from models_py.analyses.effects.transfer import rank_concepts
from models_py.analyses.focus import Focus, foci
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Section
from models_py.base.privacy import SMALLEST_SHOWN
from models_py.base.terminal import no_progress
from models_py.comparison.fits import Fit, needs
from models_py.comparison.plan import Comparison, make_plan
from models_py.comparison.sites import joined

LABEL = "Would dropping inputs help?"

DROPPED_COLUMNS = ["test_site", "fold", "concept"]


@threadpool_limits.wrap(limits=1)  # sums depend on the number of threads
def run(bench: Bench) -> Section:
    task, settings = bench.result.task, bench.result.settings
    models = learners(bench)
    rows, focus = bench.rows(models[0]), bench.foci or foci(bench.result, [])

    # The ranking describes all rows if all are tested in turn, and otherwise those that never are.
    split = task.splits[0]
    ranked_without = None if settings.cross_fits else int(split.fold[split.is_tested][0])
    comparisons = [
        (model, planned)
        for model, planned in _examined(bench, models, focus)
        if has_enough(rows, task.tested_positions(planned.test_site))
        and has_enough(rows, task.training_positions(planned.test_site, fold=ranked_without))
        and has_enough(rows, next(needs(task, model, planned))[0].rows(task))
    ]
    if not comparisons:
        raise NotApplicable(
            "it needs two sites with different patients, each with "
            f"{SMALLEST_SHOWN} patients of either outcome."
        )

    @cache
    def effects(fold: int | None) -> list[Term]:
        sites = {site.name: task.training_positions(site.name, fold=fold) for site in task.sites}
        sites = {name: sites[name] for name in sites if has_enough(rows, sites[name])}
        return site_effects(rows, sites, settings.seed) if sites else []

    by_site = [
        _site(bench, model, planned, effects, ranked_without, len(comparisons))
        for model, planned in bench.progress(comparisons, len(comparisons), "Attributing")
    ]
    data = {
        name: pd.concat([tables[name] for tables in by_site], ignore_index=True)
        for name in by_site[0]
    }
    diagnoses, features = bench.once(diagnose, focus), data["features"]
    features["loses"] = features["test_site"].isin([diagnosis.site for diagnosis in diagnoses])
    blocks = list(attribution_blocks(focus, diagnoses, data["dropped"], data["remedy"]))
    examined = {planned.test_site for _, planned in comparisons}
    if others := [site.name for site in task.sites if site.name not in examined]:
        blocks.append(
            "Not examined, for too few patients with either outcome or no other site with "
            f"different patients: {', '.join(others)}."
        )
    return Section(LABEL, blocks, data)


def _examined(
    bench: Bench, models: list[str], focus: Mapping[str, Focus]
) -> Iterator[tuple[str, Comparison]]:
    """The model that each site's answer weighed, if it can be refitted; or else the others'."""
    result = bench.result
    of_others = make_plan(result.task, replace(result.settings, strategies=["leave_one_out"]))
    for planned in of_others.comparisons:
        away = focus[planned.test_site].away if planned.test_site in focus else None
        if away and away.model in models:
            yield away.model, result.plan.comparison_of(away)
        else:
            yield models[0], planned


def _site(
    bench: Bench,
    model: str,
    comparison: Comparison,
    effects: Callable[[int | None], list[Term]],
    ranked_without: int | None,
    sites: int,
) -> dict[str, pd.DataFrame]:
    task, settings, rows = bench.result.task, bench.result.settings, bench.rows(model)
    site, concepts = comparison.test_site, rows.records.by_concept(rows.features.columns)
    fit_of = {applied.fold: fit for fit, applied in needs(task, model, comparison)}
    fitted = bench.fitted(fit_of.values())
    local = sampled(rows, task.positions(site), settings.seed)

    @cache
    def explained(fit: Fit) -> tuple[Explained, Explained]:
        source = sampled(rows, fit.rows(task), settings.seed)
        return explain(fitted[fit], local, source, settings.seed)

    def ranked(fit: Fit, fold: int | None) -> tuple[pd.DataFrame, Explained]:
        here, source = explained(fit)
        here = here[np.isin(local.facts.index, task.training_positions(site, fold=fold))]
        return rank_concepts(here, source, effects(fold), site, sites), here

    ranking, here = ranked(next(iter(fit_of.values())), ranked_without)
    ranking = ranking.join(gains(here, ranking["concept"]))

    tested = task.tested_positions(site)
    folds, before, dropped = task.splits[0].fold[tested], np.empty(len(tested)), []
    # Which tested rows each refit predicts. Folds that drop the same concepts share one.
    refits: dict[tuple[Fit, frozenset], np.ndarray] = {}
    for fold in np.unique(folds).tolist():
        fit, chosen = fit_of.get(fold) or fit_of[None], folds == fold
        before[chosen] = rows.apply(fitted[fit].risk, tested[chosen])
        if names := worst(*ranked(fit, fold)):
            refit = (fit, frozenset(names))
            refits[refit] = chosen | refits.get(refit, False)
            dropped += [(site, fold, name) for name in names]
    recipe, after = bench.result.models[model].recipe, before.copy()
    arguments = []
    for (fit, without), chosen in refits.items():
        columns = [column for name in without for column in concepts[name]]
        arguments.append((recipe, rows, fit.rows(task), columns, tested[chosen]))
    risks = replace(bench, progress=no_progress).map(refitted_risk, arguments, "")
    for chosen, risk in zip(refits.values(), risks, strict=True):
        after[chosen] = risk
    change = paired_change(task.rows.iloc[tested].assign(fold=folds), before, after, settings.seed)

    result = {"test_site": site, "model": model, "train_sites": joined(comparison.train_sites)}
    return {
        "features": pd.DataFrame(result, ranking.index).join(ranking),
        "dropped": pd.DataFrame(dropped, columns=DROPPED_COLUMNS),
        "remedy": pd.DataFrame([result | record for record in change]),
    }


ATTRIBUTION = AnalysisSpec(label=LABEL, run=run)
