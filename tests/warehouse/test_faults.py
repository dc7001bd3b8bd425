"""A build that is killed, starved or locked out loses nothing, and the next one completes."""

import shutil
import sys
from functools import partial

import duckdb
import pytest

from models_py.base.errors import WardhouseError
from models_py.base.scratch import Scratch
from models_py.base.workspace import Workspace
from models_py.synth.formats import write_site
from models_py.synth.simulation import simulate
from models_py.warehouse.file import FORMAT_VERSION
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import create_project
from tests.support import held_by_another_program, rows, scalar, wardhouse, write_sites

if sys.platform == "win32":
    pytest.skip("needs POSIX resource limits", allow_module_level=True)

from tests.warehouse import faults

SITES = {name: {"format": "eicu", "path": name} for name in "ab"}
PER_SITE = '{{ config(materialized="per_site") }}'
STAYS = '{{ wardhouse.current_rows(ref("stays")) }}'
MODELS = {
    "per_stay": f"{PER_SITE} select site, stay_id from {STAYS}",
    "deleted": f"{PER_SITE} select site, stay_id from {STAYS}",
    # Its `site` is not always a site.
    "totals": """select coalesce(site, 'all') as site, count(*) as stays
        from {{ ref("stays") }} as stays group by rollup (stays.site)""",
    "large": f"""{PER_SITE} select site, unnest(list(md5(i::varchar))) as noise
        from (select distinct site from {STAYS}), range(300000) as numbers (i) group by site""",
}
BUILD = ("build", "--select", "+per_stay", "totals", "deleted", "sites")


def build(home, *more, **options):
    code, output = faults.dbt(home, *BUILD, *more, **options)
    assert code == 0, output
    return output


def refusal(home, *more, **options):
    code, output = faults.dbt(home, *BUILD, *more, **options)
    assert code != 0
    assert "Traceback" not in output
    return output


def query(home, sql):
    """Past `Store`, which refuses stale tables."""
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as db:
        return db.sql(sql).fetchall()


def contents(home):
    names = query(home, "select schema_name || '.' || table_name from duckdb_tables()")
    sums = (f"select '{name}', sum(hash(each)) from {name} as each" for (name,) in names)
    return dict(query(home, " union all ".join(sums)))


def data(home):
    return {name: rows for name, rows in contents(home).items() if not name.startswith("meta.")}


def stale(home):
    return {name for (name,) in query(home, "select relation from meta.stale")}


def write_raw_files(home, stays):
    for seed, name in enumerate(SITES):
        write_site(simulate(stays, seed), "eicu", home / name)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The tests below continue one another's story."""
    # DuckDB would take such a folder's name for a column of the files in it.
    home = tmp_path_factory.mktemp("faults") / "patientunitstayid=1"
    create_project(home)
    write_sites(home, SITES)
    write_raw_files(home, 20)
    for name, sql in MODELS.items():
        (home / "models" / f"{name}.sql").write_text(sql)
    with duckdb.connect(home / "warehouse.duckdb") as db:
        db.execute("create table notes as select 'b' as site, 'by hand' as note")
    build(home)
    assert scalar(Store(home), "select count(*) from core.stays") == 40
    return home


def test_a_full_disk_or_a_kill_while_landing(home):
    landing = Workspace(home).landing
    write_raw_files(home, 25)
    code, output = faults.land(home, partial(faults.fill_disk_at, 3000))
    assert code == 1
    assert "The disk is full" in output
    assert "Free some space" in output
    assert not list(landing.glob("*.part"))
    code, _ = faults.land(home, partial(faults.die_writing_at, 3000))
    assert code < 0
    assert list(landing.glob("*.part"))


def test_a_kill_at_any_write_leaves_each_table_right_or_refused(home, tmp_path):
    before = contents(home)
    build(home, fault=partial(faults.keep_crash_images, tmp_path))
    after, between_sites = contents(home), []
    assert not list(Workspace(home).landing.glob("*.part"))
    for image in sorted(tmp_path.iterdir()):
        found, refused = contents(image), stale(image)
        assert found.keys() >= before.keys()
        expected = after if found["meta.files"] == after["meta.files"] else before
        for name in before.keys() - refused:
            assert name.startswith("meta.") or found[name] == expected[name], name
        counts = query(image, "select count(*) from core.stays group by site order by site")
        assert counts in ([(20,), (20,)], [(25,), (20,)], [(25,), (25,)])
        if counts == [(25,), (20,)]:
            between_sites.append(image)
    expected = data(home)
    faults.copy_warehouse(between_sites[-1], home)
    build(home)
    assert data(home) == expected
    assert not stale(home)


