"""Features for any moments of any stays, through feature_view()."""

from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from models_py.base.errors import WardhouseError
from models_py.base.macros import load_macros
from models_py.base.terminal import show_progress

MOMENTS_PER_BATCH = 30_000
MOMENTS_PER_STAY = 10  # what reading a stay's values costs, in moments
KEYS = ["site", "stay_id", "prediction_minute"]


def features_at(
    connection: duckdb.DuckDBPyConnection, frame: pd.DataFrame, options: dict[str, Any]
) -> pd.DataFrame:
    """`frame`, in its order, with the features that feature_view(**options) gives."""
    moments = _moments(frame).sort_values(["site", "stay_id"])
    connection.register("moments_asked", moments)
    unknown = connection.execute(
        "select site, stay_id from moments_asked anti join core.stays using (site, stay_id) limit 1"
    ).fetchall()
    if unknown:
        raise WardhouseError("core.stays has no stay {1} at site '{0}'.".format(*unknown[0]))

    query = load_macros(connection).feature_view("moments_asked", **options)
    features = _in_batches(connection, query, moments).sort_by("row")
    computed = features.drop_columns([*KEYS, "row"]).to_pandas()
    if taken := [name for name in computed if name in frame]:
        raise WardhouseError(f"The frame already has a column named '{taken[0]}'.")
    return pd.concat([frame, computed.set_axis(frame.index)], axis=1)


def _in_batches(
    connection: duckdb.DuckDBPyConnection, query: str, moments: pd.DataFrame
) -> pa.Table:
    """`moments` are in stay order. A batch is a range of one site's stays."""
    is_first = ~moments.duplicated(["site", "stay_id"])
    # The work done up to each stay's first moment, so that no stay is split between batches.
    work = (1 + MOMENTS_PER_STAY * is_first).cumsum().where(is_first).ffill()
    batches = moments.groupby([moments["site"], work // MOMENTS_PER_BATCH])
    count = batches.ngroups
    parts = []
    for _, batch in show_progress(batches, count, "Features") if count > 1 else batches:
        connection.register("moments_asked", batch)
        limit_to_stays(connection, batch)
        parts.append(connection.sql(query).to_arrow_table())
    return pa.concat_tables(parts) if parts else connection.sql(query).limit(0).to_arrow_table()


def limit_to_stays(connection: duckdb.DuckDBPyConnection, rows: pd.DataFrame) -> None:
    """So that the macros read no other stay's values. `rows` are one site's, in stay order."""
    stays = rows["stay_id"].tolist()
    limits = {"site": rows["site"].iloc[0], "first_stay": stays[0], "last_stay": stays[-1]}
    for name, value in limits.items():
        connection.execute(f"set variable {name} = ?", [value])


def _moments(frame: pd.DataFrame) -> pd.DataFrame:
    minute = "prediction_minute" if "prediction_minute" in frame else "minute"
    columns = ["site", "stay_id", minute]
    if any(name not in frame for name in columns) or frame[columns].isna().any(axis=None):
        raise WardhouseError(
            "Every row needs a site, a stay_id and a prediction_minute (or minute)."
        )
    if not pd.api.types.is_numeric_dtype(frame[minute]) and len(frame):
        raise WardhouseError(f"{minute} must be a number of minutes from the start of the stay.")
    try:
        stay_ids = frame["stay_id"].to_numpy("int64")
    except ValueError:
        raise WardhouseError("stay_id must be the number in core.stays.stay_id.") from None
    return pd.DataFrame(
        {
            "site": pd.array(frame["site"].to_numpy(str), dtype="str"),
            "stay_id": stay_ids,
            "prediction_minute": np.floor(frame[minute].to_numpy(float)).astype("int32"),
            "row": np.arange(len(frame)),
        }
    )
