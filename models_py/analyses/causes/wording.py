"""Losses and their causes in plain words. They leave the hospital, so they hold no count."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import norm

from models_py.analyses.causes.diagnosis import Diagnosis
from models_py.analyses.causes.differences import Difference, Kind
from models_py.analyses.causes.evidence import Cause
from models_py.analyses.causes.losses import Loss
from models_py.analyses.effects.charting import FREQUENCY_SIGNS
from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.report.tables import Estimate
from models_py.base.wording import listed

NO_CAUSE = "No single cause found"
HOME_UNSEEN = "The patients that a given model learnt from are not here to compare with."
CHANCE = (
    "A model learns from a sample, so part of a loss is chance, the more so if it learnt from few "
    "patients. A small hospital can also hide a real cause."
)
THE_REST = "other hospitals"
MOST_NAMED = 4
CLEAR = norm.isf(FALSE_ALARM / 2)  # standard errors
LOSS_NAMES = {
    Loss.RANKING: "the poorer ranking",
    Loss.FROM_HOME: "the poorer ranking",
    Loss.SPREAD: "the wrong spread of risks",
    Loss.LEVEL: "the wrong level of risk",
}
WHAT_TO_CHECK = {
    Kind.SCALE: "Check its unit and its mapping. If one is wrong, mend it and run again.",
    Kind.CODING: "If its categories are only spelt differently, recode them and run again.",
    Kind.MISSING: (
        "A model reads a gap as it learnt to. Check whether the measurement is not made, or only "
        "not mapped."
    ),
    Kind.EFFECT: (
        "Check that it means the same at each hospital, and who is measured or treated for it. "
        "This is an association: it does not show what the input does to a patient."
    ),
    Kind.FREQUENCY: "The model reads how often it is charted as a sign of illness.",
    Kind.VALUES: (
        "Outcomes do not follow the difference, so check how it is measured and recorded. "
        "Different patients together with a different outcome rate would look the same."
    ),
    Kind.MISJUDGED: (
        "The model may leave it out, or have learnt another relation. Its own patients are not "
        "here to compare with."
    ),
    Kind.RATE: (
        "That holds for patients with the same recorded values. Check how the outcome is defined "
        "and recorded. Care, or illness that the inputs do not show, may differ too."
    ),
    Kind.CASE_MIX: (
        "Patients who are more alike are harder for any model to rank. It is no fault of this one."
    ),
    Kind.SIZE: "Between models that learnt from as many patients, no loss was shown.",
}
METHOD = (
    "A hospital is listed if a 95% interval shows a loss that is large enough to matter and that "
    "agrees with its answer: 0.02 of AUROC, a tenth more or fewer outcomes than predicted, or a "
    "calibration slope that is a fifth off. Its inputs are then compared with those of the "
    "hospitals where the model learnt. One is called a cause if it differs beyond chance, allowing "
    "for the number of inputs and hospitals, and accounts for a third of the loss or more. A "
    "hospital is called the odd one only if it differs from two others or more, and those agree. "
    "Being odd is not being wrong. One interval in twenty misleads by chance."
)


def names(sites: Sequence[str]) -> str:
    more = [f"{len(sites) - MOST_NAMED} more"] if len(sites) > MOST_NAMED + 1 else []
    return listed([*sites[:MOST_NAMED], *more] if more else sites)


def loss_paragraph(diagnosis: Diagnosis) -> str:
    traveller = diagnosis.traveller
    model = traveller.bench.result.models[traveller.key.model].label
    origin = f"trained at {names(traveller.sources)}" if traveller.sources else "as it was given"
    sentences = [_loss(kind, size, diagnosis) for kind, size in diagnosis.losses.items()]
    return " ".join([f"At {diagnosis.site}, this model loses: {model}, {origin}.", *sentences])


def _loss(kind: Loss, size: Estimate, diagnosis: Diagnosis) -> str:
    if kind == Loss.LEVEL:
        counted = size.per_hundred().text(0)
        side = "low" if size.value > 1 else "high"
        return f"Its risks are too {side}: {counted} outcomes occur for every 100 that it predicts."
    if kind == Loss.SPREAD:
        side = "close together" if size.value > 1 else "extreme"
        return f"Its risks are too {side}: the calibration slope is {size.text(2)}, and 1 is right."
    if kind == Loss.RANKING:
        rival = "a model that learnt here"
    elif len(diagnosis.traveller.sources) == 1:
        rival = "at home"
    else:
        rival = "those hospitals' own models do at home"
    return f"It ranks patients less well than {rival}: its AUROC is {size.text(2)} lower."


def statement(cause: Cause) -> str:
    """Of the odd site; or else of the two that lie furthest apart."""
    if cause.odd:
        return _compared(cause, [cause.odd], [it for it in cause.figures if it != cause.odd])
    if len(cause.figures) < 2:
        return _of_one_hospital(cause)
    lowest, *_, highest = sorted(cause.figures, key=cause.figures.__getitem__)
    if cause.difference.kind == Kind.MISSING:
        return _compared(cause, [lowest], [highest])
    return _compared(cause, [highest], [lowest])


def in_brief(diagnosis: Diagnosis, causes: Sequence[Cause]) -> str:
    """The hospital's weightiest cause, in a sentence that can be read without the section."""
    gravest, *_ = accounts = diagnosis.accounts
    explained = next((loss for loss, account in accounts.items() if account.causes), None)
    if not explained:
        leaders = _labels(diagnosis, accounts[gravest].contributors[:1])
        return (
            f"{NO_CAUSE}: several inputs differ, led by {leaders}." if leaders else f"{NO_CAUSE}."
        )
    cause = next(it for it in causes if it.stands_for(diagnosis, diagnosis.causes[0]))
    text = _as_seen_from(cause, diagnosis)
    if explained == gravest:
        return f"{text}."
    return f"{text}. That explains {LOSS_NAMES[explained]}, but not {LOSS_NAMES[gravest]}."


