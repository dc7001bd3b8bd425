"""Hospitals whose patients' true risks are known.

Methods are developed on `LINEAR` and `WEAK`. The manual reports `BENT` and `HOURLY`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, toeplitz
from scipy.optimize import brentq
from scipy.special import expit

POPULATION_ROWS = 60_000
# Of an hour's inputs, the share of variance that is the patient's own for the whole stay.
LASTING_SHARE = 0.7


def fading(values: np.ndarray) -> np.ndarray:
    return values * 0.88 ** np.arange(values.shape[1])


def equal(values: np.ndarray) -> np.ndarray:
    return values


def bent(values: np.ndarray) -> np.ndarray:
    """A straight line, a U, a threshold, a step and an interaction; then weak lines, and noise."""
    curved = [
        values[:, 0],
        0.6 * np.abs(values[:, 1] - 0.5),
        1.2 * np.maximum(values[:, 2] - 0.3, 0),
        0.9 * (values[:, 3] > 0.5),
        0.4 * values[:, 4] * (1 + (values[:, 5] > 0)),
    ]
    return np.column_stack([*curved, 0.2 * values[:, 6:12]])


@dataclass(frozen=True)
class World:
    name: str
    inputs: int
    effects: Callable[[np.ndarray], np.ndarray]  # each term of the log-odds, from normal values
    spread: float  # the standard deviation of the log-odds
    rate: float  # of the outcome, before any shift
    is_charted: bool = False  # some inputs are skewed, binary or missing, as in a real record
    hours: int = 1  # rows a patient
    # How a hospital differs from the others of its world.
    shift: float = 0.0  # added to the log-odds
    reverses: bool = False  # the strongest effect has the other sign
    case_mix: float = 1.0  # times the spread of the inputs; the effects stay

    def differing(self, **differences: float) -> "World":
        return replace(self, **differences)

    def patients_for(self, events: int) -> int:
        """About as many as hold this many patients with the outcome."""
        return round(events / self.population.groupby("patient_id")["label"].max().mean())

    def site(self, name: str, patients: int, generator: np.random.Generator) -> pd.DataFrame:
        """As `api.evaluate` takes it."""
        return self.with_truth(name, patients, generator).drop(columns="true_risk")

    def with_truth(self, name: str, patients: int, generator: np.random.Generator) -> pd.DataFrame:
        values = self.case_mix * self._values(patients, generator)
        terms = self.effects(values)
        if self.reverses:
            terms = terms * np.r_[-1, np.ones(terms.shape[1] - 1)]
        scale, intercept = self._scale_and_intercept
        risk = expit(intercept + self.shift + scale * terms.sum(axis=1))
        # A patient's hours share their luck, so that events come in runs.
        luck = np.repeat(generator.random(patients), self.hours)
        ids = np.repeat([f"{name}-{number}" for number in range(patients)], self.hours)
        charted = _as_charted(values, generator) if self.is_charted else values
        return pd.DataFrame(charted, columns=self.features).assign(
            site=name,
            patient_id=ids,
            prediction_minute=np.tile(60 * np.arange(self.hours), patients),
            label=(luck < risk).astype(int),
            true_risk=risk,
        )

    @property
    def features(self) -> list[str]:
        return [f"x{number}" for number in range(self.inputs)]

    @cached_property
    def population(self) -> pd.DataFrame:
        """Fresh patients with `true_risk`, on whom a fitted model's true figures are taken."""
        patients = POPULATION_ROWS // self.hours
        return self.with_truth("population", patients, np.random.default_rng(0))

    def _values(self, patients: int, generator: np.random.Generator) -> np.ndarray:
        lasting = generator.standard_normal((patients, self.inputs)).repeat(self.hours, axis=0)
        passing = generator.standard_normal(lasting.shape)
        values = np.sqrt(LASTING_SHARE) * lasting + np.sqrt(1 - LASTING_SHARE) * passing
        return values @ cholesky(toeplitz(0.3 ** np.arange(self.inputs)))

    @cached_property
    def _scale_and_intercept(self) -> tuple[float, float]:
        values = self._values(POPULATION_ROWS // self.hours, np.random.default_rng(1))
        total = self.effects(values).sum(axis=1)
        scale = self.spread / total.std()
        return scale, brentq(lambda at: expit(at + scale * total).mean() - self.rate, -20, 10)


def _as_charted(values: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    charted = values.copy()
    charted[:, 2::4] = np.exp(0.5 * values[:, 2::4])
    charted[:, 3::4] = values[:, 3::4] > 0.5
    charted[:, 7::3][generator.random(charted[:, 7::3].shape) < 0.3] = np.nan
    return charted


LINEAR = World("linear", inputs=30, effects=fading, spread=1.4, rate=0.08)
WEAK = World("weak", inputs=10, effects=equal, spread=0.7, rate=0.2)
BENT = World("non-linear", inputs=20, effects=bent, spread=1.5, rate=0.1, is_charted=True)
HOURLY = replace(BENT, name="hourly", inputs=14, rate=0.05, hours=8)
