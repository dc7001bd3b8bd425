"""`python -m models_py.evaluate`: will a model trained at one site work at another?"""

from typing import Annotated

import typer
from typer import Option

from models_py.commands.flags import with_settings
from models_py.commands.launch import launch
from models_py.commands.options import (
    JobCount,
    RunFolder,
    RunOverwrite,
    Scheduler,
    TrustedNetwork,
    chosen_jobs,
)
from models_py.evaluation.settings import Settings, built_in_choices

# Typer's own tracebacks can print local variables, which hold patients' rows.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command(epilog="\n\n".join(built_in_choices()))
@with_settings()
def main(
    settings: Settings,
    explain: Annotated[
        str | None,
        Option(help="SITE:STAY:MINUTE. Print why that row gets its risk, in place of a run."),
    ] = None,
    out: RunFolder = None,
    overwrite: RunOverwrite = False,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
    trusted_network: TrustedNetwork = False,
) -> None:
    """Train models at each site, test them at every site, and write a report."""
    # Imported here so that --help and a mistyped option answer at once.
    if explain is not None:
        from models_py.commands.one_prediction import show_prediction

        return show_prediction(settings, explain)
    from models_py.evaluation.run import evaluate

    with chosen_jobs(jobs, scheduler, trusted_network) as workers:
        print(evaluate(settings, out=out, overwrite=overwrite, jobs=workers))


if __name__ == "__main__":
    launch(app)
