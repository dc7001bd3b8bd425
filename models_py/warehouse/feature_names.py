"""What a feature's name says. One concept's columns are ranked, dropped and lost together."""

import re
from collections.abc import Iterable

# As feature_view() names its columns.
WINDOW_FEATURE = re.compile(
    r"(?P<concept>.+)_(?P<aggregate>[a-z]+)_(?P<hours>\d+)h(_lag(?P<lag>\d+))?"
)


def concept_of(feature: str) -> str:
    match = WINDOW_FEATURE.fullmatch(feature)
    return match["concept"] if match else feature


def aggregate_of(feature: str) -> str | None:
    match = WINDOW_FEATURE.fullmatch(feature)
    return match["aggregate"] if match else None


def by_concept(features: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for feature in features:
        groups.setdefault(concept_of(feature), []).append(feature)
    return groups
