"""From the warehouse to a file of sequences: what was known at each hour before a prediction."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.macros import load_macros
from models_py.base.scratch import Scratch
from models_py.learning.sequences.channels import Channels
from models_py.learning.sequences.file import Sequences, step_type
from models_py.warehouse.point_in_time import limit_to_stays
from models_py.warehouse.store import Store

STEPS_AT_ONCE = 100_000
OLDEST_HOURS = 10_000  # ages are stored in 16 bits


def extract(store: Store, rows: pd.DataFrame, channels: Channels) -> tuple[Sequences, np.ndarray]:
    """The sequences behind `rows` (site, stay_id, prediction_minute), and each row's step."""
    plan, steps = _plan(rows)
    digest = hashlib.sha256(repr(channels).encode())
    is_charted = np.zeros((len(plan), len(channels.names)), dtype=bool)
    try:
        scratch = Scratch(store.workspace.cache / "sequences", "steps")
        with scratch.path.open("wb") as file:
            for part in _parts(plan):
                block = _block(store, part.reset_index(drop=True), channels)
                is_known = ~np.isnan(block["value"])
                is_charted[part.index] = np.logical_or.reduceat(is_known, _starts(part))
                file.write(block.data)
                digest.update(block.data)
    except OSError as error:
        raise WardhouseError(f"Cannot keep the sequences in the cache: {error}") from None
    sequences = Sequences(
        channels, scratch.path, _starts(plan), is_charted, digest.hexdigest(), scratch
    )
    return sequences, steps


def _plan(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Steps lie whole hours before their prediction, back to the first hour of the stay.

    Predictions of a stay share a sequence if they fall on the same minute of the hour.
    """
    minute = rows["prediction_minute"].to_numpy("int32")
    step = np.maximum(minute - 1, 0) // 60
    keyed = rows[["site", "stay_id"]].assign(first_minute=minute - 60 * step, steps=step + 1)
    groups = keyed.groupby(["site", "stay_id", "first_minute"])
    plan = groups["steps"].max().reset_index()
    return plan, _starts(plan)[groups.ngroup().to_numpy()] + step


def _starts(plan: pd.DataFrame) -> np.ndarray:
    steps = plan["steps"].to_numpy("int64")
    return steps.cumsum() - steps


def _parts(plan: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (part for _, part in plan.groupby([plan["site"], _starts(plan) // STEPS_AT_ONCE]))


def _block(store: Store, plan: pd.DataFrame, channels: Channels) -> np.ndarray:
    sequence = np.repeat(np.arange(len(plan)), plan["steps"])
    hour = np.arange(len(sequence)) - _starts(plan)[sequence]
    minute = plan["first_minute"].to_numpy()[sequence] + 60 * hour
    block = np.zeros(len(sequence), step_type(len(channels.names)))
    steps = plan[["site", "stay_id"]].iloc[sequence].assign(prediction_minute=minute)
    carried = len(channels.carried)
    if carried:
        value, age = _last_values(store, steps, channels)
        # A sequence starts with what its first window holds, and nothing older.
        is_too_old = age > (hour + channels.window_hours + channels.lag_hours)[:, None]
        block["value"][:, :carried] = np.where(is_too_old, np.nan, value)
        block["age"][:, :carried] = np.where(is_too_old, np.nan, np.minimum(age, OLDEST_HOURS))
    if channels.windowed:
        windows = store.features_at(
            steps,
            concepts=list(dict.fromkeys(channels.windowed.values())),
            windows=[1, channels.window_hours],
            lag_hours=channels.lag_hours,
        )
        if absent := set(channels.windowed) - set(windows.columns):  # a bundle may ask for any
            raise WardhouseError(f"This warehouse's feature_view() does not give {min(absent)}.")
        values = windows[list(channels.windowed)].to_numpy("float32")
        block["value"][:, carried:] = values
        block["age"][:, carried:] = np.where(np.isnan(values), np.nan, 0)
    return block


def _last_values(store: Store, steps: pd.DataFrame, channels: Channels) -> list[np.ndarray]:
    """By step and carried channel: the last value known, and the hours since it was taken."""
    # A connection for each part, or DuckDB's cache would grow to the size of the tables.
    with store.reading(["core.measurements", "derived.measurements"]) as connection:
        connection.register("steps", steps.assign(step=np.arange(len(steps))))
        limit_to_stays(connection, steps)
        macros = load_macros(connection)
        ever = macros.longer_than_any_stay()
        columns = [
            macros.window_column(
                f"{aggregate} {concept}", concept, aggregate, ever, channels.lag_hours
            )
            for aggregate in ("last", "since")
            for concept in channels.carried
        ]
        query = macros.with_windows(
            "steps", columns, macros.as_records(macros.all_values()), "float"
        )
        swept = connection.sql(query).to_arrow_table().sort_by("step")
    return np.hsplit(np.column_stack([swept[column["name"]] for column in columns]), 2)
