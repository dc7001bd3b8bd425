"""MIMIC's calendar: every patient is moved to a year of their own in the next century."""

import pandas as pd

from models_py.synth.course import Course, minutes

DAYS_IN_FOUR_YEARS = 1461
EVENT_CONTEXT = ["hospital_admission_minute", "weight", "arterial_line"]


def on_calendar(course: Course) -> Course:
    """Add MIMIC's ids and timestamps to the stays, and to the events what `at` needs."""
    stays = course.stays
    shift = minutes((25 + stays["patient_id"] % 20) * DAYS_IN_FOUR_YEARS * 1440)
    minute_zero = stays["admitted_at"] + shift
    # Unit times have seconds and charting has none, so minutes must be floored, not counted.
    intime = minute_zero - (stays["admission_id"].to_numpy() % 60).astype("timedelta64[s]")
    dischtime = intime + minutes(stays["hospital_discharge_minute"])
    stays = stays.assign(
        subject_id=stays["patient_id"],
        hadm_id=stays["admission_id"],
        minute_zero=minute_zero,
        intime=intime,
        outtime=intime + minutes(stays["los_minutes"]),
        los=(stays["los_minutes"] / 1440).round(4),
        admittime=minute_zero + minutes(stays["hospital_admission_minute"]),
        dischtime=dischtime,
        deathtime=dischtime.where(stays["died_in_hospital"]),
        dod=(intime + pd.to_timedelta(stays["any_death_minute"], unit="min")).dt.normalize(),
    )
    context = stays[["stay_id", "subject_id", "hadm_id", "minute_zero", *EVENT_CONTEXT]]
    return Course(
        stays,
        course.measurements.merge(context, on="stay_id", how="left"),
        course.treatments.merge(context, on="stay_id", how="left"),
    )


def at(rows: pd.DataFrame, column: str) -> pd.Series:
    """The timestamps of a column of minutes."""
    return rows["minute_zero"] + minutes(rows[column])
