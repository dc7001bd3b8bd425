"""A full disk loses no earlier result, and a kill leaves no process."""

import errno
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from models_py.base.errors import WardhouseError
from models_py.base.files import replacing_in
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.export.files import draft_of
from models_py.studies.run import run_study
from tests.support import wardhouse

pytestmark = pytest.mark.usefixtures("small_models")

QUICK = {"models": ["logistic"], "strategies": ["local"], "holdout": True, "answer": False}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def fill_disk_at(monkeypatch, name):
    write = Path.write_text

    def write_text(path, *arguments, **options):
        if name in path.name:
            raise OSError(errno.ENOSPC, "No space")
        return write(path, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", write_text)


@pytest.fixture
def home(warehouse, site_rows, without_curves):
    return warehouse(site_rows("a", 400))


def test_a_run_and_a_matrix_survive_a_failed_overwrite(home, tmp_path, monkeypatch):
    for seed in (0, 1):
        evaluate(Settings("mortality", seed=seed, **QUICK), home, tmp_path / str(seed), jobs=1)
    merge = "model", "merge", "--overwrite", f"--out={tmp_path / 'matrix'}"
    assert wardhouse(*merge, str(tmp_path / "0"), home=home).exit_code == 0
    before = contents(tmp_path)
    fill_disk_at(monkeypatch, ".html")
    with pytest.raises(WardhouseError, match="No space"):
        evaluate(Settings("mortality", seed=2, **QUICK), home, tmp_path / "0", True, jobs=1)
    assert "No space" in wardhouse(*merge, str(tmp_path / "1"), home=home).output
    assert contents(tmp_path) == before

    monkeypatch.undo()
    with pytest.raises(WardhouseError, match="Nothing could be scored"):
        evaluate(Settings("mortality", ["logistic"], ["external"]), home, tmp_path / "0", True, 1)
    assert contents(tmp_path).items() >= before.items()


def test_a_study_survives_a_failed_overwrite(home, tmp_path, monkeypatch):
    monkeypatch.setattr("models_py.studies.run.standings", lambda *_: {})

    def run(seed):
        settings = {**QUICK, "task": "mortality", "seed": seed}
        (home / "ours.yml").write_text(f"title: Ours\nruns: {{one: {settings}}}")
        run_study(str(home / "ours.yml"), home, out=tmp_path, overwrite=True, jobs=1)

    run(0)
    before = contents(tmp_path)
    fill_disk_at(monkeypatch, "findings.json")
    with pytest.raises(WardhouseError, match="No space"):
        run(1)
    assert contents(tmp_path) == before


def test_a_failed_move_puts_the_earlier_files_back(tmp_path, monkeypatch):
    with replacing_in(tmp_path) as draft:
        (draft / "b").write_text("earlier")
    before, move = contents(tmp_path), shutil.move

    def full_at_the_last(source, target):
        if target.name == "export.json":
            raise OSError(errno.ENOSPC, "No space")
        move(source, target)

    monkeypatch.setattr(shutil, "move", full_at_the_last)
    with pytest.raises(WardhouseError, match="No space"), draft_of(tmp_path, True, {}) as draft:
        for name in "ab":
            (draft / name).write_text("new")
    assert contents(tmp_path) == before


FITS = """
import os, time
from joblib import delayed
from models_py.comparison.workers import Workers
def fit(): os.write(1, b"started\\n"); time.sleep(600)
list(Workers(2, 1).run([delayed(fit)()] * 2))"""
BUILD = """
from models_py.warehouse.dbt_command import run_dbt
from models_py.base.workspace import Workspace
run_dbt(Workspace.locate("."))"""


@pytest.mark.parametrize("program", [FITS, BUILD], ids=["fits", "dbt"])
def test_no_process_outlives_a_killed_command(program, tmp_path):
    (tmp_path / "dbt").mkdir()  # stands in for one that takes long
    (tmp_path / "dbt" / "__init__.py").write_text("import time; print(flush=True); time.sleep(600)")
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        try:
            parent.communicate(timeout=120)  # each child holds that pipe open while it lives
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
    assert children
