"""A run's definition/, from a project of the user's own that is built, edited and built again."""

import json
import shutil
import tarfile
from pathlib import Path
from urllib.parse import unquote

import duckdb
import pandas as pd
import pytest

from models_py import api
from models_py.base.files import files_in
from models_py.evaluation.extra_files import OWN_FILE
from models_py.warehouse.as_built import kept_path
from models_py.warehouse.redaction import redacted
from models_py.warehouse.user_project import create_project
from tests.support import build

pytestmark = pytest.mark.usefixtures("without_curves")

PROJECT = Path(__file__).parents[1] / "released" / "1c62c42.tar.xz"
SELECTION = ["--select", "+features_death_6h", "--indirect-selection", "empty"]
COHORT_FILE = "models/cohorts/cohort_death_6h.sql"
STAY, SALT, REVIEWER = "4000017", "pinch-of-salt", "Dr Example"
COHORT = """{{ config(alias="death_6h") }}
{{ wardhouse.cohort(
    title="Death in the ICU",
    predict_at="6 * 60",
    label="died_in_unit",
    joins={"reviewed": "(select 'north' as site, * from " ~ ref("reviewed") ~ ")"},
    steps=[
        ("old enough", "age >= " ~ var("youngest", 18)),
        ("no duplicate", "source_stay_id != 'STAY'"),
        ("hashed", "md5(patient_id || '" ~ var("id_salt") ~ "') is not null"),
    ],
) }}
""".replace("STAY", STAY)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def built(shared_home):
    def prepare(home):
        with tarfile.open(PROJECT) as packed:
            packed.extractall(home, filter="data")
        (home / "warehouse.duckdb").unlink()
        create_project(home)
        for table in home.glob("*th/*.csv"):  # ids that are long enough to be told from numbers
            rows = pd.read_csv(table, dtype=str)
            rows["stay"] = 4_000_000 + rows["stay"].str.extract(r"(\d+)")[0].astype(int) % 1000
            rows.to_csv(table, index=False)
        (home / COHORT_FILE).write_text(COHORT)
        (home / "seeds").mkdir()
        (home / "seeds/reviewed.csv").write_text(f"stay_id,reviewer\n{STAY},{REVIEWER}\n")
        replace_in(home / "ours.yml", "stays:", "# 3 rows, the highest 187.5\nstays:")
        replace_in(home / "dbt_project.yml", "models:", f"vars: {{id_salt: {SALT}}}\nmodels:")

    return shared_home("repeated", prepare, *SELECTION)


@pytest.fixture(scope="module")
def run(built, tmp_path_factory):
    result = api.evaluate("death_6h", ["logistic"], ["external"], answer=False, home=built, jobs=1)
    return result.save(tmp_path_factory.mktemp("run")).parent


def test_it_holds_the_sql_the_mappings_and_the_versions(built, run):
    kept = run / "definition"
    for package, path in (
        ("my_study", "models/features/features_death_6h.sql"),
        ("wardhouse", "macros/tasks/cohort.sql"),
        ("wardhouse", "dbt_project/models/sources/local/local_cells.sql"),
        ("wardhouse", "seeds/concepts.csv"),
    ):
        root = built if package == "my_study" else built / "dbt_packages" / package
        assert (kept / "project" / package / path).read_text() == (root / path).read_text()
    assert not [name for name in files_in(kept) if "hirid_c" in name or "eicu_c" in name]
    assert "heart_rate_last_6h" in (kept / "compiled/features.death_6h.sql").read_text()
    assert "concept: creatinine" in (kept / "mappings/north.yml").read_text()
    assert json.loads((kept / "versions.json").read_text())["duckdb"] == duckdb.__version__


def test_it_holds_no_secret_id_or_path(built, run):
    shared = [f"definition/{name}" for name in files_in(run / "definition")]
    text = "".join((run / name).read_text() for name in [*shared, "run.json", "report.html"])
    for private in (f"'{STAY}'", f"{STAY},", SALT, REVIEWER, "highest 187.5", str(built)):
        assert private not in text
    kept = (run / "definition/project/my_study" / COHORT_FILE).read_text()
    assert kept == COHORT.replace(STAY, "withheld")


def test_each_edit_is_named_with_its_site(built, run, tmp_path):
    home = shutil.copytree(built, tmp_path / "copy")
    replace_in(home / COHORT_FILE, "6 * 60", "5 * 60")
    replace_in(home / "dbt_project.yml", "vars: {", "vars: {youngest: 40, ")
    replace_in(home / "seeds/reviewed.csv", REVIEWER, "Another")
    shutil.copy(home / "ours.yml", home / "theirs.yml")
    replace_in(home / "theirs.yml", "unit: mg/dL}", "unit: mg/dL, multiply: 1.1}")
    replace_in(home / "sites.yml", "south, mapping: ours", "south, mapping: theirs")
    chart = home / "north/chart.csv"
    chart.write_text("".join(chart.read_text().splitlines(keepends=True)[:-5]))
    build(home, *SELECTION)

    verdict = api.rerun(run, home=home, jobs=1)
    assert not verdict.is_same
    causes = {str(change): change.diff for change in verdict.changes if change.kind != "Task"}
    sql, mapping = f"SQL: my_study/{COHORT_FILE} has changed.", "the mapping of south has changed."
    assert set(causes) == {
        "Data: at north, the raw files of chart have another size or time.",
        f"Mapping: {mapping}",
        sql,
        "File: my_study/reviewed.csv has changed.",
        "Variable: youngest was not set, and is 40.",
    }
    assert '-    predict_at="6 * 60",\n+    predict_at="5 * 60",' in causes[sql]
    assert "+        multiply: '1.1'" in causes[f"Mapping: {mapping}"]


@pytest.mark.parametrize("name", ["..", "a/b\\c", '=<b>"100%"', "Zürich 北京"])
def test_any_name_is_one_file_that_a_later_run_may_replace(name):
    path = kept_path("definition", name)
    assert OWN_FILE.fullmatch(path)
    assert list(map(unquote, path.split("/"))) == ["definition", name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("attach 'postgres://me:hunter2@db/x'", "attach 'postgres://me:withheld@db/x'"),
        ("attach 'host=db password=hunter2 user=me'", "attach 'host=db password=withheld user=me'"),
        ("create secret (type s3, secret 'hunter2')", "create secret (type s3, secret 'withheld')"),
        ("{% set salt = 'hunter2' %}", "{% set salt = 'withheld' %}"),
        ("env_var('API_KEY', 'hunter2')", "env_var('API_KEY', 'withheld')"),
        ("env_var('API_KEY') ~ 'x'", None),
        ("not in (30001, 30002) -- see ITS-77", "not in (withheld, 30002) -- see withheld"),
        ("label like '%salt%' or age > 18", None),
    ],
)
def test_redaction(text, expected):
    with duckdb.connect() as connection:
        connection.execute("""
            create schema core;
            create table core.stays as
            select 30001 as stay_id, 'ITS-77' as source_stay_id, '18' as patient_id""")
        assert redacted(text, connection) == (expected or text)
