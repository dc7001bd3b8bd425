"""A user's own dbt project, with the installed Wardhouse as a package in it."""

import hashlib
import shutil
from pathlib import Path

import yaml

from models_py.base.errors import WardhouseError
from models_py.base.files import writing_to
from models_py.base.project import PROJECT_ROOT

PACKAGE = Path("dbt_packages", "wardhouse")
REPLACED = "replaced_packages"
PACKAGE_PARTS = ("dbt_project.yml", "dbt_project", "macros", "seeds")

IGNORED = """\
# These hold patient data or keys, or are made again by a build.
/sites.yml
/warehouse.duckdb*
/.wardhouse/
/results/
/keys/
/synthetic/
/physionet/
/dbt_packages/
/replaced_packages/
/target/
/logs/

# Raw files and exports, wherever they are put. Seeds are meant to be shared.
*.[cC][sS][vV]
*.[pPtT][sS][vV]
*.gz
*.zip
*.parquet
*.xlsx
*.sas7bdat
!/seeds/**/*.csv
"""


def create_project(folder: Path) -> None:
    """Write what is missing. A file that exists is the user's and stays as it is."""
    if folder.resolve() == PROJECT_ROOT.resolve():
        raise WardhouseError(f"{folder} is Wardhouse itself. Name a new folder for the project.")
    shipped = yaml.safe_load((PROJECT_ROOT / "dbt_project.yml").read_bytes())
    models = {
        "+materialized": "table",
        "+post-hook": shipped["models"]["wardhouse"]["+post-hook"],
        **{layer: {"+schema": layer} for layer in ("derived", "cohorts", "features")},
    }
    project = {
        "name": "my_study",
        "profile": shipped["profile"],
        # Or every build would warn of each of these folders that has no model yet.
        "flags": shipped["flags"]
        | {"warn_error_options": {"silence": ["UnusedResourceConfigPath"]}},
        "models": {"my_study": models},
    }
    schema_names = Path("macros", "generate_schema_name.sql")
    files = {
        Path("dbt_project.yml"): yaml.safe_dump(project, sort_keys=False),
        Path("profiles.yml"): (PROJECT_ROOT / "profiles.yml").read_text(encoding="utf-8"),
        # dbt takes this macro from the root project only.
        schema_names: (PROJECT_ROOT / schema_names).read_text(encoding="utf-8"),
        Path(".gitignore"): IGNORED,
    }
    with writing_to(folder):
        for layer in ("cohorts", "features"):
            (folder / "models" / layer).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            if not (folder / name).exists():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
        _install_package(folder)


def follow_upgrade(project: Path) -> None:
    """Old SQL must never run on what newer Python has landed."""
    copy = project / PACKAGE
    if copy.is_dir() and not copy.is_symlink() and _digest(copy) != _digest(PROJECT_ROOT):
        _install_package(project)
        raise WardhouseError(
            f"{copy} differed from the installed Wardhouse and has been replaced; the old one is "
            f"in {project / REPLACED}. Run `dbt build` again."
        )


def shipped_digest() -> bytes:
    return _digest(PROJECT_ROOT)


def _package_files(root: Path) -> list[Path]:
    parts = (root / part for part in PACKAGE_PARTS)
    files = (file for part in parts for file in [part, *part.rglob("*")] if file.is_file())
    return sorted(file.relative_to(root) for file in files if not file.name.startswith("."))


def _digest(root: Path) -> bytes:
    return hashlib.sha256(
        b"".join((root / file).read_bytes() for file in _package_files(root))
    ).digest()


def _install_package(project: Path) -> None:
    copy = project / PACKAGE
    if copy.exists() and _digest(copy) != _digest(PROJECT_ROOT):
        # It may hold the user's edits.
        shutil.copytree(copy, project / REPLACED / _digest(copy).hex()[:12], dirs_exist_ok=True)
        shutil.rmtree(copy)
    for file in _package_files(PROJECT_ROOT):
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PROJECT_ROOT / file, copy / file)
