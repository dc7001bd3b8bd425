"""From stored steps and statics to a network's inputs, by what the training rows show."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models_py.learning.encoding import (
    CLIP_STANDARD_DEVIATIONS,
    SAMPLED_ROWS,
    Encoder,
    Encoding,
    Fills,
    fit_encoder,
    sample_rows,
)
from models_py.learning.sequences.file import STEP, Sequences

ON_ARCSINH = "(arcsinh) "  # begins the name of a static's second column
INPUTS_A_CHANNEL = 3  # its value, whether it is missing, and how fresh it is


@dataclass(frozen=True)
class Scaling:
    """Values go through arcsinh first, a logarithm that allows any sign: most labs are skewed.

    Bundles are scored by `steps` too, so what it computes is part of their format.
    """

    channels: list[str]  # those that the training rows hold
    mean: np.ndarray
    deviation: np.ndarray
    statics_encoder: Encoder | None = None

    @classmethod
    def fit(
        cls,
        sequences: Sequences,
        rows: pd.DataFrame,
        only: Collection[str] | None,
        seed: int,
        fills: Fills = None,
    ) -> Self:
        """From the steps up to these rows' predictions. `only` limits channels and statics."""
        last_steps = rows[STEP].groupby(sequences.sequence_of(rows[STEP].to_numpy())).max()
        names = np.array(sequences.channels.names)
        count, total, squares = np.zeros((3, len(names)))
        for history in sequences.histories(last_steps.to_numpy()):
            is_known = ~np.isnan(history["value"])
            values = np.where(is_known, np.arcsinh(history["value"]), np.float64(0))
            count += is_known.sum(axis=0)
            total += values.sum(axis=0)
            squares += (values * values).sum(axis=0)
        kept = (count > 0) & (True if only is None else np.isin(names, list(only)))
        mean = total[kept] / count[kept]
        deviation = np.sqrt(np.maximum(squares[kept] / count[kept] - mean**2, 0))
        deviation[deviation <= 1e-5 * np.abs(mean)] = 1  # constant, but for rounding

        statics = [name for name in sequences.channels.statics if only is None or name in only]
        sample = with_logarithms(sample_rows(rows[statics], SAMPLED_ROWS, seed))
        encoder = (
            fit_encoder(sample, Encoding(), seed, fills) if sample.notna().any(axis=None) else None
        )
        if encoder is None and not kept.any():
            raise ValueError("no feature has a value in the training rows")
        return cls(names[kept].tolist(), mean.astype("f4"), deviation.astype("f4"), encoder)

    @property
    def width(self) -> int:
        return INPUTS_A_CHANNEL * len(self.channels)

    def steps(self, stored: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """`columns` says where the file holds each channel. One at -1 is absent, and so missing."""
        value, age = (stored[part].take(columns, axis=1) for part in ("value", "age"))
        value[:, columns < 0] = age[:, columns < 0] = np.nan
        scaled = (np.arcsinh(value) - self.mean) / self.deviation
        clipped = scaled.clip(-CLIP_STANDARD_DEVIATIONS, CLIP_STANDARD_DEVIATIONS)
        clipped[is_missing := np.isnan(scaled)] = 0
        freshness = np.fmax(1 / (1 + age.astype("f4")), 0)  # fmax makes 0 of an unknown age
        return np.concatenate([clipped, is_missing, freshness], axis=1, dtype="f4")

    def statics(self, rows: pd.DataFrame) -> np.ndarray:
        if self.statics_encoder is None:
            return np.empty((len(rows), 0), dtype="f4")
        return self.statics_encoder.matrix(with_logarithms(rows.drop(columns=STEP)))


def with_logarithms(statics: pd.DataFrame) -> pd.DataFrame:
    """Both scales: age acts on its own, and a wait of minutes to months on the logarithm's."""
    logarithms = statics.select_dtypes("number").apply(np.arcsinh).add_prefix(ON_ARCSINH)
    return pd.concat([statics, logarithms], axis="columns")
