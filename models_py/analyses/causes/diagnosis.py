"""For each hospital where the model from elsewhere loses: which differences account for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from models_py.analyses.bench import Bench
from models_py.analyses.causes.differences import (
    Difference,
    Kind,
    differences,
    misfits,
    suspects_effects,
)
from models_py.analyses.causes.losses import KEEPS_THE_RANKING, Loss, shown_losses
from models_py.analyses.causes.shares import Shares
from models_py.analyses.causes.traveller import Traveller
from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.effects.slopes import Term
from models_py.analyses.effects.subjects import has_enough
from models_py.analyses.focus import Focus
from models_py.analyses.report.losses import NOTABLE_LOSS
from models_py.analyses.report.tables import Estimate
from models_py.base.privacy import withholding
from models_py.comparison.contrasts import SITE_LOSS, SIZE_LOSS

# The shares of a loss that make one input a cause, and that leave little to explain.
A_CAUSE, MOST_OF_IT = 1 / 3, 1 / 2
MOST_CAUSES = 3  # of one loss
# What the hospital cannot mend by training, and so does not speak against keeping the model.
BEYOND_TRAINING = (Kind.MISSING, Kind.SEVERAL, Kind.CASE_MIX)


@dataclass(frozen=True)
class Diagnosis:
    traveller: Traveller
    losses: dict[Loss, Estimate]
    causes: list[Difference]  # the weightiest first
    others: list[Difference]  # beyond chance, but none accounts for much alone
    terms: list[Term]  # the sites' effects of the inputs under suspicion

    @property
    def site(self) -> str:
        return self.traveller.site


@withholding(True)  # the private copy must name the same causes
@threadpool_limits.wrap(limits=1)  # sums depend on the number of threads
def diagnose(bench: Bench, foci: Mapping[str, Focus]) -> list[Diagnosis]:
    result, losing = bench.result, {}
    for site, focus in foci.items():
        if focus.away and (losses := shown_losses(result, focus)):
            traveller = Traveller(bench, focus.away)
            if has_enough(traveller.rows, result.task.positions(site)):
                losing[site] = traveller, losses
    if not losing:
        return []
    travellers = [traveller for traveller, _ in losing.values()]
    misfit = [misfits(traveller) for traveller in travellers]
    terms, diagnoses = suspects_effects(travellers, misfit), []
    for (traveller, losses), missed in zip(losing.values(), misfit, strict=True):
        found = differences(traveller, missed, terms, len(foci))
        of_ranking = _of_ranking(traveller, losses, found)
        if foci[traveller.site].option in KEEPS_THE_RANKING and Loss.SPREAD not in losses:
            of_ranking = [cause for cause in of_ranking if cause.kind in BEYOND_TRAINING]
            if not of_ranking:
                losses.pop(Loss.FROM_HOME, None)
        of_level = _of_level(traveller, found, len(foci)) if Loss.LEVEL in losses else []
        causes = list(dict.fromkeys([*of_ranking, *of_level]))
        others = [difference for difference in found if difference not in causes]
        if losses:
            diagnoses.append(Diagnosis(traveller, losses, causes, others, terms))
    return diagnoses


def _accounting(
    found: Sequence[Difference], share: Callable[[Sequence[Difference]], float]
) -> tuple[list[Difference], bool]:
    """The inputs that are causes, and whether most of the loss is then accounted for."""
    shares = {difference: share([difference]) for difference in found}
    ranked = sorted(found, key=lambda difference: -shares[difference])
    if causes := [it for it in ranked[:MOST_CAUSES] if shares[it] >= A_CAUSE]:
        return causes, share(causes) >= MOST_OF_IT
    helping = [difference for difference in ranked if shares[difference] > 0]
    if len(helping) > 1 and share(helping) >= MOST_OF_IT:
        return [Difference(Kind.SEVERAL)], True
    return [], False


def _of_ranking(
    traveller: Traveller, losses: Mapping[Loss, Estimate], found: Sequence[Difference]
) -> list[Difference]:
    """A wrong slope counts too: inputs that mislead make the risks too extreme."""
    if losses.keys() == {Loss.LEVEL}:
        return []
    lost = losses.get(Loss.RANKING) or losses.get(Loss.FROM_HOME)
    size, shares = lost.value if lost else NOTABLE_LOSS, Shares(traveller.sides)
    if causes := _accounting(found, lambda differences: shares.auroc(differences) / size)[0]:
        return causes
    if Loss.FROM_HOME in losses and _is_case_mix(traveller, size):
        return [Difference(Kind.CASE_MIX)]
    return [Difference(Kind.SIZE)] if Loss.RANKING in losses and _is_size(traveller) else []


def _of_level(
    traveller: Traveller, found: Sequence[Difference], hospitals: int
) -> list[Difference]:
    causes, is_explained = _accounting(found, Shares(traveller.sides).of_level)
    if not is_explained and _is_rate(traveller, hospitals):
        causes.append(Difference(Kind.RATE))
    return causes


def _is_rate(traveller: Traveller, hospitals: int) -> bool:
    """Whether the outcome is as much rarer or commoner at home, in like patients and in all."""
    task, rows = traveller.bench.result.task, traveller.rows

    def crude(site: str) -> float:
        positions = task.positions(site)
        return logit(np.average(rows.label[positions], weights=rows.weight[positions]))

    error, variance = traveller.level_at(traveller.site)
    for site in traveller.references:
        level, other_variance = traveller.level_at(site)
        gap = error - level
        chance = 2 * norm.sf(abs(gap) / np.sqrt(variance + other_variance))
        if (
            chance * hospitals * len(traveller.references) < FALSE_ALARM
            and gap / error >= MOST_OF_IT
            and (crude(traveller.site) - crude(site)) / gap >= A_CAUSE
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
