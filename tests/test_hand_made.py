"""The warehouses of hand_made.py are like a built one, or tests on them would show little."""

import inspect

import pandas as pd
import pytest

from models_py import Store
from tests.hand_made import lactate_as_scores
from tests.support import rows

INVENTED_FEATURES = {"lactate", "never_recorded", "noise_0", "noise_1"}
KEY = ["site", "stay_id", "prediction_minute"]


def columns_of(store):
    """(table, column, type). The tables of all tasks count as one, as each has a few columns."""
    query = """
        select
            schema_name || '.'
            || if(table_name in (select task from cohorts.attrition), '*', table_name),
            column_name,
            data_type
        from duckdb_columns()
        where not internal
    """
    return set(rows(store, query))


def test_each_column_is_in_a_built_warehouse_with_that_type(synthetic, warehouse, site_rows):
    frame = site_rows("a").assign(sampling_weight=1.0, label_definition="sepsis3")
    columns = columns_of(Store(warehouse(frame)))
    shipped = {column for column in columns if column[1] not in INVENTED_FEATURES}
    assert len(shipped) > 30
    assert shipped - columns_of(synthetic) == set()


def test_the_stand_in_for_features_at_takes_only_what_the_real_one_takes():
    real, stand_in = map(inspect.getfullargspec, (Store.features_at, lactate_as_scores))
    assert stand_in.args[1:] == real.args[1 : len(stand_in.args)]
    assert real.varkw or set(stand_in.kwonlyargs) <= {*real.args, *real.kwonlyargs}


def test_the_stand_in_for_features_at_answers_in_the_real_shape(synthetic, site_rows, request):
    def asked(store, table):
        frame = store.pandas(table)[KEY].sample(20, random_state=0)  # not in the table's order
        return frame, store.features_at(frame, concepts=[], scores=["news"])

    real_frame, real = asked(synthetic, "cohorts.mortality_24h")
    # Only now, since this fixture replaces the method.
    home = request.getfixturevalue("warehouse")(site_rows("a"))
    frame, stand_in = asked(Store(home), "cohorts.mortality")

    pd.testing.assert_frame_equal(real[KEY], real_frame)
    pd.testing.assert_frame_equal(stand_in[KEY], frame)
    assert set(stand_in) <= set(real)
    assert (real["news"].dropna() % 1 == 0).all()
    lactate = Store(home).pandas("features.mortality").loc[frame.index, "lactate"]
    assert stand_in["news"].tolist() == pytest.approx((3 * lactate).round().tolist())
