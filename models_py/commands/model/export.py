"""`wardhouse model export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from models_py.base.errors import exit_on_error
from models_py.base.terminal import show_progress
from models_py.commands.model.options import Overwrite, Seed
from models_py.commands.model.outputs import claim_file, save_bundle
from models_py.commands.options import SetOptions, Sites, Task, models_with, names, names_if_given

AsEvaluate = Option(help="As in the evaluation.")


def export(
    task: Task,
    model: Annotated[str, Option(help="The one to fit.")] = "logistic",
    set_options: SetOptions = None,
    sites: Sites = None,
    out: Annotated[
        Path | None, Option(help="The file.", show_default="results/models/TASK-MODEL.json")
    ] = None,
    without: Annotated[str | None, Option(help="Features not to use, comma-separated.")] = None,
    threshold: Annotated[
        str | None, Option(help="For alerts.", show_default="specificity=0.9")
    ] = None,
    holdout: Annotated[bool, Option("--holdout", help="Measure it on one fold: faster.")] = False,
    impute: Annotated[str | None, AsEvaluate] = None,
    trim: Annotated[float | None, AsEvaluate] = None,
    select: Annotated[str | None, AsEvaluate] = None,
    top_features: Annotated[int, AsEvaluate] = 20,
    tune: Annotated[str | None, AsEvaluate] = None,
    trials: Annotated[int, AsEvaluate] = 20,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model on all of the sites' rows, and write it as one file with no patient in it."""
    from models_py.bundles.export import export_model
    from models_py.evaluation.settings import Settings
    from models_py.warehouse.store import Store

    with exit_on_error():
        settings = Settings(
            task,
            models=models_with(model, set_options),
            sites=names_if_given(sites),
            seed=seed,
            holdout=holdout,
            threshold=threshold,
            impute=impute,
            trim=trim,
            select=select,
            top_features=top_features,
            tune=tune,
            trials=trials,
        )
        out = claim_file(out, f"{task}-{model}.json", overwrite)
        save_bundle(export_model(Store(), settings, names(without or ""), show_progress), out)
