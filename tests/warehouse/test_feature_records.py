"""meta.features says what each column of a task is, whatever the user wrote around the macro."""

import shutil

import duckdb
import pytest

from models_py.base.macros import load_macros
from models_py.base.workspace import Workspace
from models_py.synth.sites import fill_workspace
from models_py.warehouse.features import Feature, read_features
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import create_project
from tests.support import build, dbt, rows

COHORT = '{{ wardhouse.cohort(predict_at="600", label="died_in_unit", keep={"KEPT": "age"}) }}'
VIEW = """{{ wardhouse.feature_view(
    COHORT, concepts=["heart_rate", "norepinephrine"], window_hours=6, lag_hours=[0, 2],
    aggregates=["min", "max", "slope"], scores="qsofa", bounds={"heart_rate": [20, 250.5]},
) }}"""
TASKS = {
    "plain": VIEW,
    "edited": f"""
        select
            * exclude (sex)
                replace (heart_rate_slope_6h / 60 as heart_rate_slope_6h)
                rename (heart_rate_min_6h as slowest),
            heart_rate_max_6h / age as my_ratio_max_24h -- not the same as age, of course
        from ({VIEW})""",
    "by_sql": "select *, 1.0 as heart_rate_max_24h from COHORT",
    "second_hand": 'select * from {{ ref("features_plain") }}',
    "named": """
        {{ config(meta={"labels": {"twice": "Doctor's guess"}, "units": {"twice": "µmol/L"}}) }}
        select *, 2.0 as twice from COHORT""",
}
COLUMNS_WITHOUT_ONE_ROW = """
    with columns as (
        select table_name as task, column_name as feature from duckdb_columns()
        where schema_name = 'features'
        except select table_name, column_name from duckdb_columns() where schema_name = 'cohorts'
    ),
    recorded as (select task, feature from meta.features)
    (from columns except all from recorded) union all (from recorded except all from columns)"""


def write_task(home, task, features, kept="age_at_admission"):
    alias = f'{{{{ config(alias="{task}") }}}}\n'
    (home / f"models/cohorts/cohort_{task}.sql").write_text(alias + COHORT.replace("KEPT", kept))
    cohort = f'ref("cohort_{task}")'
    features = features.replace("from COHORT", f"from {{{{ {cohort} }}}}").replace("COHORT", cohort)
    (home / f"models/features/features_{task}.sql").write_text(alias + features)


@pytest.fixture(scope="module")
def own(shared_home):
    def prepare(home):
        create_project(home)
        fill_workspace(Workspace.locate(home), stays=20, formats=["mimic_iv"])
        for task, features in TASKS.items():
            write_task(home, task, features)

    selection = ["--select", "+package:my_study", "--indirect-selection", "empty"]
    return Store(shared_home("records", prepare, *selection))


@pytest.fixture
def copied(own, tmp_path):
    return Store(shutil.copytree(own.workspace.home, tmp_path / "copy"))


def execute(store, statement):
    with duckdb.connect(store.workspace.warehouse) as connection:
        connection.execute(statement)


def test_every_feature_column_has_one_row(own, synthetic):
    assert sorted(own.tasks()) == sorted(TASKS)
    assert rows(own, COLUMNS_WITHOUT_ONE_ROW) == rows(synthetic, COLUMNS_WITHOUT_ONE_ROW) == []
    assert rows(synthetic, "from meta.features where kind = 'own'") == []


def test_a_record_has_the_views_arguments(own):
    records = read_features(own, "plain")
    assert records["heart_rate_max_6h_lag2"] == Feature(
        name="heart_rate_max_6h_lag2",
        kind="measurement",
        concept="heart_rate",
        label="Heart rate, highest in 6 h ending 2 h earlier",
        unit="/min",
        scale="level",
        aggregate="max",
        window_hours=6,
        lag_hours=2,
        bounds=(20, 250.5),
    )
    expected = {
        "heart_rate_slope_6h": ("measurement", "Heart rate, trend in 6 h", "/min per h"),
        "norepinephrine_hours_6h": (
            "treatment",
            "Norepinephrine infusion, hours running in 6 h",
            "h",
        ),
        "age": ("static", "Age", "years"),
        "qsofa": ("score", "qSOFA", None),
    }
    for name, described in expected.items():
        assert (records[name].kind, records[name].label, records[name].unit) == described
    assert records["norepinephrine_max_6h"].bounds is None


