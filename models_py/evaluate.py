"""`python -m models_py.evaluate`: will a model trained at one site work at another?"""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from models_py.base.errors import WardhouseError, exit_on_error
from models_py.base.registry import ANALYSES, MODELS, STRATEGIES
from models_py.commands.launch import launch
from models_py.commands.options import (
    JobCount,
    Scheduler,
    SetOptions,
    Sites,
    TrustedNetwork,
    chosen_jobs,
    models_with,
    names,
    names_if_given,
)
from models_py.evaluation.settings import Settings

# Typer's own tracebacks can print local variables, which hold patients' rows.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _numbers(text: str, kind: type[float], problem: str) -> list[float]:
    try:
        return [kind(each) for each in names(text)]
    except ValueError:
        raise WardhouseError(problem) from None


def _weights(text: str) -> dict[str, float]:
    pairs = (each.partition("=") for each in names(text))
    try:
        return {name.strip(): float(weight) for name, _, weight in pairs}
    except ValueError:
        raise WardhouseError("--penalty-weights takes pairs, such as coral=1,vrex=10.") from None


def _panel(title: str) -> Callable[..., Any]:
    return lambda text, *flags: Option(*flags, help=text, rich_help_panel=title)


_split, _prepare, _choose, _judge, _analyse = map(
    _panel,
    ("Splits", "Preprocessing", "Selection and tuning", "Recalibration and metrics", "Analyses"),
)


