"""`wardhouse size`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from models_py.commands.options import Sites, names_if_given

if TYPE_CHECKING:
    import pandas as pd

CRITERIA = {
    "observed_expected": "observed/expected",
    "calibration_slope": "the calibration slope",
    "auroc": "the AUROC",
    "shrinkage": "little overfitting",
    "optimism": "little optimism",
    "outcome_rate": "the outcome rate",
}


def _width(of: str) -> object:
    return Option(help=f"Of the 95% interval wanted for {of}.")


def size(
    task: Annotated[str | None, Option(help="The cohort to set beside the needs.")] = None,
    sites: Sites = None,
    outcome_rate: Annotated[
        float | None, Option(help="As a share of patients.", show_default="each site's")
    ] = None,
    auroc: Annotated[float, Option(help="The one that the model is expected to have.")] = 0.75,
    parameters: Annotated[
        int | None, Option(help="A new model's coefficients.", show_default="the task's features")
    ] = None,
    r_squared: Annotated[
        float | None, Option(help="A new model's Cox-Snell R².", show_default="from --auroc")
    ] = None,
    observed_expected_width: Annotated[float, _width("observed/expected")] = 0.2,
    slope_width: Annotated[float, _width("the calibration slope")] = 0.2,
    auroc_width: Annotated[float, _width("the AUROC")] = 0.1,
) -> None:
    """The patients needed to validate a model or to develop one, beside what each site has."""
    from models_py.validation import size as sizing

    needs = sizing.size(
        task,
        sites=names_if_given(sites),
        outcome_rate=outcome_rate,
        auroc=auroc,
        parameters=parameters,
        r_squared=r_squared,
        observed_expected_width=observed_expected_width,
        slope_width=slope_width,
        auroc_width=auroc_width,
    )
    typer.echo(f"By Riley's criteria, for a model with an AUROC of {auroc:g}:")
    for _, at_site in needs.groupby("site", dropna=False):
        first = at_site.iloc[0]
        held = "{site} has {patients:,} patients, {events:,} with the outcome. "
        held = held.format_map(first.to_dict()) if task else ""
        typer.echo(f"\n{held}At an outcome rate of {first['outcome_rate']:.1%}:")
        for _, of_purpose in at_site.groupby("purpose", sort=False):
            typer.echo(_lines(of_purpose, has_site=bool(task)))


def _lines(needs: "pd.DataFrame", has_site: bool) -> str:
    *criteria, whole = needs.to_dict("records")
    purpose = (
        "validate one"
        if whole["purpose"] == "validate"
        else f"develop one of {whole['parameters']} parameters"
    )
    if not criteria:
        return f"  To {purpose}: unknown without patients of both outcomes. Give --outcome-rate."
    events = round(whole["needed"] * whole["outcome_rate"])
    verdict = (" It has enough." if whole["is_enough"] else " It has too few.") if has_site else ""
    parts = "; ".join(f"{it['needed']:,} for {CRITERIA[it['criterion']]}" for it in criteria)
    needed = f"{whole['needed']:,} patients, {events:,} with the outcome."
    return f"  To {purpose}: {needed}{verdict}\n    {parts}"
