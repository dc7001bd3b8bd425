import subprocess
import sys

import pytest
import typer
import yaml
from typer.testing import CliRunner

from models_py.base.errors import WardhouseError
from models_py.base.workspace import SYNTHETIC_MARKER, Workspace
from models_py.commands.launch import add_commands
from models_py.commands.synth import synth
from models_py.synth.formats import FORMATS
from models_py.synth.sites import fill_workspace


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def run_command(home, *arguments):
    app = typer.Typer()
    add_commands(app, synth=synth)
    return CliRunner().invoke(app, ["--stays", "20", *arguments], env={"WARDHOUSE_HOME": str(home)})


def test_a_workspace_gets_marked_sites_and_the_same_bytes_again(tmp_path):
    workspace = Workspace(tmp_path / "new")
    fill_workspace(workspace, stays=20)
    sites = yaml.safe_load(workspace.sites_file.read_text())["sites"]
    assert [site["format"] for site in sites.values()] == list(FORMATS)
    assert "synthetic_mimic_iii" in sites["synthetic_mimic_iv"]["disjoint_from"]
    assert all(
        (workspace.home / site["path"] / SYNTHETIC_MARKER).exists() for site in sites.values()
    )

    first = contents(workspace.home)
    fill_workspace(workspace, stays=20)
    assert contents(workspace.home) == first


def test_a_format_named_twice_gives_two_sites_with_different_patients(tmp_path):
    courses = fill_workspace(Workspace(tmp_path), stays=20, formats=["mimic_iv_ed"] * 2)
    assert list(courses) == ["synthetic_mimic_iv_ed", "synthetic_mimic_iv_ed_2"]
    first, second = (course.stays["los_minutes"] for course in courses.values())
    assert not first.equals(second)


def test_a_generated_workspace_is_replaced_until_it_is_edited(tmp_path):
    workspace = Workspace(tmp_path)
    fill_workspace(workspace, stays=20, formats=["eicu"])
    first = contents(tmp_path)
    fill_workspace(workspace, stays=20, seed=1, formats=["eicu"])
    assert contents(tmp_path) != first

    with workspace.sites_file.open("a") as file:
        file.write("  ours: {format: eicu, path: extract}\n")
    edited = contents(tmp_path)
    with pytest.raises(WardhouseError, match="left alone"):
        fill_workspace(workspace, stays=20)
    assert contents(tmp_path) == edited


@pytest.mark.parametrize("own_file", ["sites.yml", "synthetic/synthetic_eicu/patient.csv"])
def test_nothing_is_written_beside_a_users_own_files(own_file, tmp_path):
    (tmp_path / own_file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / own_file).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(WardhouseError, match="--out DIR"):
        fill_workspace(Workspace(tmp_path), stays=20)
    assert contents(tmp_path) == before


def test_out_writes_only_raw_files(tmp_path):
    result = run_command(tmp_path, "--format", "eicu", "--out", str(tmp_path / "raw"))
    assert result.exit_code == 0
    assert {path.parent.as_posix() for path in contents(tmp_path)} == {"raw/synthetic_eicu"}


def test_an_unknown_format_is_named_before_anything_is_written(tmp_path):
    result = run_command(tmp_path, "--format", "eicu", "--format", "mimic_4")
    assert result.exit_code == 1
    assert "Unknown format 'mimic_4'" in result.output
    assert not contents(tmp_path)


def test_the_command_is_cheap_to_import():
    check = "import sys, models_py.commands.synth; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
