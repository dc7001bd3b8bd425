"""How many local patients it takes before other hospitals' data no longer help."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.learning_curve.crossing import BreakEven, break_even
from models_py.analyses.learning_curve.measuring import Curves, measure
from models_py.analyses.learning_curve.samples import sample
from models_py.analyses.options import AnalysisOptions
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.drawing import COLOURS, SOFT, canvas, site_labels
from models_py.base.errors import argument, unknown_name
from models_py.comparison.bootstrap import estimate
from models_py.comparison.result import Result
from models_py.comparison.sites import Site
from models_py.comparison.task import Task
from models_py.warehouse.store import Store

LABEL = "How many local patients it takes"
MOST_SITES = 12
NAMES = {"local": "Local only", "pooled": "Local plus external", "external": "External only"}
STYLES: dict[str, dict] = {
    "local": {"color": COLOURS[0], "marker": "o", "markersize": 3},
    "pooled": {"color": COLOURS[1], "marker": "s", "markersize": 3, "linestyle": "--"},
    "external": {"color": SOFT, "linestyle": ":"},
}
CROSSINGS = (("local", "pooled"), ("local", "external"), ("pooled", "external"))
TOO_FEW = "too few patients, or too few with the outcome, for two sample sizes"


def check(store: Store | None, task: Task, settings: AnalysisOptions) -> None:
    known = [site.name for site in task.sites]
    if unknown := [name for name in settings.curve_sites if name not in known]:
        raise unknown_name(f"site in {argument('curve_sites')}", unknown[0], known)


def run(bench: Bench) -> Section:
    result, settings = bench.result, bench.result.settings
    # A score ranks patients the same however many it has seen, so it would break even at once.
    models = {name: each for name, each in result.models.items() if not each.score}
    if not models:
        raise NotApplicable("it needs a model that learns, not a clinical score.")
    sites, notes = _sites(result)
    curves: dict[tuple[str, str], Curves] = {}
    left_out: dict[str, list[str]] = {}
    for site in sites:
        samples = sample(result.task, site, settings)
        if samples is None:
            left_out.setdefault(f"No curve, with {TOO_FEW}", []).append(site.name)
            continue
        if not samples.external_sites:
            left_out.setdefault("No external patients to add", []).append(site.name)
        if samples.is_external_capped:
            cap = f"The external patients are a sample of {settings.curve_external_patients:,}"
            left_out.setdefault(cap, []).append(site.name)
        for model, each in models.items():
            found = measure(bench, model, samples, f"Learning curve of {model} at {site.name}")
            if found:
                curves[site.name, model] = found
            if not found or found.sizes != samples.sizes:
                failed = f"Sizes at which {each.label} could not be fitted are left out"
                left_out.setdefault(failed, []).append(site.name)
    notes += [f"{reason}: {', '.join(names)}." for reason, names in left_out.items()]
    if not curves:
        raise NotApplicable(" ".join(notes) or "no site was scored.")

    crossings = {
        (*key, first, second): break_even(each.sizes, each.auroc[first] - each.auroc[second])
        for key, each in curves.items()
        for first, second in CROSSINGS
        if second in each.auroc
    }
    method = (
        "Each model is trained on growing samples of a hospital's own patients, alone and together "
        "with the other hospitals' patients, and tested on the same unseen patients. Break-even is "
        "the smallest size tried from which the first curve's AUROC is never under the second's. "
        "Where two curves run close together it is very uncertain, and matters little."
    )
    tables = [_table(result, crossings)] if crossings else []
    pictures = [_picture(result, model, curves, crossings) for model in _models(curves)]
    return Section(LABEL, [method, *tables, *pictures, *notes], _data(curves, crossings))


def _sites(result: Result) -> tuple[list[Site], list[str]]:
    known = {site.name: site for site in result.task.sites}
    if named := result.settings.curve_sites:
        return [known[name] for name in dict.fromkeys(named)], []
    scored = {key.test_site for key in result.scored}
    largest = sorted(scored, key=lambda name: (-known[name].cohort_rows, name))[:MOST_SITES]
    note = f"Only the {MOST_SITES} largest sites are drawn: name others with --curve-sites."
    return [known[name] for name in sorted(largest)], [note] * (len(scored) > MOST_SITES)


def _models(curves: Mapping[tuple[str, str], Curves]) -> list[str]:
    return list(dict.fromkeys(model for _, model in curves))


def _table(result: Result, crossings: Mapping[tuple, BreakEven]) -> Table:
    rows: dict[tuple, dict] = {}
    for (site, model, first, second), found in crossings.items():
        row = rows.setdefault((site, model), {"Site": site, "Model": result.models[model].label})
        row[f"{NAMES[first]} matches {NAMES[second].lower()}"] = found.text()
    return Table("Break-even, in local patients (95% interval)", pd.DataFrame(list(rows.values())))


def _picture(
    result: Result,
    model: str,
    curves: Mapping[tuple[str, str], Curves],
    crossings: Mapping[tuple, BreakEven],
) -> Picture:
    own = {site: each for (site, name), each in curves.items() if name == model}
    titles = site_labels(result.task.sites)
    with canvas(len(own)) as page:
        for axes, (site, each) in zip(page.panels, own.items(), strict=True):
            for name, values in each.auroc.items():
                middle, low, high = np.transpose([estimate(row) for row in values])
                axes.plot(each.sizes, middle, **STYLES[name])
                if name != "external":
                    colour = STYLES[name]["color"]
                    axes.fill_between(each.sizes, low, high, color=colour, alpha=0.13, linewidth=0)
            found = crossings.get((site, model, *CROSSINGS[0]))
            if found and np.isfinite(found.patients):
                axes.axvline(found.patients, color="black", linewidth=0.7)
            axes.set(title=titles[site], xscale="log", xlabel="Local patients", ylabel="AUROC")
            axes.minorticks_off()
            ticks = _spaced(each.sizes)
            axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
        page.legend({NAMES[name]: style for name, style in STYLES.items()})
        return page.picture(
            f"learning_curve_{list(result.models).index(model) + 1}",
            f"{result.models[model].label}: AUROC by local sample size, with 95% intervals. "
            "A vertical line marks where local only matches local plus external.",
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
        for where, each in curves.items()
        for name, values in each.auroc.items()
        for size, row in zip(each.sizes, values, strict=True)
    ]
    return {
        "points": pd.DataFrame(points, columns=[*key, "patients", "auroc", "ci_low", "ci_high"]),
        "break_even": pd.DataFrame(
            [(*where, *found) for where, found in crossings.items()],
            columns=[*key, "versus", *BreakEven._fields],
        ),
    }


LEARNING_CURVE = AnalysisSpec(label=LABEL, run=run, check=check)
