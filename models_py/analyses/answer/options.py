"""What a hospital can do, and the run's models that stand for each option."""

from dataclasses import dataclass, field

from models_py.comparison.fits import Fit, needs
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.sites import joined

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


def candidates(result: Result) -> dict[str, list[Candidate]]:
    """By scored site."""
    task, patient = result.task, result.task.rows["patient"]
    found: dict[str, dict[Candidate, None]] = {}
    for each in result.plan.comparisons:
        site = each.test_site
        for model in result.models:
            if Key(model, each.strategy, joined(each.train_sites), site) not in result.scored:
                continue
            own = found.setdefault(site, {})
            if each.strategy not in OPTIONS_OF_STRATEGY:
                continue
            fit, _ = next(needs(task, model, each, 0))
            if fit.fold not in (None, TEST_FOLD):  # nobody at the site is in the test fold
                continue
            is_refitted = fit.fold is not None and bool(
                patient.iloc[fit.rows(task)].isin(patient.iloc[task.positions(site)]).any()
            )
            for option in OPTIONS_OF_STRATEGY[each.strategy]:
                own[Candidate(option, fit, is_refitted)] = None
    return {site: list(found[site]) for site in sorted(found)}
