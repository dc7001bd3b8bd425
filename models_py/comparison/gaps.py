"""What the sites' data lack. A model gives a risk all the same, so the reader must be told."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from models_py.base.errors import argument
from models_py.base.privacy import count_patients, may_describe
from models_py.comparison.given import AS_GIVEN, CORRECTIONS
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.sites import Site
from models_py.comparison.task import Task
from models_py.warehouse.features import FeatureRecords

MOST_NAMES = 10
MOST_SITES = 5
NOTABLE_UNSHARED = 0.25


class InputCaution(str):
    """About single inputs, so the report puts it where it applies and not above every result."""

    site: str | None = None  # if it is about one

    @classmethod
    def at(cls, site: str, text: str) -> "InputCaution":
        caution = cls(text)
        caution.site = site
        return caution


def cautions_at(cautions: Sequence[str], site: str) -> list[str]:
    return [it for it in cautions if isinstance(it, InputCaution) and it.site == site]


def gap_cautions(task: Task, settings: ComparisonOptions) -> list[str]:
    sites = [site for site in task.sites if site.cohort_rows]
    if not sites:
        return []
    return [
        *empty_table_cautions(sites),
        *_doubted_units(task),
        *_differing_features(task),
        *_one_label(task, sites),
        *_unmeasured(task, settings),
        *_levels_of_one_site(task),
    ]


def _may_be_described(task: Task, site: str) -> bool:
    """What holds for every row of a tiny site is a fact about its patients."""
    return may_describe(count_patients(task.rows["patient"].to_numpy()[task.positions(site)]))


def _levels_of_one_site(task: Task) -> Iterator[str]:
    """Parts of one site share their coding, so only whole sites are compared."""
    whole = task.rows["site"].map({site.name: site.whole for site in task.sites})
    # A tiny site can have many rows, and what its patients have must not be said.
    whole = whole.where(may_describe(task.rows["patient"].groupby(whole).transform("nunique")))
    for name in task.features.columns[task.features.dtypes == "category"]:
        shares = unshared_shares(task.features[name], whole)
        if sites := list(shares.index[shares >= NOTABLE_UNSHARED]):
            text = (
                f"At {first_names(sites)}, many values of {name} occur at no other site. If "
                "they are other spellings, recode them: models from elsewhere cannot use them, "
                "and look worse than they are."
            )
            yield InputCaution.at(sites[0], text) if len(sites) == 1 else text


def unshared_shares(values: pd.Series, site: pd.Series) -> pd.Series:
    """By site, the share of its recorded rows whose level no other site has."""
    counts = values.groupby([site, values], observed=True).size().unstack(fill_value=0)
    counts = counts[may_describe(counts.sum(axis="columns"))]
    is_unshared = ((counts > 0).sum() == 1) & (len(counts) > 1)
    return counts.loc[:, is_unshared].sum(axis="columns") / counts.sum(axis="columns")


def empty_table_cautions(sites: Sequence[Site]) -> list[str]:
    wholes = {site.whole: site.empty_tables for site in sites if site.empty_tables}
    return [
        InputCaution.at(name, f"At {name}: {empty_table_caution(tables)}")
        for name, tables in wholes.items()
    ]


def empty_table_caution(tables: Sequence[str]) -> str:
    return (
        f"The files of {', '.join(tables)} are empty. Features, scores and outcomes rest on the "
        "other tables alone."
    )


def unmeasured_concepts(is_recorded: pd.Series, records: FeatureRecords) -> list[str]:
    """Those of which no feature has a value."""
    groups = records.by_concept(is_recorded.index)
    recorded = set(is_recorded.index[is_recorded.to_numpy(dtype=bool)])
    return [concept for concept, features in groups.items() if recorded.isdisjoint(features)]


def lacking_caution(site: str, concepts: Sequence[str]) -> str:
    return (
        f"No test row at {site} has a value of {first_names(concepts)}. Models that learnt from "
        "these elsewhere must do without them there, which can lower their results."
    )


def differing_definitions(by_name: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    """Those that differ between sites, each site's with only what sets it apart."""
    differing = {}
    for name, by_site in by_name.items():
        parts_at = {site: re.split(": |, ", choice) for site, choice in by_site.items()}
        shared = set.intersection(*map(set, parts_at.values()))
        if len(set(by_site.values())) > 1:
            differing[name] = {
                site: ", ".join(part for part in parts if part not in shared) or "in full"
                for site, parts in parts_at.items()
            }
    return differing


def _differing_features(task: Task) -> Iterator[str]:
    for name, by_site in differing_definitions(task.definitions).items():
        choices = "; ".join(f"{site}: {choice}" for site, choice in by_site.items())
        yield f"The task reads {name}, which is defined differently between sites ({choices})."


def _doubted_units(task: Task) -> Iterator[str]:
    for site, pairs in groupby(task.doubted_units, key=lambda pair: pair[0]):
        concepts = [task.records.concept_label(concept) for _, concept in pairs]
        yield InputCaution.at(site, f"At {site}: {doubted_units_caution(concepts)}")


def doubted_units_caution(concepts: Sequence[str]) -> str:
    return (
        f"Values of {first_names(concepts)} do not look like their declared unit. "
        "See “wardhouse audit”."
    )


def _one_label(task: Task, sites: Sequence[Site]) -> Iterator[str]:
    """A part of a site may be so by chance."""
    labels = task.rows["label"].to_numpy()
    for site in sites if len(sites) > 1 else ():
        is_one = np.ptp(labels[task.positions(site.name)]) == 0
        if is_one and not site.part_of and _may_be_described(task, site.name):
            yield (
                f"Every row at {site.name} has the same label. If its outcome is not recorded, "
                f"leave it out with {argument('sites')}: a model that pools sites learns from "
                "those rows."
            )


def _unmeasured(task: Task, settings: ComparisonOptions) -> Iterator[str]:
    tested, learnt = task.is_recorded, task.is_recorded.any()
    if not settings.cross_fits:
        training = np.flatnonzero(task.splits[0].may_train & ~task.splits[0].is_tested)
        learnt = task.recorded_in({"training": training}).any()
        by_site = {site.name: task.tested_positions(site.name) for site in task.sites}
        tested = task.recorded_in({site: rows for site, rows in by_site.items() if len(rows)})
    if unused := unmeasured_concepts(learnt, task.records):
        names = first_names([*map(task.records.concept_label, unused)])
        yield InputCaution(f"No training row has a value of {names}, so no model learns from them.")
    if set(settings.strategies) <= {"local", AS_GIVEN, *CORRECTIONS} and settings.given:
        return  # no model goes from one site to another
    lacking = {}
    for site, is_recorded in tested.iterrows():
        unmeasured = unmeasured_concepts(is_recorded, task.records)
        concepts = [concept for concept in unmeasured if concept not in unused]
        if concepts and _may_be_described(task, str(site)):
            lacking[str(site)] = concepts
    worst_first = sorted(lacking, key=lambda site: -len(lacking[site]))
    for site in worst_first[:MOST_SITES]:
        labels = [*map(task.records.concept_label, lacking[site])]
        yield InputCaution.at(site, lacking_caution(site, labels))
    if others := worst_first[MOST_SITES:]:
        yield InputCaution(
            f"Fewer inputs are missing from every test row at {first_names(others)}."
        )


def first_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more
