"""`wardhouse model`."""

import typer

from models_py.commands.launch import add_commands
from models_py.commands.model import export, merge, predict, recalibrate, show, validate

model = typer.Typer(
    help="Take a fitted model to another hospital as one file.", no_args_is_help=True
)
add_commands(model, export=export.export, show=show.show, validate=validate.validate)
add_commands(model, recalibrate=recalibrate.recalibrate, predict=predict.predict, merge=merge.merge)
