"""What the examples share: from downloaded files to a built workspace and its metrics.csv."""

import argparse
import shutil
from pathlib import Path
from typing import Any

import yaml

from models_py.base.errors import exit_on_error
from models_py.base.workspace import Workspace
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.warehouse.dbt_command import run_dbt
from models_py.warehouse.user_project import create_project

ARCHIVES = (".zip", ".tar.xz", ".tar.gz", ".tgz")


class Example:
    def __init__(self, script: str, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data_dir", type=Path, help="the download, packed or not")
        parser.add_argument("out_dir", type=Path, help="becomes the workspace")
        arguments = parser.parse_args()
        self.data: Path = arguments.data_dir
        self.workspace = Workspace.locate(arguments.out_dir)
        self.mapping = Path(script).with_name("mapping.yml")
        self.sites: dict[str, dict[str, Any]] = {}

    def find(self, pattern: str) -> list[Path]:
        """The downloads that match. An archive that lies beside its contents is left out."""
        found = sorted(self.data.glob(pattern))
        plain = {path.name.split(".")[0] for path in found if not path.name.endswith(ARCHIVES)}
        return [
            path
            for path in found
            if not (path.name.endswith(ARCHIVES) and path.name.split(".")[0] in plain)
        ]

    def add_site(self, name: str, *patterns: str, **settings: Any) -> None:
        """Unpack or copy a site's downloads into the workspace, once."""
        folder = self.workspace.home / "data" / name
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            unfinished.mkdir(parents=True, exist_ok=True)
            for pattern in patterns:
                if not (downloads := self.find(pattern)):
                    raise SystemExit(f"Error: nothing in {self.data} matches {pattern}.")
                for download in downloads:
                    _unpack(download, unfinished)
            unfinished.rename(folder)
        place = {"format": "local", "path": f"data/{name}", "mapping": self.mapping.name}
        self.sites[name] = place | settings

    def build(self) -> None:
        """The example's own task, and all else but the shipped tasks' features."""
        create_project(self.workspace.home)
        shutil.copytree(
            self.mapping.with_name("models"), self.workspace.home / "models", dirs_exist_ok=True
        )
        shutil.copyfile(self.mapping, self.workspace.home / self.mapping.name)
        self.workspace.sites_file.write_text(yaml.safe_dump({"sites": self.sites}, sort_keys=False))
        if status := run_dbt(self.workspace, "build", "--exclude", "wardhouse.features").returncode:
            raise SystemExit(status)

    def evaluate(self, task: str, **options: Any) -> None:
        settings = Settings(task, models=("xgboost",), **options)
        with exit_on_error():
            print(evaluate(settings, self.workspace.home, out=self.workspace.home, overwrite=True))


def _unpack(download: Path, folder: Path) -> None:
    if download.is_dir():
        shutil.copytree(download, folder / download.name, dirs_exist_ok=True)
    elif download.suffix == ".zip":
        shutil.unpack_archive(download, folder)
    elif download.name.endswith(ARCHIVES):
        shutil.unpack_archive(download, folder, filter="data")
    else:
        shutil.copyfile(download, folder / download.name)
