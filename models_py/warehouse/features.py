"""What each feature of a task is, as its build recorded it in meta.features."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from models_py.base.quoting import quoted_relation
from models_py.warehouse.freshness.graph import has_table
from models_py.warehouse.store import Connection, Store
from models_py.warehouse.unrecorded_features import rows_from_names

FeatureKind = Literal["measurement", "treatment", "score", "static", "attribute", "own"]
# The concepts' units are plain ASCII, as mappings spell them.
READABLE_UNITS = {
    "degC": "°C",
    "umol/L": "µmol/L",
    "ug/dL": "µg/dL",
    "K/uL": "thousand/µL",
    "M/uL": "million/µL",
    **dict.fromkeys(["pH", "ratio"], ""),
}


@dataclass(frozen=True)
class Feature:
    """A row of meta.features, whose column comments describe the fields."""

    name: str
    kind: FeatureKind
    concept: str  # one concept's columns are ranked, dropped and lost together
    label: str
    unit: str | None = None
    attribute: str | None = None
    # Only a window of a measurement or a treatment has the rest.
    scale: str | None = None
    aggregate: str | None = None
    window_hours: int = 0
    lag_hours: int = 0
    bounds: tuple[float, float] | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        """A column of which only the name is known."""
        return cls(name=name, kind="own", concept=name, label=name)

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        """From a row of meta.features without its task, or a record of the feature macros."""
        stated = {column: value for column, value in row.items() if value is not None}
        if "lower_bound" in stated:
            stated["bounds"] = (stated.pop("lower_bound"), stated.pop("upper_bound"))
        return cls(name=stated.pop("feature"), **stated)

    @property
    def is_window(self) -> bool:
        return self.aggregate is not None

    @property
    def readable_unit(self) -> str:
        """Empty if it has none."""
        unit, per, time = (self.unit or "").partition(" per ")
        return f"{READABLE_UNITS.get(unit, unit)}{per}{time}".strip()

    @property
    def title(self) -> str:
        return f"{self.label} ({self.readable_unit})" if self.readable_unit else self.label


class FeatureRecords(dict[str, Feature]):
    """Features by column name. Any other name gives `Feature.named(name)`."""

    @classmethod
    def of(cls, features: Iterable[Feature]) -> Self:
        return cls({feature.name: feature for feature in features})

    def __missing__(self, name: str) -> Feature:
        return Feature.named(name)

    def concept_label(self, concept: str) -> str:
        """Such as "Heart rate": what its features' labels start with."""
        of_concept = (feature for feature in self.values() if feature.concept == concept)
        feature = next(of_concept, Feature.named(concept))
        if feature.label == feature.name:
            return concept
        return feature.label.split(", ")[0] if feature.is_window else feature.label

    def by_concept(self, names: Iterable[str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(self[name].concept, []).append(name)
        return groups


def read_features(store: Store, task: str) -> FeatureRecords:
    """The columns of features.<task> that its cohort lacks, in the table's order."""
    relations = [f"features.{task}", f"cohorts.{task}"]
    with store.reading(relations) as connection:
        columns, cohort_columns = (
            connection.sql(f"from {quoted_relation(relation)}").columns for relation in relations
        )
        names = [name for name in columns if name not in cohort_columns]
        rows = _recorded_rows(connection, task) or rows_from_names(connection, task, names)
    described = FeatureRecords.of(map(Feature.from_row, rows))
    return FeatureRecords.of(described[name] for name in names)


def _recorded_rows(connection: Connection, task: str) -> list[dict[str, Any]]:
    if not has_table(connection, "meta.features"):
        return []
    query = "select * exclude (task) from meta.features where task = ?"
    return connection.sql(query, params=[task]).to_arrow_table().to_pylist()
