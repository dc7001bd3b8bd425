"""Choose for each hospital, and only then look at its test rows."""

from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from models_py.analyses.answer.choice import Choice, choose
from models_py.analyses.answer.evidence import Evidence, weigh
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS, TEST_FOLD, Candidate, candidates
from models_py.analyses.answer.validation import Validation, recalibrated, training_rows, validate
from models_py.analyses.bench import Bench
from models_py.base.privacy import may_describe_outcomes
from models_py.comparison.fits import Use
from models_py.comparison.sites import Site
from models_py.learning.rows import rarer_outcome_patients

FEWEST_TO_CHOOSE = 30  # training patients with the outcome, and without it


@dataclass(frozen=True)
class Verdict:
    site: Site
    choice: Choice
    ran: tuple[str, ...] = ()  # the options that the run's strategies offer
    best: dict[str, Candidate] = field(default_factory=dict)  # by option, on validation rows
    failed: tuple[Candidate, ...] = ()
    validation: Evidence = field(default_factory=dict)
    test: Evidence = field(default_factory=dict)  # empty where too few patients are tested

    @property
    def rivals(self) -> list[str]:
        """What the choice must justify itself against: the simpler options, or else all others."""
        options = list(self.best)
        return options[: options.index(self.choice.option)] or options[1:]

    @property
    def versus(self) -> str | None:
        """The rival that did best on the validation rows."""
        if self.choice.option == CANNOT_TELL:
            return None
        return max(self.rivals, key=lambda each: self.validation["skill"][each][0])


def decide(bench: Bench) -> list[Verdict]:
    task, offered = bench.result.task, candidates(bench.result)
    verdicts = {}
    wanted: dict[str, list[Candidate]] = {}
    for site in task.sites:
        own = offered.get(site.name, [])
        ran = tuple(option for option in OPTIONS if any(each.option == option for each in own))
        facts = task.rows[["label", "patient"]].iloc[training_rows(task, site.name)]
        if rarer_outcome_patients(facts) < FEWEST_TO_CHOOSE:
            reason = "few_events"
        else:
            reason = "one_option" if site.name in offered else "not_scored"
            wanted |= {site.name: own} if len(ran) > 1 else {}
        verdicts[site.name] = Verdict(site, Choice(CANNOT_TELL, reason), ran)
    with threadpool_limits(1):  # sums depend on the number of threads
        for name, validation in (validate(bench, wanted) if wanted else {}).items():
            chosen = _chosen(bench, verdicts[name], validation)
            verdicts[name] = replace(chosen, test=_tested(bench, chosen))
    return list(verdicts.values())


def _chosen(bench: Bench, verdict: Verdict, validation: Validation) -> Verdict:
    task, is_used = bench.result.task, validation.is_used
    best = {option: c for option in OPTIONS if (c := validation.best(task, option, is_used))}
    verdict = replace(verdict, best=best, failed=tuple(validation.failed))
    if not best:
        return verdict
    risks = {option: validation.risks[each][is_used] for option, each in best.items()}
    evidence = weigh(task.rows.iloc[validation.rows[is_used]], risks, bench.result.settings.seed)
    return replace(verdict, choice=choose(evidence["skill"]), validation=evidence)


def _tested(bench: Bench, verdict: Verdict) -> Evidence:
    task, site = bench.result.task, verdict.site.name
    test = Use(site, 0, TEST_FOLD, None).rows(task)
    if not verdict.best or not may_describe_outcomes(task.rows.iloc[test]):
        return {}
    models, risks = bench.fitted(each.fit for each in verdict.best.values()), {}
    for option, each in verdict.best.items():
        model, rows = models[each.fit], bench.rows(each.fit.model)
        risks[option] = rows.apply(model.risk, test)
        if option == "recalibrate":
            local = training_rows(task, site)
            local_risk = rows.apply(model.risk, local)
            risks[option] = recalibrated(bench, local, local_risk, risks[option])
    return weigh(task.rows.iloc[test], risks, bench.result.settings.seed)
