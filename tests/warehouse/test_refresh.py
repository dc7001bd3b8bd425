"""Builds redo only what changed, equal a cold build, and survive being stopped."""

import shutil
import subprocess

import duckdb
import pytest

from models_py.base.errors import WardhouseError
from models_py.synth.formats import write_site
from models_py.synth.simulation import simulate
from models_py.warehouse.dbt_command import dbt_command, dbt_env
from models_py.warehouse.store import Store
from tests.support import build, dbt, rows, scalar, write_sites

ODD_NAME = """St Mary's "{{ 1 }}" --"""
ODD_TEXT = "'); {% if %} {# /* {0} ? $1 $dbt_comment_literal_block$ \\"
ODD_RULES = {
    "concepts": {
        "mood": {"unit": "points", "min_value": 0, "max_value": 9, "description": ODD_TEXT}
    },
    "codes": {"lab": {ODD_TEXT: {"concept": "mood", "unit": "points", "label": ODD_TEXT}}},
}
SITES = {
    ODD_NAME: {"format": "eicu", "path": "a [1]", **ODD_RULES},
    "2024": {"format": "mimic_iv", "path": "b"},
    "leaving": {"format": "eicu", "path": "c"},
}


def contents(home):
    """As any DuckDB client reads them, out of date or not."""
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as db:
        public = db.execute("""
            select table_schema || '.' || table_name from information_schema.tables
            where table_schema not in ('meta', 'staging')
        """).fetchall()
        sums = (f"select '{name}', sum(hash(each)) from {name} as each" for (name,) in public)
        return dict(db.execute(" union all ".join(sums)).fetchall())


def landed(home):
    return {path.name: path.stat().st_mtime_ns for path in Store(home).workspace.landing.iterdir()}


def rebuilt(output):
    """What dbt printed for each per-site table."""
    lines = [line for line in output.splitlines() if "created sql per_site" in line]
    assert lines
    return {line.rpartition("[")[2].rpartition(" in ")[0] for line in lines}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The tests below continue one another's story."""
    home = tmp_path_factory.mktemp("it's é")
    write_sites(home, SITES)
    for seed, site in enumerate(SITES.values()):
        write_site(simulate(25, seed), site["format"], home / site["path"])
    build(home)
    return home


def test_an_unchanged_site_is_not_read_again(home):
    before = landed(home)
    assert rebuilt(build(home)) == {"unchanged"}
    assert landed(home) == before
    assert (ODD_NAME,) in rows(Store(home), "select distinct site from features.mortality_24h")


def test_codes_labels_and_descriptions_stay_text(home):
    store = Store(home)
    assert scalar(store, "select description from core.concepts where concept = 'mood'") == ODD_TEXT
    query = "select site, code, label from meta.own_codes"
    assert rows(store, query) == [(ODD_NAME, ODD_TEXT, ODD_TEXT)]


def test_the_view_of_values_works_in_a_copy_with_another_name(home, tmp_path):
    query = "select count(*) from core.measurements"
    with duckdb.connect(shutil.copy(home / "warehouse.duckdb", tmp_path / "copy.duckdb")) as copy:
        assert copy.execute(query).fetchall() == rows(Store(home), query)


def test_an_edited_mapping_reaches_the_features_without_parsing_again(home):
    before = landed(home)
    query = """select count(heart_rate_last_24h), avg(glucose_last_24h)
        from features.mortality_24h where site = '2024'"""
    ((heart_rates, glucose),) = rows(Store(home), query)
    in_mg_per_litre = {"concept": "glucose", "unit": "mg/L", "force_unit": True}
    codes = {"chartevents": {220045: "ignore"}, "labevents": {50931: in_mg_per_litre}}
    write_sites(home, SITES | {"2024": SITES["2024"] | {"codes": codes}})
    assert rebuilt(build(home, "--select", "+features_mortality_24h")) == {"unchanged", "2024"}
    assert landed(home) == before
    assert heart_rates > 0
    assert rows(Store(home), query) == [(0, pytest.approx(glucose / 10))]
    with pytest.raises(WardhouseError, match="out of date"):
        Store(home).pandas("features.long_stay")
    write_sites(home, SITES)
    build(home)


def test_a_broken_file_fails_with_one_message_and_loses_nothing(home):
    before = contents(home)
    file = home / "b" / "icu" / "chartevents.csv.gz"
    file.write_bytes(file.read_bytes()[:-500])
    result = dbt(home, "build")
    output = result.stdout + result.stderr
    assert result.returncode != 0
    assert output.count(f"Site '2024': {file}: the gzip file is truncated") == 1
    assert "Traceback" not in output
    assert contents(home) == before
    with pytest.raises(WardhouseError, match="could not read the raw files"):
        Store(home).pandas("features.mortality_24h")


def test_a_killed_build_leaves_stale_views_refused(home):
    write_site(simulate(30, seed=9), "mimic_iv", home / "b")
    write_sites(home, {name: site for name, site in SITES.items() if name != "leaving"})
    workspace = Store(home).workspace
    command, env = dbt_command(workspace, "build"), dbt_env(workspace)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if "START" in line and "core.measurements" in line)
        process.kill()
    with pytest.raises(WardhouseError, match="out of date"):
        Store(home).pandas("features.mortality_24h")


def test_the_next_build_redoes_one_site_and_equals_a_cold_one(home, tmp_path):
    assert rebuilt(build(home)) == {"unchanged", "2024"}
    for name in ("a [1]", "b"):
        shutil.copytree(home / name, tmp_path / name)
    shutil.copy(home / "sites.yml", tmp_path)
    build(tmp_path, "--vars", "{batch_values: 20000, batch_cells: 5000}")
    assert contents(home) == contents(tmp_path)
    assert len(landed(home)) == len(landed(tmp_path))


def test_no_sites_leaves_no_rows(home):
    write_sites(home, {})
    build(home)
    store = Store(home)
    query = """select table_schema || '.' || table_name from information_schema.columns
        where column_name = 'site'"""
    for (relation,) in rows(store, query):
        assert scalar(store, f"select count(site) from {relation}") == 0, relation
    assert landed(home) == {}
