"""`wardhouse study`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from models_py.commands.options import (
    JobCount,
    Scheduler,
    Sites,
    TrustedNetwork,
    chosen_jobs,
    names_if_given,
)
from models_py.studies import copy_study, study_names


def study(
    name: Annotated[
        str, typer.Argument(help=f"One of {', '.join(study_names())}, or your own .yml file.")
    ],
    quick: Annotated[bool, Option("--quick", help="No tuning, one split, less analysis.")] = False,
    sites: Sites = None,
    task: Annotated[
        str | None, Option(help="Do the first task's runs on this task instead.")
    ] = None,
    runs: Annotated[str | None, Option(help="Comma-separated.", show_default="all")] = None,
    out: Annotated[
        Path | None, Option(help="Where to write.", show_default="results/studies/NAME")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace runs made with other settings, data or code.")
    ] = False,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
    trusted_network: TrustedNetwork = False,
    copy: Annotated[
        Path | None, Option(help="Only copy the study's file here, for you to edit.")
    ] = None,
) -> None:
    """Run a paper's protocol on your sites, and put its published figures beside yours."""
    if copy is not None:
        copy_study(name, copy.expanduser())
        typer.echo(f"Edit {copy}, then: wardhouse study {copy}")
        return
    from models_py.studies.run import run_study

    with chosen_jobs(jobs, scheduler, trusted_network) as workers:
        page = run_study(
            name,
            quick=quick,
            sites=names_if_given(sites),
            task=task,
            only=names_if_given(runs),
            out=out,
            overwrite=overwrite,
            jobs=workers,
        )
    typer.echo(page)
