"""Which readings reach the record, and when they become known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.synth.profiles import Profile
from models_py.synth.simulation.illness import INVASIVE, ROOM_AIR
from models_py.synth.simulation.physiology import readings

MONITORED = ["heart_rate", "respiratory_rate", "spo2", "sbp", "dbp", "map"]
ROUTINE_LABS = [
    "sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose",
    "calcium", "magnesium", "phosphate", "hemoglobin", "hematocrit", "platelets", "wbc",
]  # fmt: skip
LIVER_LABS = ["albumin", "bilirubin", "inr"]
DECIMALS = {"ph": 2} | dict.fromkeys(
    ["temperature", "weight", "lactate", "potassium", "creatinine", "calcium", "magnesium",
     "phosphate", "hemoglobin", "hematocrit", "wbc", *LIVER_LABS],
    1,
)  # fmt: skip
BLOOD_GAS_DELAY_MINUTES = 6


def chart(
    stays: pd.DataFrame, hours: pd.DataFrame, profile: Profile, rng: np.random.Generator
) -> pd.DataFrame:
    """The site's measurements: stay_id, concept, minute, known_minute, value."""
    repeats = profile.monitor_readings_per_hour
    moments = hours.loc[hours.index.repeat(repeats)].reset_index(drop=True)
    turn = np.arange(len(moments)) % repeats
    moments["minute"] = 60 * moments["hour"] + (moments["minute"] + turn * (60 // repeats)) % 60
    read = readings(moments, rng)
    moments = moments.drop(columns=read.columns, errors="ignore").join(read)
    rounds = moments[turn == 0]
    is_due = moments["hour"] % profile.monitor_every_hours == 0

    parts = [
        _record(stays.assign(minute=0), ["height", "weight"]),
        _record(moments[is_due & (rng.random(len(moments)) < 0.97)], MONITORED),
        *_nursing(rounds, profile),
        *_laboratory(rounds, stays, profile, rng),
        *_blood_gases(rounds, rng),
    ]
    by_concept = {}
    for part in parts:
        for concept in part.columns.drop(["stay_id", "minute", "known_minute"]):
            value = part[concept].astype(float) + profile.charting_bias.get(concept, 0)
            by_concept[concept] = (
                part[["stay_id", "minute", "known_minute"]]
                .assign(concept=concept, value=value.round(DECIMALS.get(concept, 0)))
                .sort_values(["stay_id", "minute"])
            )
    measurements = pd.concat(by_concept.values(), ignore_index=True)
    return measurements[["stay_id", "concept", "minute", "known_minute", "value"]]


def _record(rows: pd.DataFrame, concepts: list[str]) -> pd.DataFrame:
    """The named columns, known after each row's `delay` if it has one."""
    known_minute = rows["minute"] + rows.get("delay", 0)
    return rows[["stay_id", "minute", *concepts]].assign(known_minute=known_minute)


def _nursing(rounds: pd.DataFrame, profile: Profile) -> Iterator[pd.DataFrame]:
    assessed = rounds[rounds["hour"] % profile.nursing_every_hours == 0]
    intubated = assessed["oxygen_support"] == INVASIVE
    yield _record(assessed, ["temperature", "oxygen_support", "gcs_eye", "gcs_motor"])
    yield _record(assessed[assessed["oxygen_support"] != ROOM_AIR], ["fio2"])
    # A patient with a tube cannot speak. That scores 1, but is not the same as no response.
    spoken = assessed.assign(
        gcs_verbal=assessed["gcs_verbal"].mask(intubated, 1), gcs_unable=intubated
    )
    yield _record(spoken, ["gcs_verbal", "gcs_unable"])

    # The bag is emptied every second hour, and holds all that was passed since.
    passed = rounds["urine"] + rounds["urine"].shift()
    yield _record(rounds.assign(urine=passed)[rounds["hour"] % 2 == 1], ["urine"])

    changed = rounds["code_status"] != rounds["code_status"].shift()
    yield _record(rounds[changed | (rounds["hour"] == 0)], ["code_status"])
    yield _record(rounds[rounds["culture"]], ["culture"])


def _laboratory(
    rounds: pd.DataFrame, stays: pd.DataFrame, profile: Profile, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    drawn = rounds[rounds["hour"] % profile.labs_every_hours == 1]
    first_stays = stays.loc[stays["arrived_by"] == "admission", "stay_id"]
    arrivals = rounds[(rounds["hour"] == 0) & rounds["stay_id"].isin(first_stays)]
    emergency = arrivals.assign(minute=-rng.integers(30, 300, len(arrivals)))
    drawn = pd.concat([emergency[rng.random(len(emergency)) < 0.6], drawn])
    drawn["delay"] = _delays(profile.lab_delay_minutes, len(drawn), rng)
    yield _record(drawn, ROUTINE_LABS)
    yield _record(drawn[rng.random(len(drawn)) < np.where(drawn["hour"] < 2, 0.8, 0.3)], LIVER_LABS)


def _blood_gases(rounds: pd.DataFrame, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    # Gases are ordered for those who look unwell, so having one at all says something.
    concern = 0.1 + 0.5 * (rounds["oxygen_support"] == INVASIVE) + 0.3 * (rounds["shock"] > 0.8)
    drawn = rounds[(rounds["hour"] % 6 == 2) & (rng.random(len(rounds)) < concern)]
    venous = ~drawn["arterial_line"] & (rng.random(len(drawn)) < 0.35)
    gases = drawn.assign(
        delay=_delays(BLOOD_GAS_DELAY_MINUTES, len(drawn), rng),
        ph=drawn["arterial_ph"] - 0.03 * venous,
        po2=drawn["arterial_po2"].mask(venous, 25 + 0.15 * drawn["arterial_po2"]),
        pco2=drawn["arterial_pco2"] + 6 * venous,
    )
    yield _record(gases, ["ph", "po2", "pco2", "lactate"])
    arterial = gases[~venous].rename(columns={"po2": "pao2", "pco2": "paco2"})
    yield _record(arterial, ["pao2", "paco2"])


def _delays(median_minutes: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.ceil(rng.lognormal(np.log(median_minutes), 0.35, count)).astype(int)
