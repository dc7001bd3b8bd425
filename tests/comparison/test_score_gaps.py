"""Clinical scores as models, where sites lack their inputs."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from models_py.learning.models import MODELS

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def result(warehouse, site_rows, computed):
    """Site a lacks the history, b the GCS, and c the GCS at one of its hospitals."""
    some = pd.col("lactate").where(pd.col("stay_id") % 10 > 0)
    home = warehouse(
        site_rows("a"), site_rows("b").assign(lactate=np.nan), site_rows("c").assign(lactate=some)
    )
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("""
            create schema quality;
            create table quality.score_gaps as
            select unnest(['b', 'c']) site, 'apache_ii' score, 'gcs' part;
            create table quality.score_inputs as
            select unnest(['a', 'b', 'c']) site, 'apache_ii' score, 'chronic_health' part,
                unnest([0, 0, 150]) stays_with_input;
        """)
    return computed(home, models=["logistic", "apache_ii"], strategies=["local", "pooled"])


def test_a_score_is_left_out_or_qualified_where_inputs_are_missing(result):
    scored = result.metrics.groupby("model")["test_site"].agg(set).to_dict()
    assert scored == {"logistic": {"a", "b", "c"}, "apache_ii": {"a", "c"}}
    assert not result.failures
    (note,) = result.left_out
    assert note.startswith("apache_ii is left out at b") and "not reported" in note
    cautions = " ".join(result.cautions)
    assert "apache_ii is unknown at some hospitals of c." in cautions
    assert "apache_ii has no chronic health points at a, where" in cautions


def test_rows_without_a_score_do_not_move_its_curve(site_rows):
    known, unknown = site_rows("a"), site_rows("b").assign(lactate=np.nan, label=1)
    alone, pooled = (
        MODELS["news"].build(0).fit(rows[["lactate"]], rows["label"]).risk(known[["lactate"]])
        for rows in (known, pd.concat([known, unknown]))
    )
    assert pooled == pytest.approx(alone)
