"""`wardhouse validate`."""

from typing import Annotated

from typer import Option

from models_py.commands.flags import with_settings
from models_py.commands.model.options import AllowMissing, Disjoint
from models_py.commands.options import JobCount, RunFolder, RunOverwrite
from models_py.evaluation.settings import Settings
from models_py.validation.options import USUAL_MODELS, USUAL_STRATEGIES, ReadingOptions

Repeated = list[str] | None


def _model(help: str, metavar: str = "FILE") -> object:
    return Option(help=help, metavar=metavar, rich_help_panel="What to validate: one or several")


@with_settings(
    task={"help": "A cohort, such as hospital_mortality_24h."},
    models={
        "default": USUAL_MODELS,
        "help": "Those trained here, to weigh the given ones against.",
    },
    strategies={"default": USUAL_STRATEGIES[1:], "help": "Those beside as_given."},
)
def validate(
    settings: Settings,
    risks: Annotated[
        Repeated, _model("A table of site, stay_id, risk or points, and minute, hour or time.")
    ] = None,
    column: Annotated[
        Repeated, _model("A concept, attribute or score, such as apache_iva.", "NAME")
    ] = None,
    equation: Annotated[Repeated, _model("A formula in YAML, or lods, meld or oasis.")] = None,
    model: Annotated[
        Repeated, _model("A bundle, or an ONNX, skops, XGBoost or LightGBM file.")
    ] = None,
    allow_missing: AllowMissing = False,
    disjoint: Disjoint = False,
    skip_unknown_stays: Annotated[
        bool,
        Option("--skip-unknown-stays", help="Leave out rows of --risks whose stays are not here."),
    ] = False,
    score_hours: Annotated[
        float | None, Option(help="How long a score counts.", show_default="until the next")
    ] = None,
    out: RunFolder = None,
    overwrite: RunOverwrite = False,
    jobs: JobCount = None,
) -> None:
    """Test a model that you already have at every site, and say what each should do with it."""
    from models_py.evaluation.run import evaluate
    from models_py.validation.run import of_warehouse
    from models_py.validation.sources import sources_of
    from models_py.warehouse.store import Store

    sources = sources_of(risks=risks, column=column, equation=equation, model=model)
    reading = ReadingOptions(allow_missing, disjoint, skip_unknown_stays, score_hours)
    validation = of_warehouse(Store(), sources, settings, reading)
    report = evaluate(
        validation.settings,
        out=out,
        overwrite=overwrite,
        jobs=jobs,
        task=validation.task,
        complete=validation.completed,
    )
    print(report)
