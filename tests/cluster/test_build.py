"""A build on a cluster equals a cold one in one process. The tests continue one story."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.synth.formats import write_site
from models_py.synth.simulation import simulate
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import create_project
from tests.support import build, rows, wardhouse, write_sites
from tests.warehouse.test_refresh import ODD_NAME, landed

SELECT = ["+cohort_mortality_24h", "+measurements", "+against_all", "+noted", "needs_both"]
REBUILT_HERE = {"main.against_all", "main.needs_both"}
OWN_CONCEPT = {"mood": {"unit": "points", "min_value": 0, "max_value": 9}}
PER_SITE = '{{ config(materialized="per_site") }}'
STAYS = '{{ wardhouse.current_rows(ref("stays")) }}'
MODELS = {
    # A worker sees one site, so its mean is wrong, and so is what it builds on that.
    "all_sites": 'select sum(los_minutes) as total from {{ ref("stays") }}',
    "against_all": f'{PER_SITE} select site, total from {STAYS}, {{{{ ref("all_sites") }}}}',
    # It fails on a worker, as features do whose attribute only another site has.
    "needs_both": f"{PER_SITE} select site from {STAYS}"
    " where if((select count(*) from meta.sites) = 2, true, error('alone'))",
    "noted": f"{PER_SITE} select stays.site, stay_id, notes.site as limb from {STAYS} as stays,"
    ' {{ source("own", "notes") }} as notes where notes.kept',
}
SOURCE = "sources: [{name: own, schema: main, tables: [{name: notes}]}]"


def make_workspace(home, raw):
    create_project(home)
    write_sites(
        home,
        {
            ODD_NAME: {"format": "eicu", "path": str(raw / "a"), "disjoint_from": "2024"},
            "2024": {"format": "eicu", "path": str(raw / "b"), "concepts": OWN_CONCEPT},
        },
    )
    for name, sql in MODELS.items():
        (home / "models" / f"{name}.sql").write_text(sql)
    (home / "models" / "own.yml").write_text(SOURCE)
    with duckdb.connect(home / "warehouse.duckdb") as db:
        db.execute("create table notes as select '2024' as site, true as kept")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("it's é")
    for seed, folder in enumerate("ab"):
        write_site(simulate(20, seed), "eicu", home / folder)
    make_workspace(home, home)
    return home


def contents(home):
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as db:
        tables = db.sql("select table_schema || '.' || table_name from information_schema.tables")
        sums = "select count(*), sum(hash(each)) from {} as each"
        found = {name: db.sql(sums.format(name)).fetchall() for (name,) in tables.fetchall()}
        columns = "select schema_name, table_name, column_name, data_type, comment"
        return found, set(db.sql(f"{columns} from duckdb_columns()").fetchall())


def on_cluster(home, cluster):
    from models_py.cluster.build import build_on_cluster

    said = []
    build_on_cluster(Workspace(home), cluster, SELECT, said.append)
    return said


def rebuilt_here(output):
    lines = [line for line in output.splitlines() if "created sql per_site model" in line]
    assert len(lines) > len(MODELS)
    return {line.split(" model ")[1].split()[0] for line in lines if "unchanged" not in line}


def test_the_workers_build_every_site(home, cluster, capfd):
    result = wardhouse(
        "build", "--scheduler", cluster.address, "--select", " ".join(SELECT), home=home
    )
    output = capfd.readouterr().out
    assert result.exit_code == 0, result.output + output
    assert rebuilt_here(output) == REBUILT_HERE
    assert rows(Store(home), "from meta.stale") == []


def test_a_broken_file_loses_nothing(home, cluster):
    before = contents(home)
    file = next((home / "b").glob("lab.*"))
    file.write_bytes(file.read_bytes()[:-500])
    with pytest.raises(WardhouseError, match=r"Site '2024'.*truncated"):
        on_cluster(home, cluster)
    assert contents(home) == before
    assert not Workspace(home).shards.exists()


def test_one_changed_site_and_a_killed_worker(
    home, cluster, processes, wait_until, capfd, tmp_path
):
    import psutil

    shutil.rmtree(home / "b")
    write_site(simulate(25, seed=9), "eicu", home / "b")
    before, workers = landed(home), processes.workers()
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(on_cluster, home, cluster)
        wait_until(lambda: building.done() or list(Workspace(home).shards.glob("*/logs")))
        started = ((each, psutil.Process(each.pid).children()) for each in workers)
        ((worker, dbt),) = ((w, c) for w, found in started for c in found if "build" in c.cmdline())
        worker.kill()
        said = building.result()
    assert not dbt.is_running() or dbt.status() == psutil.STATUS_ZOMBIE
    assert said[::2] == ["Sites for the workers: 2024", "Sites with new rows: 2024"]
    assert "left to this machine" in said[1] and "alone" in said[1]
    assert rebuilt_here(capfd.readouterr().out) == REBUILT_HERE
    after = landed(home)
    kept = before.keys() & after.keys()
    assert kept and all(before[name] == after[name] for name in kept)
    assert not Workspace(home).shards.exists()

    make_workspace(tmp_path, home)
    (leftover := Workspace(tmp_path).shards / "of a killed build").mkdir(parents=True)
    build(tmp_path, "--select", *SELECT)
    assert contents(home) == contents(tmp_path)
    assert after.keys() == landed(tmp_path).keys()
    assert not leftover.exists()
