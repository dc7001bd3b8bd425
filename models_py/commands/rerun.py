"""`wardhouse rerun`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from models_py.base.errors import WardhouseError
from models_py.commands.options import JobCount, RunFolder, Scheduler, TrustedNetwork, chosen_jobs

if TYPE_CHECKING:
    import pandas as pd

NUMBERS_DIFFER = 3  # as an exit status: 1 is an error, and 2 a mistyped command
AS_IN_VALIDATE = Option(
    help="As in `wardhouse validate`.",
    rich_help_panel="For a validation whose file has moved, or that an earlier release made",
)
Given = Annotated[list[str] | None, AS_IN_VALIDATE]
Switch = Annotated[bool | None, AS_IN_VALIDATE]


def rerun(
    run: Annotated[Path, Argument(help="The folder of a run, or of a study. It is only read.")],
    frame: Annotated[
        Path | None, Option(help="The rows of a run on a data frame, as Parquet or CSV.")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="Also write a private report, with nothing withheld.")
    ] = False,
    risks: Given = None,
    column: Given = None,
    equation: Given = None,
    model: Given = None,
    allow_missing: Switch = None,
    disjoint: Switch = None,
    skip_unknown_stays: Switch = None,
    score_hours: Annotated[float | None, AS_IN_VALIDATE] = None,
    out: RunFolder = None,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
    trusted_network: TrustedNetwork = False,
) -> None:
    """Repeat a run, and say what differs if the numbers do. It then exits with status 3."""
    from models_py.base.run_folder import REPORT
    from models_py.repeating.run import rerun as repeat

    reading = {
        "allow_missing": allow_missing,
        "disjoint": disjoint,
        "skip_unknown_stays": skip_unknown_stays,
        "score_hours": score_hours,
    }
    with chosen_jobs(jobs, scheduler, trusted_network) as workers:
        verdict = repeat(
            run,
            _read_frame(frame.expanduser()) if frame else None,
            risks=risks or None,
            column=column or None,
            equation=equation or None,
            model=model or None,
            reading={name: value for name, value in reading.items() if value is not None},
            exact=exact,
            out=out,
            jobs=workers,
        )
    report = verdict.folder / REPORT
    typer.echo(f"{verdict.text}\n\n{report if report.exists() else verdict.folder}")
    if not verdict.is_same:
        raise typer.Exit(NUMBERS_DIFFER)


def _read_frame(path: Path) -> "pd.DataFrame":
    import pandas as pd

    try:
        if path.suffix.lower() == ".parquet":
            return pd.read_parquet(path)
        rows = pd.read_csv(path)
    except (OSError, ValueError) as error:
        raise WardhouseError(f"Cannot read {path}: {error}") from None
    # The frame's index, as to_csv() writes it, is no feature.
    return rows.set_index("Unnamed: 0") if "Unnamed: 0" in rows else rows
