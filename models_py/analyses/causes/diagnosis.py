"""For each hospital where the model from elsewhere loses: which differences account for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from threadpoolctl import threadpool_limits

from models_py.analyses.bench import Bench
from models_py.analyses.causes.differences import (
    Difference,
    Kind,
    differences,
    misfits,
    suspects_effects,
)
from models_py.analyses.causes.losses import KEEPS_THE_RANKING, OF_AUROC, Loss, shown_losses
from models_py.analyses.causes.shares import Shares, chance_of
from models_py.analyses.causes.traveller import Traveller
from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.effects.slopes import Term
from models_py.analyses.effects.subjects import has_enough
from models_py.analyses.focus import Focus
from models_py.analyses.report.tables import Estimate
from models_py.base.privacy import withholding
from models_py.comparison.contrasts import SITE_LOSS, SIZE_LOSS

# The shares of a loss that make one input a cause, and that leave little to explain.
A_CAUSE, MOST_OF_IT = 1 / 3, 1 / 2
CLOSE_RIVAL = 2 / 3  # of the best input's share
MOST_CAUSES = 3  # of one loss
# What the hospital cannot mend by training, and so does not speak against keeping the model.
BEYOND_TRAINING = (Kind.MISSING, Kind.CASE_MIX)


class Account(NamedTuple):
    """Of one loss. Each list has the weightiest first."""

    causes: Sequence[Difference] = ()
    contributors: Sequence[Difference] = ()  # that account for it, though none can be singled out
    is_whole: bool = False


@dataclass(frozen=True)
class Diagnosis:
    traveller: Traveller
    losses: dict[Loss, Estimate]
    # The gravest first. A wrong slope that comes with a loss of AUROC has no account of its own.
    accounts: dict[Loss, Account]
    differences: list[Difference]  # all that are beyond chance
    terms: list[Term]  # the sites' effects of the inputs under suspicion

    @property
    def site(self) -> str:
        return self.traveller.site

    @property
    def causes(self) -> list[Difference]:
        return list(
            dict.fromkeys(it for account in self.accounts.values() for it in account.causes)
        )


@withholding(True)  # the private copy must name the same causes
@threadpool_limits.wrap(limits=1)  # sums depend on the number of threads
def diagnose(bench: Bench, foci: Mapping[str, Focus]) -> list[Diagnosis]:
    result, losing = bench.result, {}
    for site, focus in foci.items():
        if focus.away and (losses := shown_losses(result, focus)):
            traveller = Traveller(bench, focus.away)
            if has_enough(traveller.rows, traveller.positions(site)):
                losing[site] = traveller, losses
    if not losing:
        return []
    travellers = [traveller for traveller, _ in losing.values()]
    misfit = [misfits(traveller) for traveller in travellers]
    # In a split by year, a site's rows are not the same for each hospital's model.
    is_by_year, diagnoses = result.settings.test_from_year is not None, []
    shared = [] if is_by_year else suspects_effects(travellers, misfit)
    for (traveller, losses), missed in zip(losing.values(), misfit, strict=True):
        terms = suspects_effects([traveller], [missed]) if is_by_year else shared
        found, accounts = differences(traveller, missed, terms, len(foci)), {}
        for loss in losses.keys() & OF_AUROC:
            accounts[loss] = _of_ranking(traveller, loss, losses[loss], found)
            is_beyond = any(cause.kind in BEYOND_TRAINING for cause in accounts[loss].causes[:1])
            if foci[traveller.site].option in KEEPS_THE_RANKING and not is_beyond:
                del losses[loss], accounts[loss]
        if Loss.LEVEL in losses:
            named = [cause for account in accounts.values() for cause in account.causes]
            accounts[Loss.LEVEL] = _of_level(traveller, found, named, len(foci))
        if Loss.SPREAD in losses and losses.keys().isdisjoint(OF_AUROC):
            accounts[Loss.SPREAD] = account_for(found, Shares(traveller.sides).of_spread)
        if losses:
            diagnoses.append(Diagnosis(traveller, losses, accounts, found, terms))
    return diagnoses


def account_for(
    found: Sequence[Difference], share: Callable[[Sequence[Difference]], float]
) -> Account:
    """Each cause must add to the share of those before it."""
    alone = {difference: share([difference]) for difference in found}
    ranked = sorted((it for it in found if alone[it] > 0), key=lambda it: -alone[it])
    causes: list[Difference] = []
    so_far = 0.0
    for difference in (it for it in ranked[:MOST_CAUSES] if alone[it] >= A_CAUSE):
        together = share([*causes, difference]) if causes else alone[difference]
        if together >= so_far + A_CAUSE / 2:
            causes, so_far = [*causes, difference], together
        elif together < so_far and alone[difference] >= CLOSE_RIVAL * alone[causes[0]]:
            # Either would explain it, and both too much: others must pull the opposite way.
            return Account(contributors=ranked, is_whole=True)
    if not causes and len(ranked) > 1 and share(ranked) >= MOST_OF_IT:
        return Account(contributors=ranked, is_whole=True)
    return Account(causes, is_whole=so_far >= MOST_OF_IT)


def _of_ranking(
    traveller: Traveller, loss: Loss, size: Estimate, found: Sequence[Difference]
) -> Account:
    account = account_for(found, partial(Shares(traveller.sides).of_auroc, lost=size.value))
    if account.causes or account.contributors:
        return account
    if loss == Loss.FROM_HOME and _is_case_mix(traveller, size.value):
        return Account([Difference(Kind.CASE_MIX)])
    if loss == Loss.RANKING and _is_size(traveller):
        return Account([Difference(Kind.SIZE)])
    return account


def _of_level(
    traveller: Traveller, found: Sequence[Difference], named: Sequence[Difference], hospitals: int
) -> Account:
    """`named` are the causes of its poorer ranking."""
    shares = Shares(traveller.sides)
    misread = [
        it for it in found if not (it.kind == Kind.VALUES and shares.outcomes_follow(it, hospitals))
    ]
    account = account_for(misread, shares.of_level)
    if account.is_whole or not _is_rate(traveller, hospitals):
        return account
    inputs = [cause for cause in dict.fromkeys([*named, *account.causes]) if cause.concept]
    if inputs and not shares.level_still_differs(inputs, hospitals):
        return account
    return Account([*account.causes, Difference(Kind.RATE)])


def _is_rate(traveller: Traveller, hospitals: int) -> bool:
    """Whether the outcome is as much rarer or commoner at home, in like patients and in all."""
    rows = traveller.rows

    def crude(site: str) -> float:
        positions = traveller.positions(site)
        return logit(np.average(rows.label[positions], weights=rows.weight[positions]))

    error, variance = traveller.level_at(traveller.site)

    def explains(gap: float, variance: float) -> bool:
        chance = chance_of(gap, variance) * hospitals * len(traveller.references)
        return chance < FALSE_ALARM and gap / error >= MOST_OF_IT

    for site in traveller.references:
        level, other_variance = traveller.level_at(site)
        if (
            explains(error - level, variance + other_variance)
            and (crude(traveller.site) - crude(site)) / (error - level) >= A_CAUSE
            and explains(*traveller.rate_against(site))
        ):
            return True
    return False


def _is_case_mix(traveller: Traveller, lost: float) -> bool:
    """By the run's own division of the change in AUROC, against every source that it covers."""
    table, key = traveller.bench.result.case_mix, traveller.key
    is_wanted = (table["test_site"] == key.test_site) & (table["model"] == key.model)
    rows = table[is_wanted & table["train_sites"].isin(traveller.sources)]
    is_narrower = (rows["case_mix_high"] < 0) & (-rows["case_mix"] >= MOST_OF_IT * lost)
    return bool(len(rows) and is_narrower.all())


def _is_size(traveller: Traveller) -> bool:
    """Whether a loss is shown for learning from fewer patients, and none between equal sizes."""
    estimates = traveller.bench.result.scored[traveller.key].estimates
    return SIZE_LOSS in estimates and estimates[SIZE_LOSS][1] > 0 >= estimates[SITE_LOSS][1]
