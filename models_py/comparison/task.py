"""One task, with its sites and splits."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from models_py.base.errors import WardhouseError, argument, unknown_name
from models_py.comparison.copies import with_copies
from models_py.comparison.options import SITE_COLUMNS, ComparisonOptions
from models_py.comparison.rare import remove_rare_levels, without_rare_names
from models_py.comparison.reading import ROW_KEY, read_task
from models_py.comparison.sites import Site
from models_py.comparison.splits import PARTS, Split, hashed_folds, make_splits
from models_py.comparison.stay_prints import own_facts
from models_py.learning.mapped import by_column
from models_py.learning.rows import Rows
from models_py.learning.sequences.channels import Channels, channels_of
from models_py.learning.sequences.extraction import extract
from models_py.learning.sequences.file import STEP, Sequences
from models_py.warehouse.features import Feature, FeatureRecords, read_features
from models_py.warehouse.freshness.task_inputs import TaskInputs
from models_py.warehouse.score_gaps import ScoreGap, read_score_gaps
from models_py.warehouse.store import Store


@dataclass(frozen=True)
class Task:
    sites: list[Site]
    # The cohort's columns, `patient` (one integer per person), `fold` (in the first split) and
    # `is_tested` (in any).
    rows: pd.DataFrame
    # The next three are aligned with `rows`.
    features: pd.DataFrame
    scores: pd.DataFrame
    splits: list[Split]
    attrition: pd.DataFrame
    builds: pd.DataFrame
    # Sentences on rows that belong to no site.
    left_out: list[str]
    # What each column of `features` is, and each channel of `sequences`.
    records: FeatureRecords = field(default_factory=FeatureRecords)
    # Only if a model reads them. `rows` then has each prediction's STEP.
    sequences: Sequences | None = None
    # The dbt variables that were set when its tables were built.
    variables: dict[str, Any] = field(default_factory=dict)
    # By definition and site: those behind its label or its features.
    definitions: dict[str, dict[str, str]] = field(default_factory=dict)
    # Site and concept.
    doubted_units: list[tuple[str, str]] = field(default_factory=list)
    score_gaps: Sequence[ScoreGap] = ()
    # The text features whose rare levels were merged, as the warehouse has them. Not to be shared.
    rare_columns: dict[str, pd.Series] = field(default_factory=dict)
    # For a task that is a data frame: its own columns, which stand for those of core.stays.
    frame_columns: pd.DataFrame | None = None
    # Sentences on how the rows were read.
    cautions: Sequence[str] = ()

    def as_stored(self) -> "Task":
        return replace(self, features=self.features.assign(**self.rare_columns), rare_columns={})

    @cached_property
    def is_recorded(self) -> pd.DataFrame:
        """By site and feature."""
        return self.recorded_in(self._positions)

    def recorded_in(self, groups: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """By group of rows. Where only statics were loaded, the channels stand for the rest."""
        recorded = {
            name: [is_known[rows].any() for rows in groups.values()]
            for name, column in by_column(self.features)
            for is_known in [_has_value(self.records[str(name)], column)]
        }
        found = pd.DataFrame(recorded, list(groups), dtype=bool)
        if not self.sequences or list(self.features) != self.sequences.channels.statics:
            return found
        sequence = self.sequences.sequence_of(self.rows[STEP].to_numpy())
        charted = {
            name: self.sequences.is_charted[np.unique(sequence[rows])].any(axis=0)
            for name, rows in groups.items()
        }
        return found.join(pd.DataFrame(charted, self.sequences.channels.names).T)

    @cached_property
    def model_rows(self) -> dict[tuple, Rows]:
        """By kind of input. One object each, so that a cluster is sent it once."""
        return {}

    @cached_property
    def _positions(self) -> dict:
        return self.rows.groupby("site").indices

    def positions(self, *sites: str) -> np.ndarray:
        """Where the sites' rows are, in order."""
        none = np.empty(0, dtype=int)
        return np.sort(np.concatenate([self._positions.get(site, none) for site in sites]))

    def tested_rows(self, site: str) -> pd.DataFrame:
        rows = self.rows.iloc[self.positions(site)]
        return rows[rows["is_tested"]]

    @cached_property
    def label_definitions(self) -> dict[str, str]:
        """By site. Empty for a task whose label has one definition by design."""
        if "label_definition" not in self.rows:
            return {}
        found = self.rows["label_definition"].fillna("unknown").groupby(self.rows["site"]).unique()
        return {str(site): "+".join(sorted(names)) for site, names in found.items()}

    @property
    def labels_differ(self) -> bool:
        return len(set(self.label_definitions.values())) > 1