def test_what_the_user_adds_renames_or_redefines_is_only_a_name(own):
    plain, edited = read_features(own, "plain"), read_features(own, "edited")
    changed = ["my_ratio_max_24h", "slowest", "heart_rate_slope_6h"]
    kept = {name: plain[name] for name in plain.keys() - {"sex", "heart_rate_min_6h"}}
    assert edited == kept | {name: Feature.named(name) for name in changed}
    assert list(read_features(own, "by_sql").values()) == [Feature.named("heart_rate_max_24h")]
    comment = "select comment from duckdb_columns() where column_name = 'heart_rate_max_24h'"
    assert rows(own, comment) == [(None,)]


def test_a_model_names_its_own_columns(own, copied):
    assert read_features(own, "named")["twice"].title == "Doctor's guess (µmol/L)"
    write_task(copied.workspace.home, "named", TASKS["named"].replace("as twice", "as thrice"))
    result = dbt(copied.workspace.home, "run", "--select", "features_named")
    assert result.returncode != 0
    assert "labels of features_named name twice, which is none of its features" in result.stdout


def test_records_pass_through_another_model(own):
    assert read_features(own, "second_hand") == read_features(own, "plain")


def test_rows_follow_a_partial_build_a_dropped_model_and_a_table_by_hand(copied):
    home = copied.workspace.home
    write_task(home, "edited", "{{ wardhouse.feature_view(COHORT, [], statics='sex') }}")
    (home / "models/features/features_by_sql.sql").unlink()
    execute(copied, "create table features.by_hand as select 1 as map_max_6h")
    build(home, "--select", "features_edited")
    assert rows(copied, COLUMNS_WITHOUT_ONE_ROW) == []
    listed = "select task, feature from meta.features where task not in ('plain', 'second_hand')"
    left = [("by_hand", "map_max_6h"), ("edited", "sex"), ("named", "twice")]
    assert set(rows(copied, listed)) == {*left, ("by_sql", "heart_rate_max_24h")}
    assert dbt(home, "run-operation", "drop_tables_without_model").returncode == 0
    assert sorted(rows(copied, listed)) == left


def test_a_kept_column_with_a_features_name_is_refused(copied):
    write_task(copied.workspace.home, "clash", VIEW, kept="Age")
    result = dbt(copied.workspace.home, "run", "--select", "cohort_clash+")
    assert result.returncode != 0
    assert "cohorts.clash has a column named age, and feature_view() makes" in result.stdout


def test_a_warehouse_without_the_table_gives_the_same_records(own, copied):
    execute(copied, "drop table meta.features")
    assert read_features(copied, "plain") == read_features(own, "plain")
    assert read_features(copied, "edited")["my_ratio_max_24h"].kind == "own"


def test_attributes_are_known_with_or_without_their_rows(synthetic, tmp_path):
    shutil.copy(synthetic.workspace.warehouse, tmp_path)
    execute(Store(tmp_path), "delete from meta.features")
    records = read_features(synthetic, "ed_admission")
    assert read_features(Store(tmp_path), "ed_admission") == records
    stated = rows(synthetic, "select distinct unnest(map_keys(attributes)) from core.stays")
    attributes = {(record.attribute,) for record in records.values() if record.kind == "attribute"}
    assert attributes == set(stated) != set()


def test_no_two_concepts_have_one_readable_name(own):
    with own.reading([]) as connection:
        macros = load_macros(connection)
        concepts = macros.concepts_in() + own.sql_arrow("from seeds.derived_concepts").to_pylist()
        labels = [macros.concept_label(concept) for concept in concepts]
    assert len(set(labels)) == len(labels) > 200
