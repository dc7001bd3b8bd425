"""Hour by hour in the unit: a hidden severity, the organs it harms, the care, and the end."""

import numpy as np
import pandas as pd

from models_py.synth.profiles import Profile

LONGEST_EPISODE_HOURS = 21 * 24
ANTIBIOTIC_COURSE_HOURS = 5 * 24
ROOM_AIR, OXYGEN, HIGH_FLOW, NON_INVASIVE, INVASIVE = range(5)
FULL_CODE, NO_RESUSCITATION, COMFORT_CARE = 0, 2, 3

RECORDED_STATE = (
    "severity", "shock", "lungs", "brain", "kidney_stress", "kidney_injury", "infection",
    "hemoglobin", "oxygen_support", "norepinephrine", "dialysis", "antibiotic", "culture",
    "transfusion", "code_status",
)  # fmt: skip


def follow(
    episodes: pd.DataFrame, profile: Profile, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The episodes with how each ended, and one row for every hour of each."""
    unit = _Unit(episodes, profile, rng)
    present = np.ones(len(episodes), dtype=bool)
    died = ~present
    recorded: dict[str, list[np.ndarray]] = {
        name: [] for name in ("episode", "hour", *RECORDED_STATE)
    }
    while present.any() and unit.hour < LONGEST_EPISODE_HOURS:
        unit.live_one_hour()
        recorded["episode"].append(unit.episode[present])
        recorded["hour"].append(np.full(present.sum(), unit.hour))
        for name in RECORDED_STATE:
            recorded[name].append(getattr(unit, name)[present])
        died |= present & unit.dies()
        present &= ~died & ~unit.is_discharged()
        unit.hour += 1
    hours = pd.DataFrame({name: np.concatenate(parts) for name, parts in recorded.items()})
    last = hours.drop_duplicates("episode", keep="last").set_index("episode").loc[unit.episode]
    ended = episodes.assign(
        hours=last["hour"].to_numpy() + 1,
        last_severity=last["severity"].to_numpy(),
        last_code_status=last["code_status"].to_numpy(),
        died_in_unit=died,
    )
    return ended, hours


class _Unit:
    """The state of many episodes at the same hour since arrival, one array element each."""

    def __init__(self, episodes: pd.DataFrame, profile: Profile, rng: np.random.Generator) -> None:
        self.profile, self.rng, self.count, self.hour = profile, rng, len(episodes), 0
        self.episode = episodes["episode"].to_numpy()
        self.acuity = episodes["acuity"].to_numpy()
        self.frailty = episodes["frailty"].to_numpy()
        self.nutrition = episodes["nutrition"].to_numpy()
        diagnosis = episodes["diagnosis"].to_numpy(dtype=str)
        operated, bleeding = diagnosis == "surgery", diagnosis == "bleed"

        self.recovery_per_hour = rng.normal(0.018 - 0.003 * self.frailty, 0.007)
        # The same severity shows in different organs in different patients.
        self.weakness = {
            "circulation": rng.normal(0.5 * (diagnosis == "sepsis"), 0.6),
            "lungs": rng.normal(0.6 * (diagnosis == "pneumonia"), 0.6),
            "brain": rng.normal(0, 0.7, self.count),
            "kidneys": rng.normal(0.2 * self.frailty, 0.7),
        }
        self.anaesthetised_until = operated * rng.integers(-10, 12, self.count)
        self.blood_loss_per_hour = rng.exponential(0.01 + 0.03 * operated + 0.1 * bleeding)

        infected_on_arrival = np.isin(diagnosis, ["sepsis", "pneumonia"])
        self.infected_from = np.where(infected_on_arrival, 0, 8 + rng.geometric(0.0025, self.count))
        # An infection caught in the unit shows in the vital signs before anyone acts on it.
        self.treated_from = self.infected_from + np.where(
            infected_on_arrival, rng.integers(0, 4, self.count), rng.integers(6, 14, self.count)
        )

        self.severity = self.acuity
        self.infection = 0.5 * infected_on_arrival
        self.kidney_injury = 0.2 * (self.severity + self.weakness["kidneys"] - 0.5).clip(0)
        self.hemoglobin = rng.normal(11.3 - 2.3 * bleeding - 0.7 * operated, 1.5).clip(6, 17)
        self.code_status = np.where(self.frailty > 1.7, NO_RESUSCITATION, FULL_CODE)
        self.oxygen_support = np.full(self.count, ROOM_AIR)
        self.norepinephrine = np.zeros(self.count)
        self.dialysis = np.zeros(self.count, dtype=bool)

    def live_one_hour(self) -> None:
        self._fight_infection()
        self._progress()
        self._limit_care()
        self._support_breathing()
        self._support_circulation()
        self._strain_kidneys()
        self._bleed_and_transfuse()

    def dies(self) -> np.ndarray:
        log_hazard = (
            -6.5
            + 1.05 * self.severity
            + 1.1 * self.weakness[self.profile.deadliest_organ]
            + 0.4 * self.frailty
            + self.profile.albumin_effect * self.nutrition
            + 2.0 * (self.code_status == COMFORT_CARE)
        )
        hazard = np.exp(log_hazard) + self.profile.unforeseeable_deaths_per_hour
        # Deaths in the first hours are rarer than severity alone would make them.
        return self._happens(hazard * np.clip((self.hour - 2) / 40, 0, 1))

    def is_discharged(self) -> np.ndarray:
        supported = (self.oxygen_support >= HIGH_FLOW) | (self.norepinephrine > 0) | self.dialysis
        readiness = 0.06 / (1 + np.exp(2 * (self.severity + 0.3)))
        return self._happens(readiness) & ~supported & (self.hour >= 12)

    def _fight_infection(self) -> None:
        treated_for = self.hour - self.treated_from
        spreading = (self.hour >= self.infected_from) & (treated_for < 12)
        self.infection = np.where(spreading, 0.88 * self.infection + 0.12, 0.975 * self.infection)
        self.culture = treated_for == 0
        self.antibiotic = (treated_for >= 0) & (treated_for < ANTIBIOTIC_COURSE_HOURS)

    def _progress(self) -> None:
        heading = self.acuity - self.recovery_per_hour * self.hour + 1.1 * self.infection
        drift = 0.05 * (heading - self.severity)
        self.severity = self.severity + drift + self.rng.normal(0, 0.1, self.count)
        self.shock = self.severity + self.weakness["circulation"]
        self.lungs = self.severity + self.weakness["lungs"]
        self.brain = self.severity + self.weakness["brain"]

    def _limit_care(self) -> None:
        outlook = self.severity + 0.5 * self.frailty
        limited = self._happens(0.015 * (outlook > 2.2)) & (self.hour >= 12)
        stricter = np.where(self.code_status == FULL_CODE, NO_RESUSCITATION, COMFORT_CARE)
        self.code_status = np.where(limited, stricter, self.code_status)

    def _support_breathing(self) -> None:
        distress = self.lungs - self.profile.intubation_threshold
        # Weaning takes more improvement than it took to avoid the tube.
        intubated = distress > np.where(self.oxygen_support == INVASIVE, -0.7, 0.3)
        intubated |= self.hour < self.anaesthetised_until
        self.oxygen_support = np.select(
            [intubated, distress > 0.1, distress > -0.15, self.lungs > -0.6],
            [INVASIVE, NON_INVASIVE, HIGH_FLOW, OXYGEN],
            ROOM_AIR,
        )

    def _support_circulation(self) -> None:
        if self.hour % 2 == 0:
            need = self.shock - self.profile.pressor_threshold + 0.4 * (self.norepinephrine > 0)
            dose = (np.ceil(need * 4) * 0.04).clip(0, 1).round(2)
            self.norepinephrine = np.where(self.code_status == COMFORT_CARE, 0, dose)

    def _strain_kidneys(self) -> None:
        """`kidney_injury` is the log of creatinine over its usual value; it lags urine by a day."""
        self.kidney_stress = (self.severity + self.weakness["kidneys"] - 0.4).clip(0)
        heading = 0.7 * self.kidney_stress * np.where(self.dialysis, 0.4, 1)
        self.kidney_injury = self.kidney_injury + 0.035 * (heading - self.kidney_injury)
        self.dialysis = np.where(self.dialysis, self.kidney_stress > 1, self.kidney_injury > 1.05)

    def _bleed_and_transfuse(self) -> None:
        loss = self.blood_loss_per_hour * np.exp(-self.hour / 40) + 0.006
        self.transfusion = self._happens(
            0.2 * (self.hemoglobin < self.profile.transfusion_trigger_g_dl)
        )
        # One unit of red cells raises haemoglobin by about 1 g/dL.
        self.hemoglobin = (self.hemoglobin - loss + self.transfusion).clip(4)

    def _happens(self, probability: np.ndarray) -> np.ndarray:
        return self.rng.random(self.count) < probability
