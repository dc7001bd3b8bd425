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
    carried = len(channels.carried)
    if carried:
        spans = _spans(store, plan, channels)
        last = _last_in_view(spans, plan, sequence, carried)
        value, measured = (
            np.append(spans[name], np.float32("nan")) for name in ("value", "minute")
        )
        block["value"][:, :carried] = value[last]
        age = (minute[:, None] - measured[last]) / 60
        block["age"][:, :carried] = np.minimum(age, OLDEST_HOURS)
    if channels.windowed:
        windows = store.features_at(
            plan[["site", "stay_id"]].iloc[sequence].assign(prediction_minute=minute),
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


def _spans(store: Store, plan: pd.DataFrame, channels: Channels) -> dict[str, np.ndarray]:
    # A connection for each part, or DuckDB's cache would grow to the size of the tables.
    with store.reading(["core.measurements", "derived.measurements"]) as connection:
        connection.register("sequences_asked", plan.assign(sequence=plan.index.astype("int32")))
        stays = plan["stay_id"].tolist()
        limits = {"site": plan["site"].iloc[0], "first_stay": stays[0], "last_stay": stays[-1]}
        for name, value in limits.items():
            connection.execute(f"set variable {name} = ?", [value])
        query = load_macros(connection).value_spans(
            "sequences_asked", channels.carried, channels.window_hours, channels.lag_hours
        )
        table = connection.sql(query).to_arrow_table()
    return {name: table[name].to_numpy() for name in table.column_names}


def _last_in_view(
    spans: dict[str, np.ndarray], plan: pd.DataFrame, sequence: np.ndarray, channels: int
) -> np.ndarray:
    """By step and channel, the number of the last span that covers it, or -1."""
    owner, channel = spans["sequence"], spans["position"] - 1
    first = _starts(plan)[owner] + spans["from_step"]
    lasts = spans["until_step"] == plan["steps"].to_numpy()[owner]
    number = np.arange(len(owner), dtype="int32")

    last = np.full((len(sequence), channels), -1, dtype="int32")
    np.maximum.at(last, (first[lasts], channel[lasts]), number[lasts])
    np.maximum.accumulate(last, out=last)
    last[last < np.searchsorted(owner, sequence)[:, None]] = -1  # another stay's

    # Once a value is revised, the one before it is in view again, so it cannot be carried.
    lengths = (spans["until_step"] - spans["from_step"])[~lasts]
    revised = np.repeat(number[~lasts], lengths)
    later = np.arange(len(revised)) - np.repeat(lengths.cumsum() - lengths, lengths)
    np.maximum.at(last, (first[revised] + later, channel[revised]), revised)
    return last
