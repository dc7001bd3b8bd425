import os

import duckdb
import pytest

from models_py.base.build_settings import spill_folder, thread_count
from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.warehouse.store import Store
from tests.support import rows, wardhouse


@pytest.fixture
def store(tmp_path):
    duckdb.connect(tmp_path / "warehouse.duckdb").close()
    return Store(tmp_path)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("WARDHOUSE_MEMORY_LIMIT", "8"),
        ("WARDHOUSE_MEMORY_LIMIT", "0GB"),
        ("WARDHOUSE_MEMORY_LIMIT", "lots"),
        ("WARDHOUSE_THREADS", "0"),
        ("WARDHOUSE_THREADS", "two"),
        ("WARDHOUSE_SPILL_DIR", "warehouse.duckdb"),
    ],
)
def test_a_bad_value_is_named(store, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    for command in (["build"], ["sql", "select 1"]):
        result = wardhouse(*command, home=store.workspace.home)
        assert f"{variable} is '{value}'. Set it to" in str(result.exception)


def test_the_limits_bound_a_stores_queries(store, monkeypatch):
    monkeypatch.setenv("WARDHOUSE_MEMORY_LIMIT", "20MiB")
    monkeypatch.setenv("WARDHOUSE_THREADS", "3")
    monkeypatch.setenv("WARDHOUSE_SPILL_DIR", "not/yet/there")
    names = ("memory_limit", "threads", "temp_directory")
    query = "select " + ", ".join(f"current_setting('{name}')" for name in names)
    with store.reading([]):
        ((memory, threads, spill),) = rows(store, query)
    assert (memory, threads) == ("20.0 MiB", 3)
    assert [spill] == list(map(str, store.workspace.home.glob("not/yet/there/*")))
    with pytest.raises(WardhouseError, match="Raise WARDHOUSE_MEMORY_LIMIT"):
        store.sql("select list(i) from range(10000000) as numbers (i)")


def test_workspaces_that_share_a_spill_folder_have_a_part_each(tmp_path, monkeypatch):
    monkeypatch.setenv("WARDHOUSE_SPILL_DIR", str(tmp_path))
    first, second = (spill_folder(Workspace(tmp_path / name)) for name in "ab")
    assert first != second
    assert first.parent == second.parent == tmp_path


@pytest.mark.parametrize(("granted", "threads"), [(3, 3), (64, 8)])
def test_threads_follow_the_granted_cores(monkeypatch, granted, threads):
    monkeypatch.delenv("WARDHOUSE_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(granted)), raising=False)
    assert thread_count() == threads
