"""Readable names for a bundle's features, of which its file has only the columns' names."""

import duckdb

from models_py.base.macros import load_macros
from models_py.base.seeds import seed
from models_py.bundles.content import Definition
from models_py.warehouse.features import Feature, FeatureRecords
from models_py.warehouse.unrecorded_features import WINDOW_NAME


def feature_records(definition: Definition) -> FeatureRecords:
    """As feature_view() would record them."""
    described = {
        row["concept"]: row for name in ("concepts", "derived_concepts") for row in seed(name)
    }
    concepts = {
        concept.name: {
            **described.get(concept.name, {}),
            **concept.model_dump(),
            "concept": concept.name,
        }
        for concept in definition.concepts
    }
    with duckdb.connect() as connection:
        macros, rows = load_macros(connection), []
        by_source = {
            "static": macros.static_record,
            "attribute": macros.attribute_record,
            "score": macros.score_record,
        }
        for feature in definition.features:
            if feature.source in by_source:
                rows.append(by_source[feature.source](feature.of))
            elif match := WINDOW_NAME.fullmatch(feature.name):
                _, aggregate, hours, lag = match.groups(default="0")
                window = (aggregate, int(hours), int(lag))
                rows.append(macros.window_record(concepts[feature.of], *window))
    return FeatureRecords.of(map(Feature.from_row, rows))
