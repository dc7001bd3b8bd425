"""A final model as a bundle. The sites, which have rows, check what the coordinator cannot."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.bundles import definition as defining
from models_py.bundles.content import Bundle, Card, Cohort, Definition, Performance
from models_py.bundles.convert import convert, require_same
from models_py.bundles.fitting import CHECKED_ROWS, SHARED_LEVEL
from models_py.comparison.models import Model
from models_py.comparison.provenance import versions
from models_py.comparison.task import Task
from models_py.learning.encoding import sample_rows
from models_py.learning.plain import Plain
from models_py.learning.recipe import Fitted
from models_py.warehouse.store import Store


class Meaning(Plain):
    """What a site's features and cohort stand for."""

    definition: Definition
    cohort: Cohort
    is_rebuildable: bool  # whether the definition alone gives the same features

    @property
    def units(self) -> dict[str, str]:
        return {concept.name: concept.unit for concept in self.definition.concepts}


def meaning_of(store: Store, name: str, task: Task) -> Meaning | None:
    """None for a warehouse that has no table of concepts."""
    if "core.concepts" not in store.relations():
        return None
    whole_sites = {site.whole for site in task.sites}
    definition = defining.define(store, name, task.features, whole_sites)
    is_rebuildable = False
    with suppress(WardhouseError):
        defining.require_rebuildable(store, name, definition, task.rows, task.features)
        is_rebuildable = True
    cohort = defining.describe_cohort(store, name, task.rows)
    return Meaning(definition=definition, cohort=cohort, is_rebuildable=is_rebuildable)


def converts_exactly(fitted: Fitted, features: pd.DataFrame) -> bool:
    checked = sample_rows(features, CHECKED_ROWS, seed=0)
    try:
        require_same(convert(fitted).risk(checked), fitted.risk(checked))
    except WardhouseError:
        return False
    return True


def bundled(
    name: str,
    model: Model,
    fitted: Fitted,
    meanings: Sequence[Meaning],
    performance: list[Performance],
    options: dict[str, str],
    notes: list[str],
) -> Bundle:
    """Nothing is blurred: the model is made only of what has already passed the sites' gates."""
    predictor = convert(fitted)
    labels = sorted({label for meaning in meanings for label in meaning.cohort.label_definitions})
    card = Card(
        model=name,
        label=model.label,
        description=f"{model.description} Trained by a federation, from the sites' aggregates.",
        created=date.today().isoformat(),
        cohort=meanings[0].cohort.model_copy(update={"label_definitions": labels}),
        trained_at=[at_site.site for at_site in performance],
        options=options,
        notes=[*notes, SHARED_LEVEL],
        versions=versions(),
    )
    features = {model_input.feature for model_input in predictor.inputs}
    definition = defining.narrowed(meanings[0].definition, features)
    return Bundle(card=card, definition=definition, predictor=predictor, performance=performance)
