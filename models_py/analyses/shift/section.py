"""How the sites' features differ: in level, in shape, in range and in how often they are there."""

from dataclasses import replace

import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.options import AnalysisOptions
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.drawing import canvas, site_labels
from models_py.analyses.report.grid import draw_grid
from models_py.analyses.shift import distances
from models_py.analyses.views import MOST_VIEWS
from models_py.base.errors import argument, unknown_name
from models_py.base.privacy import FEW_PATIENTS, SMALLEST_SHOWN, WITHHELD, may_describe
from models_py.comparison.sites import largest_first
from models_py.comparison.task import Task
from models_py.learning.mapped import take
from models_py.learning.rows import Rows
from models_py.warehouse.features import FeatureRecords
from models_py.warehouse.store import Store

LABEL = "How the sites differ"
MOST_ROWS = 50_000  # of each site
FEATURES_DRAWN = 15
DASH = f"A dash: not measured there, or it would single out {FEW_PATIENTS}."


def check(store: Store | None, task: Task, settings: AnalysisOptions) -> None:
    numeric = task.features.select_dtypes("number").columns
    for name in settings.hull_features:
        if name not in numeric:
            raise unknown_name(f"numeric feature for {argument('hull_features')}", name, numeric)


def run(bench: Bench) -> Section:
    settings, records = bench.result.settings, bench.result.task.records
    raw = _largest_sites(bench.result.task, settings.seed)
    numbers = distances.as_numbers(pd.concat(rows.features for rows in raw.values()))
    sites = {
        site: replace(rows, features=numbers.loc[rows.features.index]) for site, rows in raw.items()
    }
    pairs, missing = distances.differences(sites), distances.missingness(raw)
    hull = distances.coverage(sites, settings.hull_features)
    shown, largest = pairs[~pairs["is_small"]], next(iter(sites))
    labels = site_labels(bench.result.task.sites)
    against_largest = shown[shown["reference"] == largest].replace({"site": labels})
    space = " and ".join(settings.hull_features) or "its first two principal components"
    blocks: list = [
        "These describe the sites' features and use no outcome. A difference can come from the "
        "patients or from the charting, and need not harm a model.",
        *_draw_differences(against_largest, labels[largest].replace("\n", " "), records),
        *_draw_missingness(missing.replace({"site": labels}), records),
        *_matrix(
            "Mean Kullback-Leibler divergence of each site (row) from another (column), in nats, "
            "over the features that both measure. Small sites score higher by chance alone.",
            shown.groupby(["site", "reference"])["kl"].mean().map("{:.2f}".format),
        ),
        *_matrix(
            f"Share of each site (row) inside the convex hull of another (column), in {space}. "
            "A small site has a small hull.",
            hull.set_index(["site", "reference"]).apply(_share_inside, axis="columns"),
        ),
    ]
    return Section(LABEL, blocks, {"features": pairs, "missingness": missing, "hull": hull})


def _largest_sites(task: Task, seed: int) -> dict[str, Rows]:
    sampled = {}
    for site in largest_first(task.sites)[:MOST_VIEWS]:
        facts = task.rows.iloc[task.positions(site.name)]
        if may_describe(facts["patient"].nunique() / 2):  # on each side of a median
            facts = facts.sample(min(len(facts), MOST_ROWS), random_state=seed).sort_index()
            kept = facts.filter(["patient", "sampling_weight"])
            sampled[site.name] = Rows(take(task.features, facts.index.to_numpy()), kept)
    if len(sampled) < 2:
        raise NotApplicable(f"it needs two sites of {2 * SMALLEST_SHOWN} patients or more.")
    return sampled


def _leading(size: pd.Series, records: FeatureRecords) -> pd.Index:
    """The features with the largest values, one for each input."""
    names = size.dropna().sort_values(ascending=False, kind="stable").index
    inputs = names.map(lambda name: records[name.partition(" = ")[0]].concept)
    return names[~inputs.duplicated()][:FEATURES_DRAWN]


def _draw_differences(
    pairs: pd.DataFrame, reference: str, records: FeatureRecords
) -> list[Picture]:
    if pairs.empty:
        return []
    smd, kl = (pairs.pivot(index="feature", columns="site", values=name) for name in ("smd", "kl"))
    by_smd = _leading(smd.abs().max(axis="columns"), records)
    by_kl = _leading(kl.max(axis="columns"), records)
    return [
        _picture(
            "shift_means",
            f"Standardised mean difference from {reference}",
            f"The largest standardised mean differences from {reference}, the largest site: the "
            "gap between means in standard deviations. Under 0.1 is usually called negligible.",
            smd.loc[by_smd],
            "+.2f",
            is_signed=True,
        ),
        _picture(
            "shift_divergence",
            f"Kullback-Leibler divergence from {reference}",
            f"The largest Kullback-Leibler divergences from {reference}, in nats. They also see "
            "a change in spread or shape.",
            kl.loc[by_kl],
            ".2f",
        ),
    ]


def _draw_missingness(missing: pd.DataFrame, records: FeatureRecords) -> list[Picture]:
    share = missing[~missing["is_small"]].pivot(index="feature", columns="site", values="missing")
    spread = share.max(axis="columns") - share.min(axis="columns")
    if not (spread > 0).any():
        return []
    caption = "Share of rows that lack a feature, where the sites differ most."
    cells = share.loc[_leading(spread[spread > 0], records)]
    return [_picture("shift_missing", "Missing", caption, cells, ".0%")]


def _picture(
    name: str, title: str, caption: str, cells: pd.DataFrame, style: str, is_signed: bool = False
) -> Picture:
    with canvas(row_inches=0.22 * len(cells) + 0.5) as page:
        draw_grid(page.panels[0], cells, style, 1.0, is_signed)
        page.panels[0].set_xlabel(title)
        return page.picture(name, f"{caption} {DASH}" if cells.isna().any(axis=None) else caption)


def _share_inside(pair: pd.Series) -> str:
    return WITHHELD if pair["is_small"] else f"{pair['inside']:.1%}"


def _matrix(caption: str, texts: pd.Series) -> list[Table]:
    if texts.empty:
        return []
    if (texts == WITHHELD).any():
        caption += f" Withheld: only {FEW_PATIENTS} lie outside, or inside."
    cells = texts.unstack(fill_value="").rename_axis(index="")
    return [Table(caption, cells.reset_index())]


SHIFT = AnalysisSpec(label=LABEL, run=run, check=check)
