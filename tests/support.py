"""Building and querying workspaces in tests."""

import csv
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from models_py.base.extras import EXTRA_OF
from models_py.base.project import PROJECT_ROOT
from models_py.base.workspace import Workspace
from models_py.cli import app
from models_py.sources.landing.discovery import find_tables
from models_py.sources.landing.formats import load_format
from models_py.sources.landing.readers import open_bytes
from models_py.sources.physionet.demos import DEMOS as OPEN_DEMOS
from models_py.warehouse.dbt_command import run_dbt

# Open data that is too large, or not ours, to commit: docs/contributing.md lists it.
SHARED = Path(os.environ.get("WARDHOUSE_TEST_DATA") or Path(__file__).parents[2] / "shared")
DATA = SHARED / "data"


def _demo_site(name, copy, **settings):
    """A copy among the test data, else what `wardhouse demo --real` put in the checkout."""
    folder = DATA / copy if (DATA / copy).is_dir() else PROJECT_ROOT / OPEN_DEMOS[name].folder
    return {"format": name, "path": str(folder), **settings}


DEMOS = {
    "mimic_iv": _demo_site("mimic_iv", "mimic-iv-demo"),
    "mimic_iii": _demo_site("mimic_iii", "mimic-iii-demo"),
    "eicu": _demo_site("eicu", "eicu-demo", skip_tables=["vitalPeriodic", "nurseCharting"]),
}


def needs_demos():
    if not all(Path(site["path"]).is_dir() for site in DEMOS.values()):
        pytest.skip("needs PhysioNet's open demos: run `wardhouse demo --real` in the checkout")


def demo_file(site, table):
    needs_demos()
    (file,) = find_tables(Path(DEMOS[site]["path"]), [load_format(site).tables[table]])[table]
    return file


def demo_rows(site, table):
    with TextIOWrapper(open_bytes(demo_file(site, table)), "utf-8", newline="") as file:
        yield from csv.DictReader(file)


def shared(relative):
    """A file or folder of the test data. Skips the test without it."""
    if not (SHARED / relative).exists():
        pytest.skip(f"needs {relative} in $WARDHOUSE_TEST_DATA: see docs/contributing.md")
    return SHARED / relative


def needs_modules(*modules):
    """Skips without importing, and names the extra to install."""
    for module in modules:
        if not find_spec(module):
            reason = f"needs {module}: make test EXTRAS=dev,{EXTRA_OF[module]}"
            pytest.skip(reason, allow_module_level=True)


def write_sites(home, sites):
    home.mkdir(parents=True, exist_ok=True)
    (home / "sites.yml").write_text(yaml.safe_dump({"sites": sites}))


def dbt(home, *arguments):
    """Run dbt. Its output is in `stdout`."""
    workspace = Workspace.locate(home)
    return run_dbt(workspace, *arguments, "--no-use-colors", capture_output=True, text=True)


def build(home, *arguments):
    result = dbt(home, "build", *arguments)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-2000:]
    return result.stdout


def wardhouse(*arguments, home):
    return CliRunner().invoke(app, arguments, env={"WARDHOUSE_HOME": str(home)})


@contextmanager
def held_by_another_program(warehouse):
    """Gives that program's process id."""
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", hold, warehouse]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield holder.pid
        holder.communicate(b"\n")


def rows(store, query):
    return [tuple(row.values()) for row in store.sql_arrow(query).to_pylist()]


def scalar(store, query):
    ((value,),) = rows(store, query)
    return value


def write_raw(folder, format_name, **tables):
    """Every table of a format as CSV, from lists of dicts. Columns left out are empty."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in load_format(format_name).tables.items():
        given = tables.pop(name, [])
        assert all(set(row) <= set(table.columns) for row in given), name
        frame = pd.DataFrame(given, columns=list(table.columns), dtype=object)
        frame.to_csv(folder / f"{name}.csv", index=False, encoding=table.encoding)
    assert not tables, f"not tables of {format_name}: {list(tables)}"
