"""Small steps that every writer takes."""

import numpy as np
import pandas as pd

from models_py.synth.course import minutes

KPA_PER_MMHG = 0.133322


def every(nth: int, rows: pd.DataFrame) -> np.ndarray:
    """Mark one row in `nth` for a trap. The truth is sorted by concept, so each gets its share."""
    return np.arange(len(rows)) % nth == nth // 2


def of_concept(rows: pd.DataFrame, *concepts: str) -> pd.DataFrame:
    return rows[rows["concept"].isin(concepts)]


def ticks(intervals: pd.DataFrame, every_minutes: int) -> pd.DataFrame:
    """Each interval repeated from its start until it ends, with the time in `minute`."""
    intervals = intervals.reset_index(drop=True)
    counts = np.ceil((intervals["end_minute"] - intervals["start_minute"]) / every_minutes)
    rows = intervals.loc[intervals.index.repeat(counts.astype(int))]
    elapsed = every_minutes * rows.groupby(level=0).cumcount().to_numpy()
    return rows.assign(minute=rows["start_minute"].to_numpy() + elapsed).reset_index(drop=True)


def last_of_run(intervals: pd.DataFrame) -> pd.DataFrame:
    """The intervals after which the treatment stops, rather than changes its dose."""
    following = intervals.groupby(["stay_id", "concept"])["start_minute"].shift(-1)
    return intervals[following != intervals["end_minute"]]


def charted_rates(infusions: pd.DataFrame) -> pd.DataFrame:
    """Infusions as a flowsheet holds them: the rate every hour, and a zero when it stops."""
    stops = last_of_run(infusions)
    rows = pd.concat([ticks(infusions, 60), stops.assign(minute=stops["end_minute"], value=0.0)])
    return rows.sort_values(["stay_id", "concept", "minute"], ignore_index=True)


def number_text(values: pd.Series) -> pd.Series:
    """Numbers as people chart them: 86, not 86.0."""
    # Formatting is slow and values repeat, so each distinct one is formatted once.
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = pd.array(
        [None if pd.isna(number) else f"{number:.7g}" for number in distinct], dtype="str"
    )
    return pd.Series(texts.take(codes), index=values.index)


def fahrenheit(celsius: pd.Series) -> pd.Series:
    return (celsius * 1.8 + 32).round(2)


def pounds(kilograms: pd.Series) -> pd.Series:
    return (kilograms / 0.45359237).round(1)


def with_times(rows: pd.DataFrame, stays: pd.DataFrame, **minute_columns: str) -> pd.DataFrame:
    """Add each row's patient and admission, and a timestamp for each named column of minutes."""
    context = stays.filter(["stay_id", "patient_id", "admission_id", "admitted_at"])
    rows = rows.merge(context, on="stay_id", how="left")
    return rows.assign(
        **{name: rows["admitted_at"] + minutes(rows[of]) for name, of in minute_columns.items()}
    )


def at_moments_of(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Mark the rows that have the stay and the minute of one of `others`."""
    ours, theirs = (
        pd.MultiIndex.from_frame(frame[["stay_id", "minute"]]) for frame in (rows, others)
    )
    return ours.isin(theirs)


def tube_entries(measurements: pd.DataFrame) -> pd.DataFrame:
    """Those that say that the patient cannot speak for a tube."""
    return of_concept(measurements, "gcs_unable").query("value == 1")


def is_verbal_with_tube(rows: pd.DataFrame, measurements: pd.DataFrame) -> pd.Series:
    return (rows["concept"] == "gcs_verbal") & at_moments_of(rows, tube_entries(measurements))


def is_arterial(rows: pd.DataFrame, measurements: pd.DataFrame) -> np.ndarray:
    return at_moments_of(rows, of_concept(measurements, "pao2"))
