"""What the examples share: from downloaded files to a built workspace and its metrics.csv."""

import argparse
import shutil
from pathlib import Path
from typing import Any

import yaml

from models_py import api

ARCHIVES = (".zip", ".tar.xz", ".tar.gz", ".tgz")


class Example:
    def __init__(self, script: str, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data_dir", type=Path, help="the download, packed or not")
        parser.add_argument("out_dir", type=Path, help="becomes the workspace")
        arguments = parser.parse_args()
        self.data: Path = arguments.data_dir
        self.home: Path = arguments.out_dir.expanduser().resolve()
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
        folder = self.home / "data" / name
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
        api.init(self.home)
        shutil.copytree(self.mapping.with_name("models"), self.home / "models", dirs_exist_ok=True)
        shutil.copyfile(self.mapping, self.home / self.mapping.name)
        (self.home / "sites.yml").write_text(yaml.safe_dump({"sites": self.sites}, sort_keys=False))
        api.build(self.home, exclude=["wardhouse.features"])

    def evaluate(self, task: str, **options: Any) -> None:
        result = api.evaluate(task, models=["xgboost"], home=self.home, **options)
        print(result)
        print(result.save(self.home, overwrite=True))


def _unpack(download: Path, folder: Path) -> None:
    if download.is_dir():
        shutil.copytree(download, folder / download.name, dirs_exist_ok=True)
    elif download.suffix == ".zip":
        shutil.unpack_archive(download, folder)
    elif download.name.endswith(ARCHIVES):
        shutil.unpack_archive(download, folder, filter="data")
    else:
        shutil.copyfile(download, folder / download.name)