@app.command()
def main(
    task: Annotated[str, Option(help="A table in the features schema, such as mortality_24h.")],
    models: Annotated[
        str, Option(help=f"Comma-separated, from: {', '.join(MODELS.names())}.")
    ] = ", ".join(Settings.models),
    set_options: SetOptions = None,
    strategies: Annotated[
        str, Option(help=f"Comma-separated, from: {', '.join(STRATEGIES.names())}.")
    ] = ", ".join(Settings.strategies),
    sites: Sites = None,
    seed: Annotated[int, Option(help="Decides folds, models and intervals.")] = Settings.seed,
    folds: Annotated[int, _split("How many groups patients are split into.")] = Settings.folds,
    holdout: Annotated[
        bool, _split("Test on the first fold only, not on each in turn.", "--holdout")
    ] = False,
    repeats: Annotated[int, _split("Split this many times, and average.")] = Settings.repeats,
    five_by_five: Annotated[
        bool, _split("Five models, each tested on five parts of a hold-out.", "--five-by-five")
    ] = False,
    test_from_year: Annotated[
        int | None, _split("Test on stays from this year on, and train on earlier ones.")
    ] = None,
    site_by: Annotated[str | None, _split("Divide sites by hospital, region or unit_type.")] = None,
    training_rows: Annotated[
        int | None,
        _prepare("The most that a model learns from. Default: all, unless the task is very large."),
    ] = None,
    impute: Annotated[str | None, _prepare("median or knn. Default: the model's own way.")] = None,
    indicators: Annotated[bool | None, _prepare("Flag missing values.")] = None,
    scale: Annotated[bool | None, _prepare("Standardise values.")] = None,
    trim: Annotated[float | None, _prepare("Treat this percentage at each end as missing.")] = None,
    max_missing: Annotated[
        float | None, _prepare("Drop training rows that lack more than this share of features.")
    ] = None,
    select: Annotated[str | None, _choose("Select features: top or backward.")] = None,
    top_features: Annotated[
        int, _choose("How many --select top and refit keep.")
    ] = Settings.top_features,
    max_correlation: Annotated[
        float | None, _choose("Keep one of features correlated above this.")
    ] = None,
    tune: Annotated[str | None, _choose("Search each model's grid: grid or random.")] = None,
    trials: Annotated[int, _choose("Candidates of --tune random.")] = Settings.trials,
    penalty_weights: Annotated[
        str, _choose("For site-robust strategies, as in coral=1,vrex=10. These are not tuned.")
    ] = "",
    recalibration: Annotated[
        str, _judge("For recalibrated: logistic or isotonic.")
    ] = Settings.recalibration,
    threshold: Annotated[
        str | None,
        _judge("Score alerts at specificity=0.9, sensitivity=0.8, youden, f1 or risk=0.1."),
    ] = None,
    net_benefit_at: Annotated[str, _judge("Risks, comma-separated.")] = ",".join(
        map(str, Settings.net_benefit_at)
    ),
    answer: Annotated[bool, _analyse("Say what each hospital should do.")] = Settings.answer,
    analyses: Annotated[
        str, _analyse(f"all, or comma-separated from: {', '.join(ANALYSES.names())}.")
    ] = "",
    curve_sizes: Annotated[str, _analyse("Local patients, for learning_curve.")] = ", ".join(
        map(str, Settings.curve_sizes)
    ),
    curve_repeats: Annotated[int, _analyse("Samples of each size.")] = Settings.curve_repeats,
    curve_sites: Annotated[
        str, _analyse("Sites to draw curves for. Default: the 12 largest.")
    ] = "",
    curve_external_patients: Annotated[
        int, _analyse("The most external patients that a curve adds.")
    ] = Settings.curve_external_patients,
    hull_features: Annotated[
        str, _analyse("shift: two or three features for the hull. Default: two components.")
    ] = "",
    missing_draws: Annotated[
        int, _analyse("robustness: draws at each share of missing inputs.")
    ] = Settings.missing_draws,
    subgroups: Annotated[
        list[str] | None,
        _analyse("subgroups: a name such as age, or SQL on core.stays. Repeatable.", "--subgroup"),
    ] = None,
    trend_hours: Annotated[int, _analyse("trend: hours before discharge.")] = Settings.trend_hours,
    survival_specificity: Annotated[
        float, _analyse("survival: where high risk starts.")
    ] = Settings.survival_specificity,
    nurses: Annotated[str, _analyse("nurses: how many, comma-separated.")] = ",".join(
        map(str, Settings.nurses)
    ),
    wards: Annotated[int, _analyse("nurses: the most wards to draw.")] = Settings.wards,
    acuity_model: Annotated[
        str | None, _analyse("nurses: the model taken as true. Default: xgboost, or the first.")
    ] = None,
    explain: Annotated[
        str | None,
        _analyse("SITE:STAY:MINUTE. Print why that row gets its risk, in place of a run."),
    ] = None,
    out: Annotated[
        Path | None, Option(help="Where to write.", show_default="a new folder in results/")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier run in --out.")
    ] = False,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
    trusted_network: TrustedNetwork = False,
) -> None:
    """Train models at each site, test them at every site, and write a report."""
    given = locals()
    chosen = {each.name: given[each.name] for each in fields(Settings) if each.name in given}
    with exit_on_error():
        chosen |= {
            "models": models_with(models, set_options),
            "strategies": names(strategies),
            "sites": names_if_given(sites),
            "analyses": ANALYSES.names() if analyses.strip() == "all" else names(analyses),
            "curve_sizes": _numbers(
                curve_sizes, int, "--curve-sizes takes whole numbers, such as 250,1000."
            ),
            "curve_sites": names(curve_sites),
            "hull_features": names(hull_features),
            "subgroups": subgroups or [],
            "nurses": _numbers(nurses, int, "--nurses takes whole numbers, such as 3,5."),
            "penalty_weights": _weights(penalty_weights),
            "net_benefit_at": _numbers(
                net_benefit_at, float, "--net-benefit-at takes risks, such as 0.05,0.1."
            ),
        }
        settings = Settings(**chosen)
        # Imported here so that --help and a mistyped option answer at once.
        if explain is not None:
            from models_py.analyses.effects.prediction import show_prediction

            return show_prediction(settings, explain)
        from models_py.evaluation.run import evaluate

        with chosen_jobs(jobs, scheduler, trusted_network) as workers:
            print(evaluate(settings, out=out, overwrite=overwrite, jobs=workers))


if __name__ == "__main__":
    launch(app)
