"""The folder in which the coordinator, or a hospital, keeps one run."""

from pathlib import Path

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import writing_to
from models_py.base.run_folder import holds_a_run, new_folder
from models_py.base.workspace import Workspace


def run_folder(out: Path | None, name: str) -> Path:
    """`out`, or else a new folder among the workspace's results."""
    results = Workspace.locate().results
    with writing_to(out or results):
        if out is None:
            return new_folder(results, name)
        if holds_a_run(out):
            raise WardhouseError(f"{out} holds an earlier run. Choose another {argument('out')}.")
        out.mkdir(parents=True, exist_ok=True)
        return out
