"""`wardhouse federation`."""

import signal
from dataclasses import MISSING
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from models_py.base.extras import require_modules
from models_py.base.workspace import Workspace
from models_py.commands.flags import with_settings
from models_py.commands.launch import add_commands
from models_py.evaluation.settings import Settings

if TYPE_CHECKING:
    from models_py.federation.flower.keys import Keys

federation = typer.Typer(help="Train with other hospitals.", no_args_is_help=True)

KeyFolder = Annotated[
    Path | None, Option("--keys", help="The folder of keys.", show_default="keys/ in the workspace")
]
Out = Annotated[
    Path | None, Option(help="Where to write.", show_default="a new folder in results/")
]


def certificate(
    host: Annotated[str, Argument(help="The name or IP address at which hospitals reach you.")],
    keys: KeyFolder = None,
) -> None:
    """At the coordinator, once: make the SuperLink's TLS certificate."""
    _hand_over(_keys(keys).make_certificate(host), "each hospital")


def key(
    site: Annotated[str, Argument(help="Your site's name in sites.yml.")], keys: KeyFolder = None
) -> None:
    """At each hospital, once: make the key by which its SuperNode is known."""
    _hand_over(_keys(keys).make_node_key(site), "the coordinator")


@with_settings(
    *("task", "sites", "models", "strategies", "seed", "folds", "holdout", "site_intercepts"),
    sites={"default": MISSING, "help": "No other node is let in."},
    models={"default": "logistic", "help": "Those to train."},
    strategies={"default": "federated", "help": "The federated ones to compare."},
)
def superlink(
    settings: Settings,
    listen: Annotated[str, Option(help="HOST:PORT.")] = "127.0.0.1:9092",
    timeout: Annotated[
        float, Option(min=1, help="Seconds to wait for a site to join, or to answer.")
    ] = 3600,
    keys: KeyFolder = None,
    out: Out = None,
) -> None:
    """At the coordinator: wait for the hospitals, then train. Repeat it to resume."""
    key_files = _keys(keys)
    import pyarrow as pa

    from models_py.base.terminal import print_table
    from models_py.federation.flower.coordinator import coordinate

    folder, metrics = coordinate(
        settings, listen, key_files, out and out.expanduser(), timeout, typer.echo
    )
    shown = metrics[metrics["metric"].isin(["auroc", "auroc_within_fold"])]
    columns = ["model", "strategy", "test_site", "metric", "value", "ci_low", "ci_high"]
    print_table("AUROC", pa.Table.from_pandas(shown[columns], preserve_index=False))
    typer.echo(folder)


def supernode(
    address: Annotated[str, Argument(help="The SuperLink's HOST:PORT.")],
    task: Annotated[str, Option(help="The only task that the coordinator may train on.")],
    site: Annotated[str | None, Option(help="Needed if the warehouse holds several.")] = None,
    keys: KeyFolder = None,
    out: Out = None,
) -> None:
    """At each hospital: answer the coordinator from this warehouse, until its run is complete."""
    # Leave in good order, so that the coordinator learns of it at once.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    key_files = _keys(keys)
    from models_py.federation.flower.folder import run_folder
    from models_py.federation.flower.hospital import Hospital, site_to_serve
    from models_py.federation.flower.node import serve
    from models_py.warehouse.store import Store

    store = Store()
    site = site_to_serve(store, site, task)
    folder = run_folder(out and out.expanduser(), f"{task}_sent")
    typer.echo(f"All that leaves is logged in {folder}")
    hospital = Hospital(store, site, task, folder, typer.echo)
    serve(address, key_files, site, hospital.answer, typer.echo)
    typer.echo("The run is complete.")


def _keys(folder: Path | None) -> "Keys":
    """Each command calls this before its own imports, which need the extra."""
    require_modules("Federation between hospitals", "cryptography", "grpc")
    from models_py.federation.flower.keys import Keys

    return Keys(folder.expanduser() if folder else Workspace.locate().home / "keys")


def _hand_over(path: Path, receiver: str) -> None:
    from models_py.federation.flower.keys import checksum

    typer.echo(f"Send {path} to {receiver}, and no other file. Its SHA-256:\n{checksum(path)}")


add_commands(federation, certificate=certificate, key=key, superlink=superlink, supernode=supernode)
