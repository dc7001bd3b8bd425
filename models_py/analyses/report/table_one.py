"""Table 1, as it may be shown."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import pandas as pd

from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.characteristics import (
    MISSING,
    Observations,
    Population,
    hidden_levels,
)
from models_py.analyses.report.drawing import site_labels
from models_py.analyses.report.site_summary import SiteSummary, summarise_sites
from models_py.base.privacy import WITHHELD, may_count
from models_py.comparison.result import Result
from models_py.warehouse.features import FeatureRecords

COMPACT_FEATURES = 10
SITES_A_TABLE = 6
MOST_LEVELS = 8
INDENT = "\N{EM SPACE}"

# A group's sample, and the levels to withhold there.
Column = tuple[Observations, frozenset[str]]


def titles(names: Sequence[str], records: FeatureRecords) -> dict[str, str]:
    """Each feature's readable name, with its unit if it has one."""
    return {name: records[name].title for name in names}


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def padded(header: list[str], cells: list[list[str]]) -> pd.DataFrame:
    return pd.DataFrame([row + [""] * (len(header) - len(row)) for row in cells], columns=header)


def total(population: Population, site: SiteSummary) -> str:
    return site.patients if population.is_hourly else site.rows


def _outcome_rate(population: Population, summary: SiteSummary) -> str:
    outcome = population.outcome()[population.sites[summary.site.name]]
    is_hidden = summary.disclosure.hides_event_rate or hidden_levels([outcome])
    return WITHHELD if is_hidden else _percent(outcome.share("yes"))


def lines(title: str, columns: Sequence[Column]) -> Iterator[list[str]]:
    """A characteristic's rows of the table."""
    samples = [sample for sample, _ in columns]

    def shares(level: str) -> list[str]:
        return [
            WITHHELD
            # In a tiny group, the shares of 0% would leave only the patients' own values.
            if level in hidden or not may_count(sample.patients)
            else _percent(sample.share(level))
            if sample.patients
            else ""
            for sample, hidden in columns
        ]

    if samples[0].is_numeric:
        yield [title, *(sample.middle() for sample in samples)]
    else:
        yield [title, *[""] * len(samples)]
        # A rare category's name could itself point to a patient.
        shown: Counter[str] = Counter()
        for sample, hidden in columns:
            shown.update({name: sample.patients_at(name) for name in sample.levels.keys() - hidden})
        del shown[MISSING]
        commonest = sorted(shown, key=lambda level: (-shown[level], level))[:MOST_LEVELS]
        for level in sorted(commonest):
            yield [INDENT + level, *shares(level)]
    if any(may_count(sample.patients) and sample.share(MISSING) >= 0.01 for sample in samples):
        yield [INDENT + MISSING, *shares(MISSING)]


def by_site(
    result: Result,
    population: Population,
    names: Mapping[str, str],
    extra: Mapping[str, Mapping[str, str]],
) -> list[Table]:
    """`extra` holds further columns, by title and then feature. They follow the last site."""
    samples = {feature: population.sample(feature) for feature in names}
    labels, sites = site_labels(population.task.sites, 200), list(population.sites)
    # As few tables as hold all columns, with the sites spread evenly over them.
    size = ceil(len(sites) / ceil((len(sites) + len(extra)) / SITES_A_TABLE))
    tables, summaries = [], summarise_sites(result)
    for start in range(0, len(sites), size):
        part = sites[start : start + size]
        added = extra if part[-1] == sites[-1] else {}
        cells = [
            [population.unit, *(total(population, summaries[site]) for site in part)],
            ["With the outcome", *(_outcome_rate(population, summaries[site]) for site in part)],
        ]
        for feature, sample in samples.items():
            groups = [sample[population.sites[site]] for site in part]
            columns = [(group, hidden_levels([group])) for group in groups]
            first, *rest = lines(names[feature], columns)
            cells += [first + [column[feature] for column in added.values()], *rest]
        header = ["Characteristic", *(labels[site] for site in part), *added]
        caption = "By site, continued." if start else "By site: median (quartiles), or share."
        tables.append(Table(caption, padded(header, cells), "table_1"))
    return tables


def who(population: Population) -> str:
    text = (
        "Each tested patient counts once, as they were at their first prediction; they have the "
        "outcome if any of their predictions does."
        if population.is_hourly
        else "Each tested stay counts once, as it was at the prediction."
    )
    if "sampling_weight" in population.rows:
        text += " Figures are weighted to the population that was sampled."
    return f"{text} A figure is withheld where it would describe fewer than ten patients."


def compact_table(result: Result) -> dict[str, Section]:
    population = Population(result.task)
    if not (names := titles(population.features(COMPACT_FEATURES), result.task.records)):
        return {}
    more = "The analysis table_one adds more features, the outcome groups, tests and box plots."
    return {
        "patients": Section(
            "Table 1", [who(population), *by_site(result, population, names, {}), more]
        )
    }
