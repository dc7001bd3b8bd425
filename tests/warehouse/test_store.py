import duckdb
import pandas as pd
import pytest

from models_py import Store
from models_py.base.errors import WardhouseError
from tests.support import held_by_another_program

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def store(warehouse, site_rows):
    return Store(warehouse(site_rows("a", 30), site_rows("o'b", 20)))


def test_pandas_and_arrow_hold_the_chosen_sites_and_columns(store, site_rows):
    expected = site_rows("o'b", 20)[["lactate", "stay_id"]]
    choice = {"sites": ["o'b"], "columns": ["lactate", "stay_id"]}
    pd.testing.assert_frame_equal(store.pandas("features.mortality", **choice), expected)
    pd.testing.assert_frame_equal(store.arrow("features.mortality", **choice).to_pandas(), expected)


def test_a_long_table_keeps_its_types_and_float32(store, monkeypatch):
    monkeypatch.setattr("models_py.warehouse.store.BATCH_ROWS", 2048)
    with duckdb.connect(store.workspace.warehouse) as connection:
        connection.execute("""
            create table features.long as
            select 'a' as site, nullif(i, 7)::float as first, nullif(i, 4000) as count,
                i / 3 as third, nullif(i, 3000) > 9 as flag, (i / 7)::float as second,
                case when i > 2500 then 'late' end as text, [i] as list
            from range(5000) as numbers(i)
        """)
        expected = connection.table("features.long").df()
    pd.testing.assert_frame_equal(store.pandas("features.long", sites="a"), expected)
    assert expected["first"].dtype == "float32"
    assert store.arrow("features.long")["first"].type == "float"


def test_an_error_in_a_later_batch_gets_one_line(store):
    with pytest.raises(WardhouseError, match="out of range"):
        list(store.sql_batches("select (i * 2000)::integer from range(2000000) as numbers(i)"))


def test_queries(store):
    query = "select count(*) as n from cohorts.mortality"
    assert store.sql(query)["n"].tolist() == store.sql_arrow(query)["n"].to_pylist() == [50]
    assert store.tasks() == ["mortality"]


def test_a_query_can_export(store, tmp_path):
    store.sql(f"copy cohorts.mortality to '{tmp_path}/rows.csv'")
    assert len(pd.read_csv(tmp_path / "rows.csv")) == 50


def test_extensions_are_never_fetched(store):
    settings = store.sql("from duckdb_settings() where name like 'auto%_known_extensions'")
    assert settings["value"].tolist() == ["false", "false"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda store: store.pandas("core.site"), "Did you mean 'core.sites'"),
        (lambda store: store.sql("from stays"), "no table 'stays'. Did you mean 'core.stays'"),
        (lambda store: store.sql("from quality.ledger"), "no table '.*ledger'.*`dbt build`"),
        (lambda store: store.pandas("core.sites", sites=["z"]), "Unknown site 'z'"),
        (lambda store: store.arrow("core.sites", columns=["fromat"]), "Did you mean 'format'"),
        (lambda store: store.sql("selec 1"), "syntax error"),
        (lambda store: store.sql(" -- nothing"), "empty"),
        (lambda store: store.sql("drop table core.sites"), "read-only"),
    ],
)
def test_mistakes_get_one_line_and_release_the_file(store, call, message):
    with pytest.raises(WardhouseError, match=message) as error:
        call(store)
    assert "\n" not in str(error.value)
    duckdb.connect(store.workspace.warehouse).close()


def test_missing_warehouse_is_not_created(tmp_path):
    with pytest.raises(WardhouseError, match="dbt build"):
        Store(tmp_path).sql("select 1")
    assert not list(tmp_path.iterdir())


def test_another_program_can_write_between_queries_and_is_reported_while_it_does(store):
    store.pandas("core.sites")
    with (
        held_by_another_program(store.workspace.warehouse),
        pytest.raises(WardhouseError, match=r"is in use by .*PID \d+"),
    ):
        store.pandas("core.sites")
    assert len(store.pandas("core.sites")) == 2


def test_stale_relations_are_refused_however_they_are_named(warehouse, site_rows):
    store = Store(warehouse(site_rows("a", 30), stale=["features.mortality"]))
    with pytest.raises(WardhouseError, match="dbt build"):
        store.arrow("features.mortality")
    for query in [
        'from warehouse."Features" . /* a comment */ MORTALITY',
        "from cohorts.mortality join features.mortality using (stay_id)",
        "pivot features.mortality on sex",
        "from query_table('features.mortality')",
        "use features; from mortality",
        """select 1 as "it's" from features.mortality where sex = 'male'""",
    ]:
        with pytest.raises(WardhouseError, match="out of date"):
            store.sql(query)
    assert len(store.pandas("cohorts.mortality")) == 30
    assert len(store.sql("from meta.stale where relation = 'features.mortality'")) == 1
