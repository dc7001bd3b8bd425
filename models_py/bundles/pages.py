"""The three pages: a model card, a validation's report, and the merged matrix."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from models_py.analyses.report.blocks import Section
from models_py.analyses.report.page import template
from models_py.analyses.report.tables import Estimate
from models_py.bundles import sections
from models_py.bundles.content import Bundle, Performance, Validation
from models_py.bundles.file import SHORT_CHECKSUM
from models_py.bundles.fit_check import learnt_from
from models_py.bundles.merge import Cell
from models_py.bundles.revisions import revision_cautions
from models_py.comparison.rules import FEWEST_FOR_PRECISION

SYNTHETIC = (
    "Synthetic data is involved. Results trained or tested there say nothing about real patients."
)


def model_page(bundle: Bundle, checksum: str, validation: Validation | None = None) -> str:
    """The card; with a validation, that comes first."""
    card = bundle.card
    own = validation.performance if validation else []
    columns = {sections.site_name(each.site): each for each in own}
    for each in bundle.performance:
        columns[sections.site_name(each.site) + (", from the card" if own else "")] = each
    sites = [*learnt_from(card), *(each.site for each in own)]
    title = (
        f"{card.label} of {card.cohort.task}, from {' + '.join(s.name for s in card.trained_at)}"
    )
    return _render(
        eyebrow=f"{'validation of' if own else 'card of'} model {checksum[:SHORT_CHECKSUM]}",
        title=title + (f", tested at {', '.join(each.site.name for each in own)}" if own else ""),
        notices=[
            *([SYNTHETIC] if any(each.is_synthetic for each in sites) else []),
            *([] if own else revision_cautions(bundle.definition)),
            *notices(own or bundle.performance),
            *(validation.left_out if validation else []),
        ],
        sections=[
            *([sections.performance_section(columns)] if columns else []),
            sections.card_section(card),
            *sections.bundle_sections(bundle),
        ],
    )


def matrix_page(cells: Sequence[Cell]) -> str:
    matrices: dict[str, dict[str, dict[str, Cell]]] = {}
    by_bundle: dict[str, dict[str, Performance]] = {}
    for cell in cells:
        matrices.setdefault(cell.model, {}).setdefault(cell.line, {})[cell.test_site] = cell
        if cell.performance:
            by_bundle.setdefault(f"{cell.model} from {cell.line}", {})[cell.test_site] = (
                cell.performance
            )
    notes = [
        *([SYNTHETIC] if any(cell.is_synthetic for cell in cells) else []),
        *notices(cell.performance for cell in cells if cell.performance),
        *(f"In {c.source}: {note}" for c in cells if not c.performance for note in c.cautions),
    ]
    return _render(
        eyebrow="merged results",
        title=f"Does a model of {cells[0].task} work at another site?",
        notices=list(dict.fromkeys(notes)),
        sections=[
            Section(name, sections.performance_section(columns).blocks)
            for name, columns in by_bundle.items()
        ],
        matrices=matrices,
        tested=list(dict.fromkeys(cell.test_site for cell in cells)),
    )


def notices(performance: Iterable[Performance]) -> list[str]:
    imprecise = (
        f"Results are imprecise: fewer than {FEWEST_FOR_PRECISION} patients had the outcome, "
        "or fewer did not. Read the intervals."
    )
    return [
        f"At {each.site.name}: {note}"
        for each in performance
        for note in [*each.cautions, *([imprecise] if each.is_imprecise else [])]
    ]


def summary(performance: Sequence[Performance]) -> list[str]:
    """For the terminal."""
    lines = []
    for found in performance:
        figures = (
            f"{sections.TITLES[name]} {Estimate(*found.metrics[name]).text(2)}"
            for name in (found.headline, "observed_expected")
            if name in found.metrics
        )
        lines.append(
            f"{sections.site_name(found.site)} ({sections.standing(found)}): {'; '.join(figures)}"
        )
    return [*lines, *notices(performance)]


def _render(matrices: Mapping | None = None, **parts: Any) -> str:
    return template("bundles", "bundle").render(today=date.today(), matrices=matrices, **parts)
