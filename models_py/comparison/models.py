"""The run's models: those in the catalogue and the user's own, with the options applied."""

from dataclasses import dataclass

import pandas as pd

from models_py.base.registry import MODELS
from models_py.comparison.task import Task
from models_py.evaluation.settings import Settings
from models_py.learning.own_estimator import adopt, require_unfitted_classifier
from models_py.learning.recipe import Recipe
from models_py.learning.risk_model import TabularModel
from models_py.learning.rows import FOLLOW_UP, Rows
from models_py.learning.sequences.file import SITE, STEP, Sequences
from models_py.learning.sequences.recipe import SequenceRecipe
from models_py.learning.tuning import grid_without


@dataclass(frozen=True)
class Model:
    label: str
    description: str
    recipe: Recipe
    score: str | None = None
    reads_both: bool = False  # sequences, and all the task's features

    @property
    def reads_sequences(self) -> bool:
        return isinstance(self.recipe, SequenceRecipe)

    def inputs(self, task: Task) -> pd.DataFrame:
        if self.reads_sequences and task.sequences:
            statics = task.sequences.channels.statics
            table = task.features if self.reads_both else task.features[statics]
            return table.assign(**{STEP: task.rows[STEP], SITE: task.rows["site"]})
        return task.features if self.score is None else task.scores[[self.score]]

    def rows(self, task: Task) -> Rows:
        kind = (self.reads_sequences, self.reads_both, self.score)
        if kind not in task.model_rows:
            facts = task.rows.filter(["site", "label", "patient", "sampling_weight", *FOLLOW_UP])
            task.model_rows[kind] = Rows(self.inputs(task), facts)
        return task.model_rows[kind]


def build_models(settings: Settings, sequences: Sequences | None = None) -> dict[str, Model]:
    models = {name: _from_catalogue(name, settings, sequences) for name in settings.models}
    for name, estimator in settings.estimators.items():
        require_unfitted_classifier(name, estimator)
        recipe = Recipe(adopt(estimator, settings.seed), None, settings)
        models[name] = Model(name, f"The user's own {type(estimator).__name__}.", recipe)
    chosen = {name: getattr(settings, name) for name in ("impute", "indicators", "scale")}
    encoding = {name: value for name, value in chosen.items() if value is not None}
    for model in models.values():
        if encoding and isinstance(model.recipe.estimator, TabularModel):
            model.recipe.estimator.set_params(encoding=encoding)
    return models


def _from_catalogue(name: str, settings: Settings, sequences: Sequences | None) -> Model:
    module = MODELS[name]
    estimator, grid = module.build(settings.seed), getattr(module, "GRID", None)
    description = module.DESCRIPTION
    if given := settings.model_settings.get(name):
        estimator.set_params(tuned=dict(given))
        grid = grid and grid_without(grid, given)
        listed = ", ".join(f"{setting} = {value}" for setting, value in given.items())
        description += f" These settings were given, and override that description: {listed}."
    recipe = Recipe(estimator, grid, settings)
    if hasattr(module, "READS_SEQUENCES"):
        estimator = recipe.estimator.set_params(sequences=sequences)
        recipe = SequenceRecipe(estimator, recipe.grid, settings).changed(
            trim=None, max_missing=None
        )
    score = getattr(module, "SCORE", None)
    if score:  # a baseline is the score as published
        recipe = recipe.changed(trim=None, max_missing=None, select=None, max_correlation=None)
    return Model(module.LABEL, description, recipe, score, hasattr(module, "READS_FEATURES"))
