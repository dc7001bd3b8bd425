"""A bundle's card and its figures as the report's blocks."""

from collections.abc import Iterator, Mapping
from textwrap import fill

import pandas as pd

from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.curves import BANDS, GUIDE
from models_py.analyses.report.drawing import canvas, line_styles
from models_py.analyses.report.panels import PANELS
from models_py.analyses.report.tables import Estimate
from models_py.base.privacy import ENOUGH_PATIENTS, WITHHELD
from models_py.bundles.content import Bundle, BundledFeature, Card, Origin, Performance
from models_py.comparison.disclosure import DIGITS_THAT_HIDE_EVENTS

STANDINGS = {
    "cross_fitted": "training site, cross-fitted",
    "external": "external",
    "may_overlap": "may share patients: not external",
}
TITLES = {
    "auroc": "AUROC",
    "auroc_within_fold": "AUROC within folds",
    "auprc": "AUPRC",
    "brier": "Brier score",
} | {
    metric: f"{panel.heading}: {title}"
    for panel in PANELS
    for metric, title in panel.columns.items()
}
TITLE_LETTERS = 26
# A window's summaries that are not in their concept's unit.
UNITS = {"count": "hours with a value", "since": "hours", "hours": "hours", "given": "0 or 1"}


def site_name(site: Origin) -> str:
    return site.name + (" (synthetic)" if site.is_synthetic else "")


def standing(result: Performance) -> str:
    if not result.is_recalibrated_here:
        return STANDINGS[result.standing]
    overlap = "" if result.standing == "external" else f"; {STANDINGS[result.standing]}"
    return f"recalibrated here, cross-fitted{overlap}"


def performance_section(columns: Mapping[str, Performance]) -> Section:
    """`columns` are by their title."""
    metrics = [
        name for name in TITLES if any(name in result.metrics for result in columns.values())
    ]
    cells = {
        "": ["Standing", "Predictions", "Patients", "With the outcome", *map(TITLES.get, metrics)]
    }
    for title, result in columns.items():
        digits = DIGITS_THAT_HIDE_EVENTS if result.events == WITHHELD else 3
        figures = (result.metrics.get(name) for name in metrics)
        texts = [Estimate(*figure).text(digits) if figure else "not given" for figure in figures]
        cells[title] = [standing(result), result.rows, result.patients, result.events, *texts]
    caption = "Values with 95% intervals, from resampling patients."
    present = [panel for panel in PANELS if set(panel.columns) & set(metrics)]
    explanations = [f"{panel.heading}. {panel.explanation}" for panel in present]
    return Section(
        "Performance", [Table(caption, pd.DataFrame(cells)), *explanations, *_curves(columns)]
    )


def _curves(columns: Mapping[str, Performance]) -> Iterator[Picture]:
    drawn = {title: result for title, result in columns.items() if result.calibration}
    if not drawn:
        return
    styles, has_roc = line_styles(list(drawn)), any(result.roc for result in drawn.values())
    with canvas(1 + has_roc, 2, 3.6) as page:
        roc, calibration = page.panels[0], page.panels[-1]
        if has_roc:
            roc.plot([0, 1], [0, 1], **GUIDE)
            roc.set(title="ROC", xlabel="1 - specificity", ylabel="Sensitivity")
        for title, result in drawn.items():
            roc.plot(*zip(*result.roc, strict=True), **styles[title])
            calibration.plot(*zip(*result.calibration, strict=True), marker=".", **styles[title])
        top = 1.05 * max(max(point) for result in drawn.values() for point in result.calibration)
        calibration.plot([0, top], [0, top], **GUIDE)
        calibration.set(
            title="Calibration", xlabel="Predicted risk", ylabel="Outcome rate", box_aspect=0.8
        )
        page.legend(styles)
        yield page.picture("performance", BANDS)


def card_section(card: Card) -> Section:
    cohort = card.cohort
    facts = {
        "Model": f"{card.label}. {card.description}",
        "Task": cohort.task,
        "Cohort": "; ".join(cohort.criteria),
        "Outcome's definition": ", ".join(cohort.label_definitions),
        "Predicts at minute": "several"
        if cohort.prediction_minute is None
        else str(cohort.prediction_minute),
        "Trained at": ", ".join(f"{site_name(site)} [{site.format}]" for site in card.trained_at),
        "Options": ", ".join(f"{name} {value}" for name, value in card.options.items()),
        "Made": f"{card.created}, with " + ", ".join(map(" ".join, card.versions.items())),
    }
    table = pd.DataFrame(
        [(item, text) for item, text in facts.items() if text], columns=["Item", "Value"]
    )
    return Section("The model", [Table("", table), *card.notes])


def bundle_sections(bundle: Bundle) -> list[Section]:
    thresholds = pd.DataFrame(
        [(threshold.rule, f"{threshold.risk:.3g}") for threshold in bundle.thresholds],
        columns=["Rule", "Risk"],
    )
    said = "Set on cross-fitted risks at the training sites. Alerts use the first."
    units = {concept.name: concept.unit for concept in bundle.definition.concepts}
    features = pd.DataFrame(
        [
            (feature.of, units.get(feature.of, ""), feature.name)
            for feature in bundle.definition.features
        ],
        columns=["Input", "Unit", "Features"],
    )
    inputs = features.groupby(["Input", "Unit"], sort=False, as_index=False).agg(", ".join)
    sections: dict[str, list] = {
        "Thresholds": [Table(said, thresholds)] if bundle.thresholds else [],
        "Effects": list(_effects(bundle, units)),
        "Inputs": [Table("Each site computes these from its own warehouse.", inputs)],
    }
    return [Section(heading, blocks) for heading, blocks in sections.items() if blocks]


def _effects(bundle: Bundle, units: Mapping[str, str]) -> Iterator[Picture]:
    if not bundle.effects:
        return
    labels = {feature.name: _unit(feature, units) for feature in bundle.definition.features}
    with canvas(len(bundle.effects), 4, 1.9, sharey=True) as page:
        for panel, effect in zip(page.panels, bundle.effects, strict=True):
            is_level = any(isinstance(point, str) for point in effect.at)
            at = [fill(str(point), 10) for point in effect.at] if is_level else effect.at
            panel.axhline(0, **GUIDE)
            panel.plot(at, effect.log_odds, marker=".", linestyle="" if is_level else "-")
            panel.margins(x=0.3 if is_level else 0.05)
            panel.set(
                title=fill(effect.feature, TITLE_LETTERS), xlabel=labels.get(effect.feature, "")
            )
        yield page.picture(
            "effects",
            "How far each of the strongest features moves the log-odds from their mean in the "
            f"training rows. Each point is a mean over {ENOUGH_PATIENTS}. These are associations.",
        )


def _unit(feature: BundledFeature, units: Mapping[str, str]) -> str:
    summary = feature.aggregate or ""
    unit = units.get(feature.of, "")
    return UNITS.get(summary, f"{unit} an hour" if summary == "slope" else unit)