def _has_value(record: Feature, feature: pd.Series) -> np.ndarray:
    """The count of a concept that was never measured is 0, not missing."""
    is_count = record.aggregate == "count" and feature.dtype != "category"
    return (feature > 0 if is_count else feature.notna()).to_numpy()


def load_task(store: Store, settings: ComparisonOptions) -> Task:
    store.require_task(settings.task)
    builds = _builds(store, settings)
    with store.reading([f"features.{settings.task}"]) as connection:
        inputs = TaskInputs(connection, settings.task, settings.sites)
        inputs.refuse_failing_codes()
        variables, doubted_units = inputs.variables(), inputs.doubted_units()
        of_label, of_features = map(inputs.definitions, (inputs.cohort, inputs.features))
    if not (available := read_features(store, settings.task)):
        raise WardhouseError(
            f"features.{settings.task} has no features: its columns are all the cohort's."
        )
    feature_records = chosen_features(available, settings.features)
    channels, only = _channels(store, settings, feature_records)
    rows, columns = read_task(store, settings.task, settings.sites, only)
    if "label_definition" not in rows and (named := _label_definitions(of_label)):
        rows["label_definition"] = rows["site"].map(named)
    sequences = None
    if channels:
        sequences, rows[STEP] = extract(store, rows, channels)
    scores = _scores(store, rows, settings)
    attrition = store.pandas("cohorts.attrition", sites=settings.sites)
    records = store.arrow("core.sites", sites=settings.sites).sort_by("site").to_pylist()
    sites = [_site(record, rows) for record in records]
    rows = _with_database(rows, sites, settings)
    wholes = rows[["site", "stay_id", "patient_id"]]
    sites, left_out = apply_stay_options(rows, sites, settings, partial(_stay_column, store, rows))
    if not (kept := rows["site"].notna()).all():
        rows, scores, wholes = (t[kept].reset_index(drop=True) for t in (rows, scores, wholes))
    features = columns.arranged(kept.to_numpy())
    sites = with_copies(store, sites, own_facts(wholes, features, feature_records))
    rare_columns = remove_rare_levels(features, wholes)
    if not builds.equals(_builds(store, settings)):
        raise WardhouseError("The warehouse was rebuilt while it was being read. Run this again.")

    rows, splits = with_splits(rows, settings)
    pa.default_memory_pool().release_unused()
    return Task(
        sites=sites,
        rows=rows,
        features=features,
        scores=scores,
        splits=splits,
        attrition=attrition[attrition["task"] == settings.task].sort_values(["step", "site"]),
        builds=builds,
        left_out=left_out,
        records=channels.records if channels else feature_records,
        sequences=sequences,
        variables=variables,
        definitions=of_features,
        doubted_units=doubted_units,
        score_gaps=read_score_gaps(store, [*scores, *features]),
        rare_columns=rare_columns,
    )


def apply_stay_options(
    rows: pd.DataFrame,
    sites: list[Site],
    settings: ComparisonOptions,
    stay_column: Callable[[str], pd.Series],
) -> tuple[list[Site], list[str]]:
    """Gives `rows` their year and their part of a site, in place. Returns the sites, and notes."""
    if settings.test_from_year is not None:
        rows["admission_year"] = stay_column("admission_year").astype(float)
        if rows["admission_year"].isna().all():
            raise WardhouseError(
                f"{argument('test_from_year')} needs admission years, and no site has any."
            )
    if not settings.site_by:
        return sites, []
    part = stay_column(SITE_COLUMNS.get(settings.site_by, settings.site_by))
    rows["site"], divided, notes = _divide(rows, part, sites)
    return divided, notes


def with_splits(
    rows: pd.DataFrame, settings: ComparisonOptions
) -> tuple[pd.DataFrame, list[Split]]:
    rows["patient"] = rows.groupby(["database", "patient_id"]).ngroup()
    if settings.five_by_five:
        rows["part"] = hashed_folds(rows, f"{settings.seed}|part", PARTS)
    splits = make_splits(rows, settings)
    texts = dict.fromkeys(["site", "database", "patient_id"], "category")
    rows = rows.astype({**texts, "label": "int8"})
    is_tested = np.any([split.is_tested for split in splits], axis=0)
    return rows.assign(fold=splits[0].fold, is_tested=is_tested), splits


