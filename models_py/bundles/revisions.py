"""The inputs of a model that a later release defines differently."""

from collections import defaultdict
from collections.abc import Iterator

from models_py.base.seeds import seed
from models_py.bundles.content import Definition
from models_py.warehouse.ingredients import made_from


def current_revision() -> int:
    return max(int(row["revision"]) for row in seed("definition_changes"))


def changes_since(definition: Definition) -> dict[str, str]:
    """By concept, static or score, whether or not the model reads it."""
    changes: dict[str, list[str]] = defaultdict(list)
    for row in seed("definition_changes"):
        if int(row["revision"]) > definition.revision:
            changes[row["name"]].append(row["change"])
    return {name: "; ".join(texts) for name, texts in changes.items()}


def revision_cautions(definition: Definition) -> Iterator[str]:
    changes, affected = changes_since(definition), defaultdict(list)
    # An attribute is a site's own, even if it has the name of a concept.
    inputs = (feature.of for feature in definition.features if feature.source != "attribute")
    for name in dict.fromkeys(inputs):
        for changed in [name] if name in changes else sorted(made_from(name) & changes.keys()):
            affected[changed].append(name)
    for changed, names in affected.items():
        others = ", ".join(name for name in names if name != changed)
        yield (
            f"The definition of {changed} has changed since the model was made: "
            f"{changes[changed]}.{f' That moves {others}.' if others else ''}"
        )
