"""The `wardhouse` command."""

import typer

from models_py.commands.audit import audit
from models_py.commands.build import build
from models_py.commands.demo import demo
from models_py.commands.explain import explain
from models_py.commands.export import export
from models_py.commands.federation import federation
from models_py.commands.init import init
from models_py.commands.launch import add_commands, launch
from models_py.commands.map import map_extract
from models_py.commands.model import model
from models_py.commands.rerun import rerun
from models_py.commands.size import size
from models_py.commands.sql import sql
from models_py.commands.study import study
from models_py.commands.synth import synth
from models_py.commands.tables import tables
from models_py.commands.validate import validate

app = typer.Typer(
    help="From raw ICU databases to a cross-hospital test of a prediction model.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables can hold patient rows.
    pretty_exceptions_enable=False,
)
add_commands(app, demo=demo, init=init, synth=synth, build=build, sql=sql, audit=audit, study=study)
add_commands(app, validate=validate, size=size, explain=explain, export=export, map=map_extract)
add_commands(app, tables=tables, rerun=rerun)
app.add_typer(model, name="model")
app.add_typer(federation, name="federation")


def main() -> None:
    launch(app)