def _labels(diagnosis: Diagnosis, differences: Sequence[Difference]) -> str:
    """A label may hold a comma."""
    return "; ".join(
        diagnosis.traveller.rows.records.concept_label(it.concept) for it in differences
    )


def _as_seen_from(cause: Cause, diagnosis: Diagnosis) -> str:
    site, figures = diagnosis.site, cause.figures
    if cause.odd and cause.odd != site:
        return f"{statement(cause)}, and the model learnt from {cause.odd}"
    references = [other for other in diagnosis.traveller.references if other in figures]
    if len(figures) > 2 and not cause.odd and site in figures and references:
        furthest = max(references, key=lambda other: abs(figures[other][0] - figures[site][0]))
        return _compared(cause, [site], [furthest])
    return statement(cause)


def reach(cause: Cause) -> str:
    """Which losses it is behind, and whether one site stands apart."""
    sites_by_losses: dict[str, list[str]] = {}
    for diagnosis in cause.harmed:
        explained = listed(
            LOSS_NAMES[loss]
            for loss, account in diagnosis.accounts.items()
            if any(cause.stands_for(diagnosis, difference) for difference in account.causes)
        )
        sites_by_losses.setdefault(explained, []).append(diagnosis.site)
    losses = "; ".join(f"{loss} at {names(sites)}" for loss, sites in sites_by_losses.items())
    sentences = [f"This accounts for much of {losses}."]
    if cause.odd:
        sentences.append(f"It is {cause.odd} that differs from the rest.")
        if any(diagnosis.site != cause.odd for diagnosis in cause.harmed):
            sentences.append("A model that learnt there carries the difference with it.")
    elif cause.figures and cause.traveller.first_year is not None:
        sentences.append("This may be a difference between the hospitals, or a change over time.")
    elif len(cause.figures) == 2:
        sentences.append("Only two hospitals could be compared, so neither is called the odd one.")
    elif cause.figures:
        sentences.append("No one hospital clearly stands apart from the rest.")
    return " ".join(sentences)


