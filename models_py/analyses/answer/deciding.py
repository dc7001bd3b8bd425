"""Choose for each hospital, and only then look at its test rows."""

from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from models_py.analyses.answer.choice import Choice, choose
from models_py.analyses.answer.evidence import Evidence, weigh
from models_py.analyses.answer.options import CANNOT_TELL, OPTIONS, TEST_FOLD, Candidate, candidates
from models_py.analyses.answer.validation import ValidationRisks, recalibrated, risks_of, validate
from models_py.analyses.bench import Bench
from models_py.base.privacy import may_describe_outcomes
from models_py.comparison.sites import Site

FEWEST_TO_CHOOSE = 30  # training patients with the outcome, and without it


@dataclass(frozen=True)
class Answer:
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
        return max(self.rivals, key=lambda rival: self.validation["skill"][rival][0])


def decide(bench: Bench) -> list[Answer]:
    task, offered = bench.result.task, candidates(bench.result)
    answers = {}
    wanted: dict[str, list[Candidate]] = {}
    for site in task.sites:
        options = {candidate.option for candidate in offered.get(site.name, [])}
        ran = tuple(option for option in OPTIONS if option in options)
        training = task.training_positions(site.name, fold=TEST_FOLD)
        if task.rarer_outcome_patients(training) < FEWEST_TO_CHOOSE:
            reason = "few_events"
        else:
            reason = "one_option" if site.name in offered else "not_scored"
            if len(ran) > 1:
                wanted[site.name] = offered[site.name]
        # It stands unless the site is validated below.
        answers[site.name] = Answer(site, Choice(CANNOT_TELL, reason), ran)
    with threadpool_limits(1):  # sums depend on the number of threads
        for name, validation in (validate(bench, wanted) if wanted else {}).items():
            chosen = _chosen(bench, answers[name], validation)
            answers[name] = replace(chosen, test=_tested(bench, chosen, validation))
    return list(answers.values())


def _chosen(bench: Bench, answer: Answer, validation: ValidationRisks) -> Answer:
    task, is_used = bench.result.task, validation.is_used
    by_option = {option: validation.best(task, option, is_used) for option in OPTIONS}
    best = {option: candidate for option, candidate in by_option.items() if candidate}
    answer = replace(answer, best=best, failed=tuple(validation.failed))
    if not best:
        return answer
    risks = {option: validation.risks[candidate][is_used] for option, candidate in best.items()}
    evidence = weigh(task.rows.iloc[validation.rows[is_used]], risks, bench.result.settings.seed)
    return replace(answer, choice=choose(evidence["skill"]), validation=evidence)


def _tested(bench: Bench, answer: Answer, validation: ValidationRisks) -> Evidence:
    task, site = bench.result.task, answer.site.name
    test = task.tested_positions(site, fold=TEST_FOLD)
    if not answer.best or not may_describe_outcomes(task.rows.iloc[test]):
        return {}
    risks = {}
    for option, candidate in answer.best.items():
        risks[option] = risks_of(bench, candidate, test)
        if option == "recalibrate":
            local_risk = validation.unchanged.get(candidate.fit)
            if local_risk is None:
                local_risk = risks_of(bench, candidate, validation.rows)
            risks[option] = recalibrated(bench, validation.rows, local_risk, risks[option])
    return weigh(task.rows.iloc[test], risks, bench.result.settings.seed)
