"""Landing while dbt starts leaves dbt nothing to read again, and no fault of its own."""

from threading import Event

import pytest

from models_py.base.workspace import Workspace
from models_py.sources.head_start import landing_meanwhile, wait_for_head_start
from models_py.sources.landing.cache import LandedTable
from models_py.sources.manifest import land_sites
from tests.support import write_raw, write_sites
from tests.warehouse.mimic_traps import mimic_iv_stay


@pytest.fixture
def workspace(tmp_path):
    write_sites(tmp_path, {"ours": {"format": "mimic_iv", "path": "raw"}})
    stay = {table: [row] for table, row in mimic_iv_stay(1).items()}
    write_raw(tmp_path / "raw", "mimic_iv", **stay)
    return Workspace.locate(tmp_path)


def landed(workspace):
    return {file.name: file.stat().st_mtime_ns for file in workspace.landing.iterdir()}


def test_dbt_finds_every_table_landed(workspace):
    with landing_meanwhile(workspace, print):
        wait_for_head_start(workspace)
        ahead = landed(workspace)
        manifest = land_sites(workspace, 1, print)
    assert ahead.keys() == {file["landed_file"] for file in manifest["files"]}
    assert landed(workspace) == ahead


@pytest.mark.filterwarnings("error")
def test_a_fault_is_left_for_dbt_to_report(workspace, capsys):
    (workspace.home / "raw" / "icustays.csv").write_text("wrong,header\n")
    with landing_meanwhile(workspace, print):
        wait_for_head_start(workspace)
    assert capsys.readouterr() == ("", "")


def test_it_is_given_up_when_dbt_ends(workspace, monkeypatch):
    begun, write = Event(), LandedTable.write

    def write_once_stopped(table, report_rows, stop):
        begun.set()
        assert stop.wait(60)
        write(table, report_rows, stop)

    monkeypatch.setattr(LandedTable, "write", write_once_stopped)
    with landing_meanwhile(workspace, print):
        assert begun.wait(60)
    ahead = landed(workspace)
    assert not any(name.endswith(".part") for name in ahead)
    monkeypatch.undo()
    with_rows = [file for file in land_sites(workspace, 1, print)["files"] if file["landed_rows"]]
    assert with_rows
    assert not ahead.keys() & {file["landed_file"] for file in with_rows}