def unexplained(diagnosis: Diagnosis) -> Iterator[str]:
    untraced = []
    for loss, account in diagnosis.accounts.items():
        if labels := _labels(diagnosis, account.contributors[:MOST_NAMED]):
            yield (
                f"At {diagnosis.site}, {LOSS_NAMES[loss]} comes from several inputs that differ, "
                f"led by: {labels}."
            )
        elif not account.causes:
            untraced.append(LOSS_NAMES[loss])
    if untraced:
        yield (
            f"At {diagnosis.site}, {listed(untraced)} could not be traced to an input, the outcome "
            "rate or the case mix."
        )


def subject(cause: Cause) -> str:
    label = cause.task.records.concept_label(cause.difference.concept)
    return f"{label} “{cause.level}”" if cause.level else label


def _mean(cause: Cause, sites: list[str]) -> tuple[float, float]:
    """With its standard error."""
    value, variance = np.transpose([cause.figures[site] for site in sites])
    return value.mean(), np.sqrt(variance.sum()) / len(sites)


def _compared(cause: Cause, these: list[str], those: list[str]) -> str:
    kind, name = cause.difference.kind, subject(cause)
    (first, error), (second, other_error) = _mean(cause, these), _mean(cause, those)
    here, there = (names([*map(cause.traveller.label, sites)]) for sites in (these, those))
    there = there if len(those) < 3 else THE_REST
    places, is_higher = f"at {here} than at {there}", first > second
    if kind == Kind.RATE:
        return f"The outcome is {'more' if is_higher else 'less'} common {places}"
    if kind == Kind.SCALE:
        return f"{name} is on another scale {places}"
    if kind == Kind.CODING:
        label = cause.task.records.concept_label(cause.difference.concept)
        return f"{label} has other categories {places}"
    if kind == Kind.MISSING and min(first, second) == 0:
        absent, present = (there, here) if is_higher else (here, there)
        return f"{name} is recorded at {present}, but never at {absent}"
    if kind == Kind.MISSING:
        return f"{name} is missing {'less' if is_higher else 'more'} often {places}"
    record = cause.task.records[cause.difference.feature]
    if kind == Kind.FREQUENCY:
        is_more = is_higher == (FREQUENCY_SIGNS[record.aggregate or ""] > 0)
        return f"{name} is charted {'more' if is_more else 'less'} often {places}"
    if kind == Kind.VALUES and (cause.level or record.kind == "treatment"):
        return f"{name} is recorded {'more' if is_higher else 'less'} {places}"
    if kind == Kind.VALUES:
        verb = "reads" if record.kind in ("measurement", "own") else "is"
        return f"{name} {verb} {'higher' if is_higher else 'lower'} {places}"
    if first * second < 0 and min(abs(first) / error, abs(second) / other_error) > CLEAR:
        ways = ("higher", "lower") if is_higher else ("lower", "higher")
        start = f"{name} goes" if cause.level else f"{name}: higher values go"
        return f"{start} with {ways[0]} risk at {here}, but with {ways[1]} risk at {there}"
    if abs(abs(first) - abs(second)) > CLEAR * np.hypot(error, other_error):
        return f"{name} tells {'more' if abs(first) > abs(second) else 'less'} about risk {places}"
    return f"{name} is related to the outcome differently {places}"


def _of_one_hospital(cause: Cause) -> str:
    diagnosis, kind = cause.harmed[0], cause.difference.kind
    site, sources = diagnosis.site, diagnosis.traveller.sources
    if kind == Kind.CASE_MIX:
        return f"Patients at {site} are more alike than at {names(sources)}"
    if kind == Kind.SIZE:
        return f"The model from {names(sources)} learnt from fewer patients than {site} has"
    if kind == Kind.MISJUDGED:
        return f"{subject(cause)} tells more about risk at {site} than the model allows for"
    return f"{subject(cause)} differs between {site} and {THE_REST}"
