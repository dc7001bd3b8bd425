"""The options that commands share."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from models_py.base.errors import WardhouseError
from models_py.cluster import connect

if TYPE_CHECKING:
    from models_py.comparison.workers import Jobs

Sites = Annotated[str | None, Option(help="Comma-separated.", show_default="all")]
JobCount = Annotated[
    int | None, Option(min=1, help="Models fitted at once.", show_default="by cores and size")
]
RunFolder = Annotated[
    Path | None, Option(help="Where to write.", show_default="a new folder in results/")
]
RunOverwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier run in --out.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask cluster to work on, such as tls://host:8786."),
]
TrustedNetwork = Annotated[
    bool,
    Option("--trusted-network", help="Let patient rows travel between machines unencrypted."),
]


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def names_if_given(text: str | None) -> list[str] | None:
    return None if text is None else names(text)


def chosen_jobs(
    jobs: int | None, scheduler: str | None, trusted_network: bool
) -> AbstractContextManager["Jobs"]:
    if scheduler is None:
        return nullcontext(jobs)
    if jobs is not None:
        raise WardhouseError("Choose one of --jobs and --scheduler.")
    return connect(scheduler, trusted_network)
