"""What an installation outside the checkout holds."""

import os
import re
import subprocess
import sys
import tomllib
from zipfile import ZipFile

import pytest

from models_py.base.extras import EXTRA_OF
from models_py.base.project import PROJECT_ROOT
from models_py.warehouse.user_project import PACKAGE_PARTS


def files_of(*parts):
    paths = (PROJECT_ROOT / part for part in parts)
    files = (file for path in paths for file in [path, *path.rglob("[!.]*")] if file.is_file())
    return {
        file.relative_to(PROJECT_ROOT).as_posix()
        for file in files
        if "__pycache__" not in file.parts
    }


def test_the_wheel_holds_the_package_and_the_dbt_project(tmp_path, monkeypatch):
    hatchling = pytest.importorskip("hatchling.build", reason="needs the dev extra: make test")
    monkeypatch.chdir(PROJECT_ROOT)
    with ZipFile(tmp_path / hatchling.build_wheel(str(tmp_path))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    project = {f"models_py/dbt/{name}" for name in files_of(*PACKAGE_PARTS, "profiles.yml")}
    assert held == files_of("models_py") | project


def test_each_optional_module_comes_with_its_extra_alone():
    def names(requirements):
        return {re.match(r"[\w-]+", each)[0] for each in requirements}

    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for module, extra in EXTRA_OF.items():
        package = {"grpc": "grpcio"}.get(module, module)
        assert package in names(project["optional-dependencies"][extra])
        assert package not in names(project["dependencies"])


def test_output_is_utf8_under_a_windows_code_page(synthetic):
    command = [sys.executable, "-c", "from models_py.cli import main; main()", "sql", "--csv"]
    env = {"PYTHONIOENCODING": "cp1252", "WARDHOUSE_HOME": str(synthetic.workspace.home)}
    output = subprocess.check_output([*command, "select '≥ 65' as age"], env=os.environ | env)
    assert output.decode().splitlines() == ["age", "≥ 65"]