def chosen_features(records: FeatureRecords, wanted: Sequence[str] | None) -> FeatureRecords:
    """In their own order. Each of `wanted` is a column, or a concept for all of its columns."""
    if wanted is None:
        return records
    choices = {*records, *records.by_concept(records)}
    for name in wanted:
        if name not in choices:
            raise unknown_name("feature", name, choices)
    return FeatureRecords.of(
        feature
        for feature in records.values()
        if feature.name in wanted or feature.concept in wanted
    )


def differing(definitions: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    """Those that differ between sites, each site's with only what sets it apart."""
    found = {}
    for name, by_site in definitions.items():
        parts = {site: re.split(": |, ", choice) for site, choice in by_site.items()}
        shared = set.intersection(*map(set, parts.values()))
        if len(set(by_site.values())) > 1:
            found[name] = {
                site: ", ".join(part for part in own if part not in shared) or "in full"
                for site, own in parts.items()
            }
    return found


def _label_definitions(definitions: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """By site, for a cohort that names none itself though it reads one that differs."""
    differ = differing(definitions)
    sites = {site for by_site in differ.values() for site in by_site}
    return {
        site: ", ".join(f"{name} ({by_site.get(site)})" for name, by_site in differ.items())
        for site in sites
    }


def _channels(
    store: Store, settings: ComparisonOptions, records: FeatureRecords
) -> tuple[Channels | None, list[str]]:
    """The sequences that the models need, and the features to read."""
    specs = settings.model_specs().values()
    names = list(records)
    if not any(spec.reads_sequences for spec in specs):
        return None, names
    channels = channels_of(store, settings.task, records)
    needs_table = settings.needs_all_features or any(spec.reads_features for spec in specs)
    return channels, names if needs_table else channels.statics


def _builds(store: Store, settings: ComparisonOptions) -> pd.DataFrame:
    builds = store.pandas("meta.builds", columns=["relation", "site", "fingerprint"])
    used = builds["relation"].isin([f"cohorts.{settings.task}", f"features.{settings.task}"])
    if settings.sites is not None:
        used &= builds["site"].isin(settings.sites) | builds["site"].isna()
    return builds[used].sort_values(["relation", "site"], ignore_index=True)


def _scores(store: Store, rows: pd.DataFrame, settings: ComparisonOptions) -> pd.DataFrame:
    names = [spec.score for spec in settings.model_specs().values() if spec.score]
    if not names or rows.empty:
        return pd.DataFrame(index=rows.index, columns=names, dtype=float)
    return store.features_at(rows[ROW_KEY], concepts=[], scores=names)[names].astype(float)


def _site(record: dict, rows: pd.DataFrame) -> Site:
    return Site(
        name=record["site"],
        format=record["format"],
        database=record["database"],
        population=record["population"],
        is_synthetic=record["is_synthetic"],
        disjoint_from=tuple(record["disjoint_from"] or ()),
        result_times=record["result_times"],
        cohort_rows=int((rows["site"] == record["site"]).sum()),
        empty_tables=tuple(record["empty_tables"]),
    )


def _with_database(
    rows: pd.DataFrame, sites: list[Site], settings: ComparisonOptions
) -> pd.DataFrame:
    databases = {site.name: site.database for site in sites}
    if unlisted := set(rows["site"].unique()) - set(databases):
        raise WardhouseError(
            f"features.{settings.task} holds site '{min(unlisted)}', which core.sites lacks. "
            "Run `dbt build`."
        )
    return rows.assign(database=rows["site"].map(databases))


def _stay_column(store: Store, rows: pd.DataFrame, column: str) -> pd.Series:
    key = ["site", "stay_id"]
    stays = store.pandas("core.stays", list(rows["site"].unique()), [*key, column])
    return rows[key].merge(stays, how="left", validate="many_to_one")[column]


def _divide(
    rows: pd.DataFrame, part: pd.Series, sites: list[Site]
) -> tuple[pd.Series, list[Site], list[str]]:
    """Each row's new site, those sites, and notes. A site with one part or none stays whole."""
    names, divided, notes = rows["site"].copy(), [], []
    for site in sites:
        own = part[rows["site"] == site.name]
        if own.nunique() < 2:
            divided.append(site)
            continue
        own = f"{site.name}/" + without_rare_names(own.astype("str"), rows.loc[own.index])
        names[own.index] = own
        divided += [
            replace(site, name=str(name), cohort_rows=count, part_of=site.name)
            for name, count in own.value_counts().sort_index().items()
        ]
        if own.isna().any():
            notes.append(
                f"Stays of {site.name} with no {part.name} are left out: "
                "they could belong to the one that is held out."
            )
    if len(divided) == len(sites):
        raise WardhouseError(
            f"{argument('site_by')} divides no site: none has two values of {part.name}."
        )
    return names, divided, notes
