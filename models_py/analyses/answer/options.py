"""What a hospital can do, and the run's models that stand for each option."""

from dataclasses import dataclass, field
from itertools import product

from models_py.comparison.fits import Fit, needs
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result

# Simplest first. Pooling is last because it needs other hospitals' patient rows.
OPTIONS = ("adopt", "recalibrate", "local", "pool")
CANNOT_TELL = "cannot_tell"
TEST_FOLD = 0  # tested under every way of splitting
# Recalibrating needs no new model, so it is an option wherever an external one was fitted.
OPTIONS_OF_STRATEGY = {
    "external": ("adopt", "recalibrate"),
    "leave_one_out": ("adopt", "recalibrate"),
    "recalibrated": ("adopt", "recalibrate"),
    "local": ("local",),
    "pooled": ("pool",),
    "augmented": ("pool",),
}


@dataclass(frozen=True)
class Candidate:
    option: str
    fit: Fit  # the run's model for the test fold
    # Whether it learnt from the hospital's patients, and so must be refitted to be validated.
    is_refitted: bool = field(compare=False)
    # A result that holds the model's own risks, so that they need not be computed again.
    result: Key | None = field(default=None, compare=False)


def candidates(result: Result) -> dict[str, list[Candidate]]:
    """By scored site."""
    task, patient = result.task, result.task.rows["patient"]
    by_site: dict[str, list[Candidate]] = {key.test_site: [] for key in result.scored}
    for comparison, model in product(result.plan.comparisons, result.models):
        site, options = comparison.test_site, OPTIONS_OF_STRATEGY.get(comparison.strategy)
        if not options or comparison.key(model) not in result.scored:
            continue
        fit, _ = next(needs(task, model, comparison))  # that of the first fold, if it has folds
        if fit.fold not in (None, TEST_FOLD):  # nobody at the site is in the test fold
            continue
        is_refitted = fit.fold is not None and bool(
            patient.iloc[fit.rows(task)].isin(patient.iloc[task.positions(site)]).any()
        )
        key = comparison.key(model) if comparison.is_plain else None
        by_site[site] += [Candidate(option, fit, is_refitted, key) for option in options]
    # Strategies may share a fit.
    return {site: list(dict.fromkeys(by_site[site])) for site in sorted(by_site)}
