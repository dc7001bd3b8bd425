"""One model, fitted at each site: its curves, and its coefficients or trees."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.tree import DecisionTreeClassifier

from models_py.analyses.bench import Bench
from models_py.analyses.effects.contributions import contributions
from models_py.analyses.effects.curves import effect_curve, round_grid
from models_py.analyses.effects.importances import ON_TREES, importance_table, importances, trees_of
from models_py.analyses.effects.pictures import draw_curves
from models_py.analyses.effects.subjects import has_enough, sampled
from models_py.analyses.effects.terms import coefficients
from models_py.analyses.effects.tree import (
    LINE_INCHES,
    draw_tree,
    outline,
    shown_tree,
    tree_finding,
)
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.drawing import canvas, site_labels
from models_py.base.privacy import ENOUGH_PATIENTS, FEW_PATIENTS
from models_py.comparison.fits import Fit
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

CURVE_ROWS, TREE_ROWS = 4000, 200_000


def model_section(
    bench: Bench, name: str, sites: dict[str, np.ndarray], titles: dict[str, str]
) -> Section:
    rows, seed = bench.rows(name), bench.result.settings.seed
    fits = bench.fitted(Fit(name, (site,)) for site in sites)
    fitted = dict(zip(sites, fits.values(), strict=True))
    if has_trees := bench.result.models[name].reads_both:
        fitted = {site: trees_of(model) for site, model in fitted.items()}
    samples = {site: sampled(rows, sites[site], seed, CURVE_ROWS) for site in sites}
    pooled = pd.concat([sample.features[list(titles)] for sample in samples.values()])
    site_names = site_labels(site for site in bench.result.task.sites if site.name in sites)
    grids = {
        feature: round_grid(pooled[feature]) if is_numeric_dtype(pooled[feature]) else None
        for feature in titles
    }
    jobs = [(fitted[site], samples[site], grids, seed) for site in sites]
    by_site = zip(sites, bench.map(_curves, jobs, "Explaining"), strict=True)
    curves = pd.concat([table.assign(site=site) for site, table in by_site])
    label = bench.result.models[name].label
    stem = f"effects_{list(bench.result.models).index(name) + 1}"
    axes = {feature: rows.records[feature].title for feature in titles}
    caption = (
        f"{label}, fitted at each site: what each input adds to the log-odds of the outcome, "
        "against that site's average. The shaded lines along the bottom show "
        f"where the site's values lie. Each point is the mean of {ENOUGH_PATIENTS}."
    )
    blocks: list = [draw_curves(curves, titles, axes, site_names, stem, caption)]
    data = {"curves": curves}
    if has_trees:
        data["importances"] = importances(fitted, samples)
        blocks = [ON_TREES, importance_table(data["importances"], rows.records), *blocks]
    linear = [
        table.assign(site=site)
        for site in sites
        if (table := coefficients(fitted[site])) is not None
    ]
    if linear:
        data["coefficients"] = pd.concat(linear)
        blocks += _coefficient_table(data["coefficients"], axes)
    for index, (site, model) in enumerate(fitted.items(), 1):
        if isinstance(getattr(model.model, "classifier_", None), DecisionTreeClassifier):
            drawn = np.random.default_rng(seed).permutation(sites[site])[:TREE_ROWS]
            if has_enough(rows, drawn):
                blocks.append(_tree(model, rows[drawn], site_names[site], f"{stem}_tree_{index}"))
    return Section(label, blocks, data)


def _curves(fitted: Fitted, rows: Rows, grids: dict, seed: int) -> pd.DataFrame:
    concepts = rows.records.by_concept(rows.features.columns)
    groups = {feature: concepts[rows.records[feature].concept] for feature in grids}
    parts = contributions(fitted, rows.features, groups=groups, seed=seed).values
    parts -= np.average(parts, axis=0, weights=rows.weight)
    patient = rows.facts["patient"].to_numpy()
    curves = []
    for name, grid in grids.items():
        values, effect = rows.features[name], parts[name].to_numpy()
        curves.append(effect_curve(values, effect, patient, rows.weight, grid).assign(feature=name))
    return pd.concat(curves)


def _coefficient_table(table: pd.DataFrame, names: dict[str, str]) -> Iterator[Table]:
    slopes = table[table["kind"] == "value"].pivot(
        index="site", columns="feature", values="coefficient"
    )
    if not (slopes := slopes.filter(list(names)).rename(columns=names)).empty:
        cells = slopes.map(lambda slope: "not used" if pd.isna(slope) else f"{slope:+.3g}")
        yield Table(
            "Coefficients: log-odds per unit of the feature, with all other columns held still. "
            "The penalty shrinks a small site's more, and columns of one concept share their "
            "effect.",
            cells.rename_axis(index="Site", columns=None).reset_index(),
        )


def _tree(fitted: Fitted, rows: Rows, site: str, name: str) -> Picture:
    root = shown_tree(fitted, rows)
    lines = sum(text.count("\n") + 1.5 for _, text in outline(root))
    with canvas(row_inches=0.4 + LINE_INCHES * lines) as page:
        draw_tree(page.panels[0], root)
        page.panels[0].set_title(f"The tree of {site}")
        return page.picture(
            name,
            f"The tree of {site}, to three levels. A branch ends early where a split would show "
            f"{FEW_PATIENTS} with or without the outcome. A missing value follows the value "
            "filled in for it.",
            tree_finding(root),
        )
