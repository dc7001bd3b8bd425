"""How many local patients it takes before other hospitals' data no longer help."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.learning_curve.crossing import BreakEven, break_even
from models_py.analyses.learning_curve.measuring import Curves, measure
from models_py.analyses.learning_curve.samples import sample
from models_py.analyses.options import AnalysisOptions
from models_py.analyses.presenting import folded, method, narrow_table
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Block, Picture, Section, Table
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_labels
from models_py.base.errors import argument, unknown_name
from models_py.comparison.bootstrap import estimate
from models_py.comparison.result import Result
from models_py.comparison.sites import Site, largest_first
from models_py.comparison.task import Task
from models_py.warehouse.store import Store

LABEL = "How many local patients it takes"
MOST_SITES = 12
SITES_NAMED = 3
NAMES = {"local": "Local only", "pooled": "Local plus external", "external": "External only"}
STYLES: dict[str, dict] = {
    "local": {"color": COLOURS[0], "marker": "o", "markersize": 3},
    "pooled": {"color": COLOURS[1], "marker": "s", "markersize": 3, "linestyle": "--"},
    "external": {"color": SOFT, "linestyle": ":"},
}
CROSSINGS = (("local", "external"), ("pooled", "external"), ("local", "pooled"))
METHOD = (
    "Each model is trained on growing samples of a hospital's own patients, alone and together "
    "with the other hospitals' patients, and tested on the same unseen patients. One curve matches "
    "another at the smallest size tried from which its AUROC is never under the other's. Where two "
    "curves run close together that size is very uncertain, and matters little."
)
TOO_FEW = "too few patients, or too few with the outcome, for two sample sizes"


def check(store: Store | None, task: Task, settings: AnalysisOptions) -> None:
    sites = [site.name for site in task.sites]
    if unknown := [name for name in settings.curve_sites if name not in sites]:
        raise unknown_name(f"site in {argument('curve_sites')}", unknown[0], sites)


def run(bench: Bench) -> Section:
    result, settings = bench.result, bench.result.settings
    # A score ranks patients the same however many it has seen, so it would break even at once.
    models = [name for name, model in result.models.items() if not model.score]
    if not models:
        raise NotApplicable("it needs a model that learns, not a clinical score.")
    sites, notes = _sites(result)
    curves: dict[tuple[str, str], Curves] = {}
    remarks: list[tuple[str, str]] = []  # each with the site that it is about
    for site in sites:
        samples = sample(result.task, site, settings)
        if samples is None:
            remarks.append((f"No curve, with {TOO_FEW}", site.name))
            continue
        if not len(samples.external):
            remarks.append(("No external patients to add", site.name))
        if samples.is_external_capped:
            cap = f"The external patients are a sample of {settings.curve_external_patients:,}"
            remarks.append((cap, site.name))
        for model in models:
            measured = measure(bench, model, samples, f"Learning curve of {model} at {site.name}")
            if measured:
                curves[site.name, model] = measured
            if not measured or measured.sizes != samples.sizes:
                sizes = f"Sizes at which {result.models[model].label} could not be fitted"
                remarks.append((f"{sizes} are left out", site.name))
    for remark in dict.fromkeys(text for text, _ in remarks):
        notes.append(f"{remark}: {', '.join(name for text, name in remarks if text == remark)}.")
    if not curves:
        raise NotApplicable(" ".join(notes) or "no site was scored.")

    crossings = {
        (*key, first, second): break_even(lines.sizes, lines.auroc[first] - lines.auroc[second])
        for key, lines in curves.items()
        for first, second in CROSSINGS
        if second in lines.auroc
    }
    drawn = dict.fromkeys(model for _, model in curves)
    first, *others = (_picture(result, model, curves, crossings) for model in drawn)
    blocks: list[Block] = [
        first.finding,
        *([_table(result, crossings)] if crossings else []),
        first,
        *notes,
        *folded("The other models' curves", *others),
        method(METHOD),
    ]
    return Section(LABEL, blocks, _data(curves, crossings))


def _sites(result: Result) -> tuple[list[Site], list[str]]:
    if named := result.settings.curve_sites:
        return [result.task.site(name) for name in dict.fromkeys(named)], []
    scored = largest_first(map(result.task.site, {key.test_site for key in result.scored}))
    option = argument("curve_sites")
    note = f"Only the {MOST_SITES} largest sites are drawn: name others with {option}."
    largest = sorted(scored[:MOST_SITES], key=lambda site: site.name)
    return largest, [note] if len(scored) > MOST_SITES else []


def _table(result: Result, crossings: Mapping[tuple, BreakEven]) -> Table:
    rows: dict[tuple, dict] = {}
    labels = site_labels(result.task.sites, 200)
    for (site, model, first, second), crossing in crossings.items():
        names = {"Hospital": labels[site], "Model": result.models[model].label}
        row = rows.setdefault((site, model), names)
        row[f"{NAMES[first]} matches {NAMES[second].lower()}"] = crossing.text()
    caption = "The local patients that it takes, and what their 95% interval also allows."
    return narrow_table(caption, pd.DataFrame(list(rows.values())), ["Hospital", "Model"])


def _finding(
    label: str, model: str, by_site: Mapping[str, Curves], crossings: Mapping[tuple, BreakEven]
) -> str:
    needed = [
        f"at {site}, {crossing.text()}"
        for site in by_site
        if (crossing := crossings.get((site, model, "local", "external")))
    ]
    if needed:
        question = f"Local patients that {label} needs to rank as well as when trained elsewhere:"
        return " ".join([question, "; ".join(needed[:SITES_NAMED]) + "."])
    return " ".join(
        f"At {site}, the AUROC of {label} goes from {lines.auroc['local'][0, 0]:.2f} with "
        f"{lines.sizes[0]:,} patients to {lines.auroc['local'][-1, 0]:.2f} "
        f"with {lines.sizes[-1]:,}."
        for site, lines in list(by_site.items())[:SITES_NAMED]
    )


def _picture(
    result: Result,
    model: str,
    curves: Mapping[tuple[str, str], Curves],
    crossings: Mapping[tuple, BreakEven],
) -> Picture:
    by_site = {site: lines for (site, name), lines in curves.items() if name == model}
    titles = site_labels(result.task.sites)
    with canvas(len(by_site)) as page:
        for axes, (site, lines) in zip(page.panels, by_site.items(), strict=True):
            for name, values in lines.auroc.items():
                middle, low, high = np.transpose([estimate(row) for row in values])
                axes.plot(lines.sizes, middle, **STYLES[name])
                if name != "external":
                    colour = STYLES[name]["color"]
                    axes.fill_between(lines.sizes, low, high, color=colour, alpha=0.13, linewidth=0)
            crossing = crossings.get((site, model, *CROSSINGS[0]))
            if crossing and np.isfinite(crossing.patients):
                axes.axvline(crossing.patients, color=SOFT, linewidth=1)
            axes.set(title=titles[site], xscale="log", xlabel="Local patients", ylabel="AUROC")
            axes.minorticks_off()
            ticks = _spaced(lines.sizes)
            axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
        drawn = {name for lines in by_site.values() for name in lines.auroc}
        page.legend({NAMES[name]: style for name, style in STYLES.items() if name in drawn})
        return page.picture(
            f"learning_curve_{list(result.models).index(model) + 1}",
            f"{result.models[model].label}: AUROC by local sample size, with 95% intervals. "
            "A vertical line marks where local only matches external only.",
            _finding(result.models[model].label, model, by_site, crossings),
        )


def _spaced(sizes: list[int]) -> list[int]:
    """Sizes whose labels do not collide on a logarithmic axis."""
    ticks, step = sizes[-1:], (sizes[-1] / sizes[0]) ** (1 / 5)
    for size in reversed(sizes):
        if size * step <= ticks[-1]:
            ticks.append(size)
    return ticks


def _data(
    curves: Mapping[tuple[str, str], Curves], crossings: Mapping[tuple, BreakEven]
) -> dict[str, pd.DataFrame]:
    key = ["test_site", "model", "training"]
    points = [
        (*where, name, size, *estimate(row))
        for where, lines in curves.items()
        for name, values in lines.auroc.items()
        for size, row in zip(lines.sizes, values, strict=True)
    ]
    return {
        "points": pd.DataFrame(points, columns=[*key, "patients", "auroc", "ci_low", "ci_high"]),
        "break_even": pd.DataFrame(
            [(*where, *crossing) for where, crossing in crossings.items()],
            columns=[*key, "versus", *BreakEven._fields],
        ),
    }


LEARNING_CURVE = AnalysisSpec(label=LABEL, run=run, check=check)