def test_a_shortage_is_named_with_its_remedy(home):
    before = data(home)
    output = refusal(home, "large", fault=partial(faults.fill_disk_at, 4_000_000))
    assert "The disk is full" in output
    assert "Free some space" in output
    output = refusal(home, "large", WARDHOUSE_MEMORY_LIMIT="20MB")
    assert "ran out of memory" in output
    assert "Raise WARDHOUSE_MEMORY_LIMIT" in output
    assert data(home) == before


def test_the_next_build_completes_beside_a_store_and_clears_what_was_left(home):
    workspace, store = Workspace(home), Store(home)
    live = Scratch(workspace.cache / "features", "values")
    left = ["spill/rows.tmp", "features/killed/lock", "features/killed/values"]
    for path in [live.path, *(workspace.cache / name for name in left)]:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    next(workspace.landing.iterdir()).write_bytes(b"")  # as after a power cut
    held = [store.pandas("core.stays"), store.arrow("core.stays")]
    build(home, "large")
    assert [len(each) for each in held] == [50, 50]
    assert scalar(store, "select count(*) from main.large") == 600_000
    assert not any((workspace.cache / name).exists() for name in left)
    assert live.path.exists()


def test_the_program_that_holds_the_file_is_named(home):
    with held_by_another_program(home / "warehouse.duckdb") as pid:
        assert f"(PID {pid}). Let it finish" in refusal(home)
        for command in (["build"], ["sql", "select 1"], ["audit"], ["study", "complexity"]):
            message = str(wardhouse(*command, home=home).exception)
            assert f"(PID {pid}). Let it finish" in message
            assert "\n" not in message


def test_a_removed_site_leaves_even_the_tables_that_are_not_built(home):
    workspace = Workspace(home)
    (workspace.fits / "interrupted").mkdir(parents=True)
    (home / "models" / "deleted.sql").unlink()
    write_sites(home, {"a": SITES["a"]})
    code, output = faults.dbt(home, "build", "--select", "sites")
    assert code == 0
    assert "main.deleted has no model" in output
    for (name,) in query(home, "select relation from meta.queries"):
        assert query(home, f"from {name} where site = 'b'") == []
    assert query(home, "select site from totals order by site") == [("a",), ("all",)]
    assert query(home, "from notes") == [("b", "by hand")]
    assert not workspace.fits.exists()


def test_a_site_that_comes_back_is_built_again(home):
    write_sites(home, SITES)
    build(home)
    assert scalar(Store(home), "select count(*) from main.per_stay") == 50
    assert stale(home) == {"main.large", "main.deleted"}


def test_another_format_is_rebuilt_only_from_the_raw_files(home):
    expected = data(home)
    with duckdb.connect(home / "warehouse.duckdb") as db:
        db.execute("""
            update meta.format set version = 0;
            update staging.staged_stays set age = 0;
            alter table meta.builds rename fingerprint to digest;
            create table core.withdrawn as select 1;
            insert into meta.queries values ('core.withdrawn', 'wardhouse', '');
        """)
    before = contents(home)
    with pytest.raises(WardhouseError, match=f"format 0, not {FORMAT_VERSION}.*dbt build"):
        Store(home).pandas("core.stays")
    shutil.move(home / "b", home / "elsewhere")
    assert "is not a folder" in refusal(home)
    assert contents(home) == before
    shutil.move(home / "elsewhere", home / "b")
    build(home)
    assert data(home) == expected
    assert stale(home) == {"main.large", "main.deleted"}


def test_a_deleted_models_table_is_dropped_on_request(home):
    store = Store(home)
    with pytest.raises(WardhouseError, match="dbt run-operation drop_tables_without_model"):
        store.pandas("main.deleted")
    before = store.relations()
    code, output = faults.dbt(home, "run-operation", "drop_tables_without_model")
    assert code == 0, output
    assert set(before) - set(store.relations()) == {"main.deleted"}
    assert rows(store, "select relation from meta.stale") == [("main.large",)]
