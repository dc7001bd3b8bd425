"""What a model from elsewhere is shown to lose at a hospital, by the run's own intervals."""

from enum import Enum, auto

import numpy as np

from models_py.analyses.focus import Focus
from models_py.analyses.report.losses import NOTABLE_LOSS
from models_py.analyses.report.pooled import disclosure_of
from models_py.analyses.report.tables import Estimate
from models_py.comparison.bootstrap import estimate
from models_py.comparison.contrasts import local_of, paired_widening
from models_py.comparison.intervals import widened
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.scoring import RANKING


class Loss(Enum):
    RANKING = auto()  # of AUROC, against a model that learnt at the hospital
    FROM_HOME = auto()  # of AUROC, against the hospitals where it learnt
    LEVEL = auto()  # observed over expected outcomes
    SPREAD = auto()  # the calibration slope


OF_AUROC = {Loss.RANKING, Loss.FROM_HOME}  # a hospital is given one of them at most
# With many patients, every interval leaves out 1. So the value must be this many times off, too.
CALIBRATION = {Loss.LEVEL: ("observed_expected", 1.1), Loss.SPREAD: ("calibration_slope", 1.2)}
# The answers that keep the model's ranking, and the losses that do not contradict each.
KEEPS_THE_RANKING = {
    "adopt": {Loss.FROM_HOME},
    "correct_intercept": {Loss.FROM_HOME, Loss.LEVEL},
    "recalibrate": {Loss.FROM_HOME, Loss.LEVEL, Loss.SPREAD},
}


def shown_losses(result: Result, focus: Focus) -> dict[Loss, Estimate]:
    if not (away := focus.away):
        return {}
    losses = {}
    if rival := _local_rival(result, focus, away):
        losses[Loss.RANKING] = _shortfall(result, away, [rival])
    sources = result.plan.comparison_of(away).train_sites
    homes = [local_of(away._replace(test_site=source)) for source in sources]
    if homes := [home for home in homes if home in result.scored]:
        losses[Loss.FROM_HOME] = _shortfall(result, away, homes)
    losses = {kind: it for kind, it in losses.items() if it.low > 0 and it.value >= NOTABLE_LOSS}
    disclosure = disclosure_of(result, away)
    for kind, (metric, times) in CALIBRATION.items():
        if not disclosure.shows(metric):
            continue
        ratio = Estimate(*result.scored[away].estimates[metric])
        if (ratio.low > 1 and ratio.value > times) or (ratio.high < 1 and ratio.value < 1 / times):
            losses[kind] = ratio
    allowed = KEEPS_THE_RANKING.get(focus.option or "", set(Loss))
    if Loss.RANKING in losses:  # "nothing here does better" would then be false
        allowed = allowed - {Loss.FROM_HOME}
    return {kind: loss for kind, loss in losses.items() if kind in allowed}


def _local_rival(result: Result, focus: Focus, away: Key) -> Key | None:
    """The advised model, or the same kind trained here. Never the one that tested best."""
    keys = [focus.lead, *(local_of(away._replace(model=it)) for it in (away.model, *result.models))]
    scored = (key for key in keys if key in result.scored)
    return next((k for k in scored if focus.site in result.plan.comparison_of(k).train_sites), None)


def _shortfall(result: Result, key: Key, better: list[Key]) -> Estimate:
    """Of its AUROC, against their mean over rows."""
    own, others = result.scored[key], [result.scored[other] for other in better]
    resampled, sizes = [it.resampled[RANKING] for it in others], [it.n for it in others]
    difference = np.average(resampled, axis=0, weights=sizes) - own.resampled[RANKING]
    return Estimate(*estimate(widened(difference, paired_widening(own, *others))))
