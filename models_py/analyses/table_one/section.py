"""Table 1 in full: by site and by outcome, with tests and box plots."""

from collections.abc import Mapping

import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.characteristics import Observations, Population, hidden_levels
from models_py.analyses.report.drawing import site_labels
from models_py.analyses.report.site_summary import SiteSummary, summarise_sites
from models_py.analyses.report.table_one import by_site, lines, padded, titles, total, who
from models_py.analyses.table_one.box_plots import box_plots
from models_py.analyses.table_one.group_tests import comparable_sites, exact_tables
from models_py.base.privacy import WITHHELD, may_count

LABEL = "Table 1 in full"
MOST_FEATURES = 30
TESTS = (
    "Numbers are compared between outcomes by the Mann-Whitney test, and between sites by ANOVA, "
    "the Kruskal-Wallis test and, from three sites on, Dunn's test of each pair with Holm's "
    "adjustment. Categories are compared by the chi-squared test. Tests take one stay a patient, "
    "recorded values only and, of two sites that may share patients, the larger. They are not "
    "adjusted for the number of features, and with many patients a trivial difference has a "
    "small p. None is made where sampling weights differ within a group."
)


def run(bench: Bench) -> Section:
    population = Population(bench.result.task)
    if not (names := titles(population.features(MOST_FEATURES), bench.result.task.records)):
        raise NotApplicable("no feature is recorded in the tested rows.")
    data = exact_tables(population, bench.progress)
    tests = data["tests"]
    summaries = summarise_sites(bench.result)
    samples = {feature: population.sample(feature) for feature in names}
    labels = site_labels(bench.result.task.sites, 200)
    by_outcome: list[str | Table] = []
    for site in population.sites:
        if (
            summaries[site].disclosure.hides_event_rate
            or len(set(population.label[population.sites[site]])) < 2
        ):
            by_outcome.append(f"At {labels[site]}, too few patients had the outcome, or did not.")
            continue
        site_tests = tests[(tests["by"] == "outcome") & (tests["site"] == site)]
        p_values = dict(zip(site_tests["feature"], site_tests["p_value"], strict=True))
        cells = [[population.unit, *_sizes(population, summaries[site])]]
        for feature, sample in samples.items():
            everyone, *groups = population.groups(sample, site)
            hidden = hidden_levels(groups, hidden_levels([everyone]))
            first, *rest = lines(names[feature], [(group, hidden) for group in groups])
            is_safe = all(_is_testable(group, hidden) for group in groups)
            cells += [[*first, _p_text(p_values[feature]) if is_safe else WITHHELD], *rest]
        header = ["Characteristic", "With the outcome", "Without it", "p"]
        by_outcome.append(Table(f"At {labels[site]}, by outcome.", padded(header, cells)))
    blocks = [
        who(population),
        TESTS,
        *by_site(bench.result, population, names, _site_tests(population, samples, tests)),
        *box_plots(population, names),
        *by_outcome,
    ]
    return Section(LABEL, blocks, data)


def _sizes(population: Population, summary: SiteSummary) -> list[str]:
    _, *groups = population.groups(population.outcome(), summary.site.name)
    # The report also counts predictions with the outcome, and the two could be subtracted.
    counts = [
        summary.disclosure.events - len(groups[0].values),
        *(group.patients for group in groups),
    ]
    if not may_count(*counts) or not total(population, summary)[0].isdigit():
        return [WITHHELD] * 2
    return [f"{len(group.values):,}" for group in groups]


def _is_testable(sample: Observations, hidden: frozenset[str]) -> bool:
    """With the totals, a p-value would give a withheld cell away."""
    if sample.is_numeric:
        return sample.allows(0.5) or not sample.recorded.patients
    return not hidden


def _p_text(value: float) -> str:
    return "" if pd.isna(value) else "<0.001" if value < 0.001 else f"{value:.2g}"


def _site_tests(
    population: Population, samples: Mapping[str, Observations], tests: pd.DataFrame
) -> dict[str, dict[str, str]]:
    if len(sites := comparable_sites(population)) < 2:
        return {}
    titles = ["p, Kruskal-Wallis or chi-squared", "p, ANOVA", "Pairs that differ (Dunn)"]
    # Two sites are one pair, and need no column of pairs.
    columns: dict[str, dict[str, str]] = {title: {} for title in titles[: len(sites)]}
    for feature, sample in samples.items():
        feature_tests = tests[(tests["by"] == "site") & (tests["feature"] == feature)]
        p_values = dict(zip(feature_tests["test"], feature_tests["p_value"], strict=True))
        pairs = feature_tests[feature_tests["test"] == "dunn"]
        apart = pairs[pairs["p_value"] < 0.05]
        named = "; ".join(apart["site"] + " and " + apart["versus_site"]) if len(apart) else ""
        cells = [
            _p_text(p_values["kruskal_wallis" if sample.is_numeric else "chi_squared"]),
            _p_text(p_values.get("anova", float("nan"))),
            named if 0 < len(named) < 50 else f"{len(apart)} of {len(pairs)}" if len(pairs) else "",
        ]
        groups = [sample[population.sites[site]] for site in sites]
        is_safe = all(_is_testable(group, hidden_levels([group])) for group in groups)
        for column, cell in zip(columns.values(), cells, strict=False):
            column[feature] = cell if is_safe or not cell else WITHHELD
    return columns


TABLE_ONE = AnalysisSpec(label=LABEL, run=run)
