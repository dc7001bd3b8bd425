"""Sequences against a naive reading of what was known at each step."""

import gc
import pickle

import numpy as np
import pandas as pd
import pytest

from models_py.base.errors import WardhouseError
from models_py.comparison.loading import load_task
from models_py.comparison.provenance import data_fingerprint
from models_py.evaluation.settings import Settings
from models_py.learning.sequences import extraction
from models_py.learning.sequences.channels import Channels, channels_of
from models_py.learning.sequences.file import STEP
from models_py.warehouse.features import Feature, FeatureRecords

SETTINGS = Settings("task", ["gru"])


def moments(*minutes, site="a"):
    return pd.DataFrame({"site": site, "stay_id": 1, "prediction_minute": minutes})


def values(*rows, concept="lactate"):
    columns = ["minute", "known_minute", "revised_minute", "value"]
    return pd.DataFrame(rows, columns=columns).assign(site="a", stay_id=1, concept=concept)


def histories(store):
    task = load_task(store, SETTINGS)
    names = task.sequences.channels.names
    found = task.sequences.histories(task.rows[STEP].to_numpy())
    return [pd.DataFrame(each["value"], columns=names) for each in found]


@pytest.mark.parametrize(("seed", "grain", "lag"), [(0, 60, 0), (1, 15, 0), (2, 1, 0), (3, 30, 2)])
def test_each_step_holds_the_last_value_known_before_it(store_of, monkeypatch, seed, grain, lag):
    monkeypatch.setattr(extraction, "STEPS_AT_ONCE", 60)
    generator = np.random.default_rng(seed)

    def keys(rows):
        return {"site": generator.choice(["a", "b"], rows), "stay_id": generator.choice(3, rows)}

    minute = generator.integers(-20, 60, 150) * 15
    known = minute + generator.choice([0, 0, 15, 200], 150)
    revised = np.where(generator.random(150) < 0.4, known + generator.choice(20, 150) * 15, np.nan)
    measured = pd.DataFrame(
        {
            **keys(150),
            "concept": generator.choice(["lactate", "heart_rate"], 150),
            "minute": minute,
            "known_minute": known,
            "revised_minute": revised,
            "value": generator.integers(1, 90, 150),
        }
    ).sort_values(["minute", "known_minute", "value"])
    minutes = generator.integers(-100, 900, 20) // grain * grain
    cohort = pd.DataFrame({**keys(20), "prediction_minute": minutes}).drop_duplicates()
    task = load_task(store_of(cohort, measured, lag_hours=lag), SETTINGS)

    records = list(measured.itertuples())
    found = task.sequences.histories(task.rows[STEP].to_numpy())
    for row, history in zip(task.rows.itertuples(), found, strict=True):
        times = list(range(row.prediction_minute, 0, -60))[::-1] or [row.prediction_minute]
        for t, step in zip(times, history, strict=True):
            for channel, concept in enumerate(task.sequences.channels.names):
                seen = [
                    (each.value, (t - each.minute) / 60)
                    for each in records
                    if (each.site, each.stay_id, each.concept) == (row.site, row.stay_id, concept)
                    and each.known_minute < t
                    and each.minute < t - 60 * lag
                    and not each.revised_minute < t
                ]
                assert (step["value"][channel], step["age"][channel]) == pytest.approx(
                    seen[-1] if seen else (np.nan, np.nan), rel=1e-3, nan_ok=True
                )


def test_a_late_result_appears_when_it_is_known_and_a_revision_replaces_it(store_of):
    (history,) = histories(store_of(moments(360), values((70, 190, 310, 9), (70, 310, None, 4))))
    np.testing.assert_equal(history["lactate"].to_numpy(), [np.nan] * 3 + [9, 9, 4])


def test_late_amounts_and_treatments_show_and_unreported_ones_are_unknown(store_of):
    cohort = pd.concat([moments(240), moments(240, site="b")], ignore_index=True)
    urine = values((10, 10, None, 50), (20, 130, None, 30), concept="urine")
    given = pd.DataFrame(
        {"start_minute": [60, 200], "end_minute": [90, 500], "known_minute": [150, 200]}
    ).assign(site="a", stay_id=1, concept="norepinephrine", value=0.5)
    a, b = histories(store_of(cohort, urine, given, concepts=["urine", "norepinephrine"]))
    assert list(a["urine_sum_24h"]) == [50, 50, 80, 80]
    assert list(a["norepinephrine_max_1h"]) == [0, 0, 0, 0.5]
    assert list(a["norepinephrine_hours_24h"]) == pytest.approx([0, 0, 0.5, 70 / 60])
    assert b.isna().all(axis=None)


def test_the_table_is_read_only_for_models_that_need_it(store_of):
    store = store_of(moments(60), values((5, 5, None, 1)))
    alone = load_task(store, SETTINGS)
    assert list(alone.features) == ["age"]
    assert alone.is_recorded.loc["a"].to_dict() == {
        "age": True,
        "lactate": True,
        "heart_rate": False,
    }
    assert "lactate_last_24h" in load_task(store, Settings("task", ["gru", "logistic"])).features
    other = load_task(store_of(moments(60), values((5, 5, None, 2))), SETTINGS)
    assert data_fingerprint(alone) != data_fingerprint(other)


def test_the_file_goes_with_its_task_and_a_killed_runs_with_the_next(store_of):
    store = store_of(moments(60), values((5, 5, None, 1)))
    folder = store.workspace.cache / "sequences"
    (folder / "killed").mkdir(parents=True)
    (folder / "killed" / "steps").touch()
    first, second = load_task(store, SETTINGS), load_task(store, SETTINGS)
    pickle.loads(pickle.dumps(first.sequences))  # as a worker does
    gc.collect()
    assert set(folder.glob("*/steps")) == {first.sequences.path, second.sequences.path}
    del first, second
    gc.collect()
    assert not list(folder.iterdir())


def test_a_channel_that_no_view_gives_is_named(store_of):
    store = store_of(moments(60), values((5, 5, None, 1)))
    with pytest.raises(WardhouseError, match="does not give urine_mode_1h"):
        extraction.extract(store, moments(60), Channels([], {"urine_mode_1h": "urine"}, 24, 0, []))


def test_a_task_without_concepts_is_refused(store_of):
    with pytest.raises(WardhouseError, match="has none from feature_view"):
        channels_of(
            store_of(moments(60), values((5, 5, None, 1))),
            "task",
            FeatureRecords.of(map(Feature.named, ["own_mean_2h", "lactate_max_2h"])),
        )
