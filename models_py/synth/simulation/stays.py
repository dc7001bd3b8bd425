"""Episodes as hospitals record them: one stay per unit, with ids and outcomes."""

import numpy as np
import pandas as pd

from models_py.synth.course import minutes

STAY_COLUMNS = [
    "stay_id", "patient_id", "admission_id", "episode_id", "hospital_id",
    "unit_type", "is_step_down", "age", "sex", "ethnicity", "admission_type", "admission_year",
    "los_minutes", "death_minute", "died_in_unit", "died_in_hospital", "discharged_to",
    "admitted_at", "hospital_admission_minute", "hospital_discharge_minute", "arrived_by",
    "diagnosis", "height", "weight", "arterial_line",
]  # fmt: skip
TRAITS = ["weight", "nutrition", "usual_creatinine", "arterial_line"]
ONE_MINUTE = pd.Timedelta(minutes=1)


def cut_into_stays(
    episodes: pd.DataFrame, count: int, move_share: float, rng: np.random.Generator
) -> pd.DataFrame:
    stays = _split_by_unit(episodes, move_share, rng).sort_values(["patient_id", "admitted_at"])
    stays = _whole_patients(stays, count).reset_index(drop=True)
    # As in the real databases, ids say nothing about order.
    stays["stay_id"] = 30_000_001 + rng.permutation(len(stays))
    stays["episode_id"] = stays.groupby("episode")["stay_id"].transform("first")
    admission = stays.groupby(["patient_id", "hospital_admitted_at"])
    left_hospital_at = admission["left_ward_at"].transform("last")
    died = admission[["died_in_unit", "died_on_ward"]].transform("any").any(axis="columns")
    discharge_minute = (left_hospital_at - stays["admitted_at"]) // ONE_MINUTE
    return stays.assign(
        admission_id=20_000_001 + admission.ngroup(),
        hospital_admission_minute=(stays["hospital_admitted_at"] - stays["admitted_at"])
        // ONE_MINUTE,
        hospital_discharge_minute=discharge_minute,
        is_step_down=stays["arrived_by"] == "step_down",
        died_in_hospital=died,
        death_minute=discharge_minute.astype("Int64").where(died),
    )


def any_death_minutes(stays: pd.DataFrame, rng: np.random.Generator) -> pd.Series:
    """Deaths in hospital, and within a year of the last discharge: sooner for the frail and ill."""
    last = stays.drop_duplicates("patient_id", keep="last").set_index("patient_id")
    risk = np.exp(0.5 * last["acuity"] + 0.7 * last["frailty"])
    days = 2 + 365 * (rng.exponential(size=len(last)) / (0.15 * risk)) ** 2
    days = np.where(last["died_in_hospital"], 0, days)
    after_admission = last["hospital_discharge_minute"] + 24 * 60 * days.clip(max=365)
    died_at = (last["admitted_at"] + minutes(after_admission)).where(days < 365)
    return ((stays["patient_id"].map(died_at) - stays["admitted_at"]) // ONE_MINUTE).astype("Int64")


def hours_by_stay(hours: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    """Each hour on its stay's clock, at the minute when the ward clock strikes the hour."""
    described = stays[["stay_id", "episode", "first_hour", "hours", "los_minutes", *TRAITS]].assign(
        round_minute=-stays["admitted_at"].dt.minute % 60
    )
    rows = hours.merge(described, on="episode")
    rows["hour"] -= rows["first_hour"]
    rows = rows[(rows["hour"] >= 0) & (rows["hour"] < rows["hours"])]
    rows = rows.assign(minute=60 * rows["hour"] + rows["round_minute"])
    return rows.sort_values(["stay_id", "hour"], ignore_index=True)


def _split_by_unit(
    episodes: pd.DataFrame, move_share: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Some long episodes continue, with no gap, in another ICU or in a step-down unit."""
    whole = episodes.assign(
        first_hour=0,
        los_minutes=episodes["episode_minutes"],
        discharged_to=np.where(episodes["died_in_unit"], "died", "ward"),
    )
    moves = (whole["hours"] >= 48) & (rng.random(len(whole)) < move_share)
    moved = whole[moves]
    steps_down = ~moved["died_in_unit"] & (rng.random(len(moved)) < 0.5)
    move_hour = np.where(steps_down, moved["hours"] - 12, moved["hours"] // 2)
    other_unit = np.where(moved["unit_type"] == "mixed", "medical", "mixed")
    before = moved.assign(
        hours=move_hour,
        los_minutes=60 * move_hour,
        died_in_unit=False,
        discharged_to=np.where(steps_down, "step_down", "icu"),
    )
    after = moved.assign(
        first_hour=move_hour,
        hours=moved["hours"] - move_hour,
        los_minutes=moved["los_minutes"] - 60 * move_hour,
        admitted_at=moved["admitted_at"] + minutes(60 * move_hour),
        arrived_by=np.where(steps_down, "step_down", "transfer"),
        unit_type=np.where(steps_down, moved["unit_type"], other_unit),
    )
    return pd.concat([whole[~moves], before, after], ignore_index=True)


def _whole_patients(stays: pd.DataFrame, count: int) -> pd.DataFrame:
    """Keep `count` stays without cutting any patient's story short."""
    sizes = stays.groupby("patient_id").size()
    fits = sizes.cumsum() <= count
    single_stays = sizes[~fits & (sizes == 1)].head(count - sizes[fits].sum())
    return stays[stays["patient_id"].isin(sizes[fits].index.union(single_stays.index))]
