"""with_earlier(), which urine rates use, against a loop over every pair of rows."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from models_py.base.macros import load_macros

HOURS = 10
WANTED = {
    "volume": ("sum", "value", 119, 0),
    "first_inside": ("min", "minute", 120, 0),
    "last_before": ("max", "minute", HOURS * 60, 121),
}


def random_series(generator, delays, size=400):
    minute = generator.integers(-100, 200, size) * 10
    value = generator.integers(0, 200, size).astype(float)
    value[generator.random(size) < 0.1] = np.nan
    return pd.DataFrame(
        {
            "id": range(size),
            "site": generator.choice(["a", "b"], size),
            "stay_id": generator.integers(1, 3, size),
            "minute": minute,
            "known_minute": minute + generator.choice(delays, size),
            "value": value,
        }
    )


def by_definition(series, row, aggregate, column, most, fewest):
    counted = series[
        (series.site == row.site)
        & (series.stay_id == row.stay_id)
        & (series.known_minute <= row.known_minute)
        & (row.minute - series.minute).between(fewest, most)
        & series.value.notna()
    ]
    return counted[column].agg(aggregate) if len(counted) else np.nan


@pytest.mark.parametrize("delays", [[0], [45], [0, 10, 30], [0, 0, 0, 200, 2000]])
def test_only_what_was_known_is_summarised(delays):
    series = random_series(np.random.default_rng(len(delays)), delays)
    with duckdb.connect() as connection:
        connection.register("series", series)
        query = load_macros(connection).with_earlier("series", WANTED, HOURS)
        summarised = connection.sql(query).order("id").df()
    for name, summary in WANTED.items():
        expected = [by_definition(series, row, *summary) for row in series.itertuples()]
        np.testing.assert_array_equal(summarised[name].astype(float), expected)
