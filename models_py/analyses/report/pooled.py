"""The summary over sites, arranged by result, and what of it may be shared."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

from models_py.analyses.report.tables import Estimate
from models_py.comparison.across_sites import ANY_SOURCE, MACRO
from models_py.comparison.disclosure import Disclosure
from models_py.comparison.metrics.alerts import net_benefit_name
from models_py.comparison.result import Result
from models_py.comparison.sites import largest_first, separated

MOST_SOURCES = 5


@dataclass(frozen=True)
class PooledMetric:
    test_sites: list[str]
    estimate: Estimate
    further_site: Estimate | None
    # With the other sites' values, it could give away a small site's count of events.
    is_withheld: bool


@dataclass(frozen=True)
class SummaryLine:
    model: str
    strategy: str
    source: str
    test_sites: list[str]
    mean_auroc: Estimate
    pooled: dict[str, PooledMetric]  # by metric


@dataclass(frozen=True)
class ShownMetric:
    name: str
    title: str
    digits: int
    reference: float | None  # perfect calibration, or no benefit
    decision_risk: float | None = None


AUROC = ShownMetric(name="auroc", title="AUROC", digits=2, reference=None)


def metrics_of_risks(result: Result) -> list[ShownMetric]:
    """Calibration, and net benefit at the middle one of the run's risks."""
    risks = sorted(result.settings.net_benefit_at)
    benefits = [
        ShownMetric(
            name=net_benefit_name(risk),
            title=f"Net benefit at {100 * risk:g}%",
            digits=3,
            reference=0,
            decision_risk=risk,
        )
        for risk in risks[len(risks) // 2 :][:1]
    ]
    return [
        ShownMetric(name="observed_expected", title="Observed/expected", digits=2, reference=1),
        ShownMetric(name="calibration_slope", title="Calibration slope", digits=2, reference=1),
        *benefits,
    ]


def summary_lines(result: Result) -> Iterator[SummaryLine]:
    """In the run's order: over all sources, and then from each of the largest."""
    sites = [site.name for site in largest_first(result.task.sites)]
    groups = dict(list(result.summary.groupby(["strategy", "train_sites", "model"])))
    with_few_events = {
        site for site in sites if Disclosure.of(result.task.tested_rows(site)).hides_event_rate
    }

    def pooled_metric(row: dict) -> PooledMetric:
        test_sites = separated(row["test_sites"], sites)
        further_site = Estimate(row["value"], row["next_low"], row["next_high"])
        return PooledMetric(
            test_sites=test_sites,
            estimate=_estimate(row),
            further_site=None if isnan(further_site.low) else further_site,
            is_withheld=row["metric"] != AUROC.name and not with_few_events.isdisjoint(test_sites),
        )

    for strategy in result.settings.strategies:
        for source in dict.fromkeys([ANY_SOURCE, *sites[:MOST_SOURCES]]):
            for model in result.models:
                if (strategy, source, model) not in groups:
                    continue
                rows = groups[strategy, source, model].to_dict("records")
                means = {row["metric"]: row for row in rows if row["average"] == MACRO}
                yield SummaryLine(
                    model=model,
                    strategy=strategy,
                    source=source,
                    test_sites=separated(means[AUROC.name]["test_sites"], sites),
                    mean_auroc=_estimate(means[AUROC.name]),
                    pooled={
                        row["metric"]: pooled_metric(row) for row in rows if row["average"] != MACRO
                    },
                )


def _estimate(row: dict) -> Estimate:
    return Estimate(row["value"], row["ci_low"], row["ci_high"])
