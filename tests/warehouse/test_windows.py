"""Windows against a naive reference, on random values with late, tied and revised results."""

import gc

import duckdb
import numpy as np
import pandas as pd
import pytest

from models_py.base.errors import WardhouseError
from models_py.warehouse.store import Store

AGGREGATES = {
    "last": lambda seen, t: seen.value.iloc[-1],
    "first": lambda seen, t: seen.value.iloc[0],
    "mean": lambda seen, t: seen.value.mean(),
    "min": lambda seen, t: seen.value.min(),
    "max": lambda seen, t: seen.value.max(),
    "spread": lambda seen, t: np.ptp(seen.value),
    "slope": lambda seen, t: (
        np.polyfit(seen.minute / 60, seen.value, 1)[0] if np.ptp(seen.minute) else np.nan
    ),
    "count": lambda seen, t: ((t - 1 - seen.minute) // 60).nunique(),
    "since": lambda seen, t: (t - seen.minute.max()) / 60,
}


def random_values(generator, rows=300):
    minute = generator.integers(-40, 400, rows) * 15
    known = minute + generator.choice([0, 0, 15, 200], rows)
    revised = pd.array(known + generator.integers(1, 30, rows) * 15, dtype="Int32")
    revised[generator.random(rows) < 0.8] = None
    return pd.DataFrame(
        {
            "site": "a",
            "stay_id": generator.integers(1, 4, rows),
            "concept": "base_excess",
            "minute": minute,
            "known_minute": known,
            "revised_minute": revised,
            "value": generator.integers(-90, 90, rows) / 10,
        }
    )


OPTIONS = "derived.definition_options"
DERIVED = ("derived.measurements", OPTIONS)


def store_with(values, synthetic, home):
    """A warehouse with the real tables' shapes and only these values."""
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute(f"attach '{synthetic.workspace.warehouse}' as built (read_only)")
        for name in synthetic.relations():
            schema = name.partition(".")[0]
            if schema in ("core", "seeds", "quality") or name in DERIVED:
                rows = "" if schema == "seeds" or name in ("core.concepts", OPTIONS) else "limit 0"
                connection.execute(f"create schema if not exists {schema}")
                connection.execute(f"create table {name} as from built.{name} {rows}")
        connection.register("given", values)
        connection.execute("insert into core.measurements by name from given")
        connection.execute(
            "insert into core.stays by name select distinct site, stay_id from given"
        )
    return Store(home)


@pytest.mark.parametrize(
    ("seed", "step", "shift", "lag", "windows", "without"),
    [
        (0, 60, 0, 0, [1, 7, 72], ""),
        (1, 15, 0, 0, [1, 7, 72], ""),
        (2, 1, 0, 0, [1, 7, 72], ""),
        (3, 60, 0, 2, [1, 7, 72], ""),
        (4, 15, 0, 1, [1, 7, 72], ""),
        (5, 60, 45, 0, [1, 7, 72], ""),
        (6, 1440, 15, 0, [12, 72], ""),
        (7, 1440, 15, 0, [12, 72], "count"),
        (8, 1440, 7, 4, [12, 72], "count"),
    ],
)
def test_windows_equal_a_naive_reference(
    synthetic, tmp_path, seed, step, shift, lag, windows, without
):
    generator = np.random.default_rng(seed)
    values = random_values(generator)
    minutes = generator.integers(-300, 6500, 40) // step * step + shift
    asked = pd.DataFrame({"site": "a", "stay_id": generator.integers(1, 4, 40), "minute": minutes})
    aggregates = {name: each for name, each in AGGREGATES.items() if name != without}
    found = store_with(values, synthetic, tmp_path).features_at(
        asked, "base_excess", windows, list(aggregates), lag_hours=lag
    )
    ordered = values.sort_values(["minute", "known_minute", "value"])
    for row in found.itertuples():
        valid = (ordered.known_minute < row.minute) & (ordered.revised_minute >= row.minute).fillna(
            True
        )
        end = row.minute - 60 * lag
        for hours in windows:
            inside = ordered.minute.between(end - 60 * hours, end - 1)
            seen = ordered[(ordered.stay_id == row.stay_id) & valid & inside]
            for name, aggregate in aggregates.items():
                if hours == 72 or name not in ("last", "since"):
                    empty = 0 if name == "count" else np.nan
                    expected = aggregate(seen, row.minute) if len(seen) else empty
                    column = f"base_excess_{name}_{hours}h" + (f"_lag{lag}" if lag else "")
                    assert getattr(row, column) == pytest.approx(expected, abs=1e-4, nan_ok=True), (
                        column
                    )


def random_treatments(generator, rows=90):
    start = generator.integers(-20, 300, rows) * 15
    return pd.DataFrame(
        {
            "site": "a",
            "stay_id": generator.integers(1, 4, rows),
            "concept": generator.choice(["norepinephrine", "furosemide"], rows),
            "start_minute": start,
            "end_minute": start + generator.choice([0, 15, 100, 900], rows),
            "known_minute": start + generator.choice([0, 0, 200], rows),
            "value": np.where(generator.random(rows) < 0.1, np.nan, generator.integers(1, 9, rows)),
            "is_order": False,
        }
    )


@pytest.mark.parametrize(("seed", "hours", "lag"), [(0, 1, 0), (1, 7, 0), (2, 72, 0), (3, 7, 2)])
def test_treatments_equal_a_count_by_the_minute(synthetic, tmp_path, seed, hours, lag):
    generator = np.random.default_rng(seed)
    store = store_with(random_values(generator), synthetic, tmp_path)
    treatments = random_treatments(generator)
    with duckdb.connect(store.workspace.warehouse) as connection:
        connection.execute("insert into core.treatments by name from treatments")
    minutes = generator.integers(-10, 400, 60) * 15 + generator.integers(2, size=60)
    asked = pd.DataFrame({"site": "a", "stay_id": generator.integers(1, 4, 60), "minute": minutes})
    found = store.features_at(asked, ["norepinephrine", "furosemide"], hours, lag_hours=lag)
    treatments["stop"] = np.maximum(treatments.end_minute, treatments.start_minute + 1)
    for row, given in zip(asked.itertuples(), found.iloc[:, 3:].to_numpy(), strict=True):
        window = np.arange(-60 * hours, 0)[:, None] + row.minute - 60 * lag
        known = treatments.query("stay_id == @row.stay_id and known_minute < @row.minute")
        expected = []
        for concept in ("norepinephrine", "furosemide"):
            doses = known[known.concept == concept]
            runs = (doses.start_minute.to_numpy() <= window) & (window < doses.stop.to_numpy())
            rates = np.where(runs, doses.value, 0).sum(axis=1)[runs.any(axis=1)]
            shares = runs.sum(axis=0) / (doses.stop - doses.start_minute)
            amounts = (doses.value * shares)[(shares > 0) & (doses.end_minute < row.minute)]
            if not runs.any():  # these stays' hospital reports no treatment
                expected += [np.nan, np.nan]
            elif concept == "norepinephrine":
                expected += [len(rates) / 60, pd.Series(rates).max()]
            else:
                expected += [1, amounts.sum(skipna=False)]
        assert list(given) == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_a_year_in_one_window_equals_running_totals_in_any_order_of_rows(synthetic, tmp_path):
    generator = np.random.default_rng(0)
    minute = np.arange(0, 365 * 1440, 5)
    value = pd.Series(generator.integers(-90, 90, len(minute)) / 10)
    values = pd.DataFrame({"minute": minute, "known_minute": minute, "value": value})
    values = values.assign(site="a", stay_id=1, concept="base_excess").sample(
        frac=1, random_state=0
    )
    asked = pd.DataFrame({"site": "a", "stay_id": 1, "minute": minute[11::12] + 5})
    found = store_with(values, synthetic, tmp_path).features_at(
        asked, "base_excess", 9000, ["last", "mean", "min", "sum"]
    )
    expected = np.column_stack([value, value.expanding().mean(), value.cummin(), value.cumsum()])
    np.testing.assert_allclose(found.iloc[:, 3:], expected[11::12], atol=1e-3)


def test_two_connections_of_one_program_can_both_sweep(synthetic):
    asked = synthetic.sql("from cohorts.mortality_24h order by all limit 3")
    expected = synthetic.features_at(asked, "heart_rate", 24, ["max"])
    batches = synthetic.sql_batches("from core.sites")
    next(batches)  # its connection is the first, and stays open
    with synthetic.reading([]):
        batches.close()
        gc.collect()
        pd.testing.assert_frame_equal(
            synthetic.features_at(asked, "heart_rate", 24, ["max"]), expected
        )


def test_features_at_equals_the_view_also_in_batches(synthetic, monkeypatch):
    monkeypatch.setattr("models_py.warehouse.point_in_time.MOMENTS_PER_BATCH", 1000)
    view = synthetic.pandas("features.mortality_24h").sample(frac=1, random_state=0)
    asked = view[["site", "stay_id", "prediction_minute"]]
    found = synthetic.features_at(asked, "routine", 24, ["last", "mean", "min", "max"])
    pd.testing.assert_frame_equal(found, view[found.columns])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"stay_id": -1}, {}, "has no stay -1"),
        ({"prediction_minute": None}, {}, "Every row needs"),
        ({}, {"concepts": "heartrate"}, "Unknown concept 'heartrate'"),
        ({}, {"aggregates": ["median"]}, "'median' is not an aggregate"),
        ({}, {"windows": 0.5}, "whole numbers"),
        ({}, {"statics": ["los_minutes"]}, "'los_minutes' is not known at the prediction time"),
        ({}, {"scores": ["saps"]}, "'saps' is not a score"),
    ],
)
def test_a_bad_request_is_named(synthetic, change, options, cause):
    asked = synthetic.sql("from cohorts.mortality_24h limit 1").assign(**change)
    with pytest.raises(WardhouseError, match=cause):
        synthetic.features_at(asked, **options)


def test_a_score_after_a_partial_build_asks_for_a_whole_one(synthetic, tmp_path):
    values = synthetic.sql("from core.measurements limit 1")
    store = store_with(values, synthetic, tmp_path)
    with duckdb.connect(store.workspace.warehouse) as connection:
        connection.execute("drop table seeds.scores")
    with pytest.raises(WardhouseError, match=r"no table .scores.*run `dbt build`"):
        store.features_at(values[["site", "stay_id", "minute"]], concepts=[], scores=["news"])
