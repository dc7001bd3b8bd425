"""The audit of a task: its cohort's steps and its features, rebuilt without the future."""

from typing import NamedTuple

from models_py.base.build_settings import duckdb_settings
from models_py.base.errors import WardhouseError
from models_py.base.terminal import Progress, no_progress
from models_py.warehouse.audit.declarations import load_declarations
from models_py.warehouse.audit.features import add_suspects, check_features
from models_py.warehouse.audit.findings import AuditFinding, AuditVerdict, ModelAudit
from models_py.warehouse.audit.lineage import suspect_columns
from models_py.warehouse.audit.recipe import load_recipe
from models_py.warehouse.audit.steps import check_steps
from models_py.warehouse.store import NO_DOWNLOADS, Store


class Audited(NamedTuple):
    relation: str
    predictions: int
    findings: list[AuditFinding]


def audit_task(
    store: Store, task: str, sites: list[str], stays: int, progress: Progress = no_progress
) -> tuple[Audited, Audited]:
    """The cohort and the features."""
    store.require_task(task)
    recipe = load_recipe(store, task)
    relations = [recipe.cohort, recipe.features]
    declared = {relation: load_declarations(store, relation) for relation in relations}
    suspects = suspect_columns(store, recipe)
    settings = NO_DOWNLOADS | duckdb_settings(store.workspace)
    with store.reading(relations) as built:
        steps, features = (
            ModelAudit(built, recipe, settings, declared[name]) for name in relations
        )
        # A model's relative paths start where dbt ran.
        built.execute("set file_search_path = ?", [str(store.workspace.home)])
        for site in progress(sites, len(sites), "Rebuilding without the future"):
            built.execute("set variable site = ?", [site])
            check_steps(steps, stays)
            check_features(features, stays)
    if not features.predictions:
        raise WardhouseError(f"{recipe.cohort} has no rows at these sites, so nothing was rebuilt.")
    add_suspects(features, suspects)
    # An attribute has no time, so no rebuild could have moved it.
    for name, record in recipe.records.items():
        if record.kind == "attribute" and name in features.findings:
            features.findings[name].worsen(
                AuditVerdict.DECLARED, "known at admission, says its mapping"
            )
    reasons = steps.declared.known_at_prediction | steps.declared.uses_hindsight
    steps.excuse(reasons, up_to=AuditVerdict.LOOKS_AHEAD)
    # A step can belong to the outcome's definition. A feature that looks ahead has no such excuse.
    features.excuse(features.declared.known_at_prediction, up_to=AuditVerdict.NOT_CHECKED)
    return (
        Audited(recipe.cohort, steps.predictions, list(steps.findings.values())),
        Audited(recipe.features, features.predictions, list(features.findings.values())),
    )
