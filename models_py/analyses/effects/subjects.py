"""Which of a run's models and sites these analyses can speak about."""

from dataclasses import replace

import numpy as np

from models_py.analyses.bench import NEEDS_A_LEARNER, Bench, NotApplicable
from models_py.base.privacy import may_describe_outcomes
from models_py.learning.rows import Rows

VALUES_A_SAMPLE = 2_000_000
MOST_ROWS = 20_000


def learners(bench: Bench, in_part: bool = False) -> list[str]:
    """The models that read the task's features, and have a result; `in_part`, with sequences."""
    result = bench.result
    scored = {key.model for key in result.scored}
    names = [
        name
        for name, model in result.models.items()
        if name in scored
        and (model.inputs(result.task) is result.task.features or (in_part and model.reads_both))
    ]
    if not names:
        raise NotApplicable(NEEDS_A_LEARNER)
    return names


def has_enough(rows: Rows, positions: np.ndarray) -> bool:
    return may_describe_outcomes(rows.facts.iloc[positions])


def drawn_by_outcome(
    rows: Rows, positions: np.ndarray, most: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """About `most` of the positions, sparing the rarer outcome, and the chance that each had."""
    label = rows.label[positions]
    counts = np.bincount(label, minlength=2)
    # Each outcome may fill half of `most`, or all that the other leaves.
    chance = (np.maximum(most / 2, most - counts[::-1]) / counts.clip(1)).clip(max=1)[label]
    is_kept = np.random.default_rng(seed).random(len(positions)) < chance
    return positions[is_kept], chance[is_kept]


def sampled(rows: Rows, positions: np.ndarray, seed: int, most: int = MOST_ROWS) -> Rows:
    """As many rows as can be explained in bounded time, weighted to stand for all."""
    most = min(most, VALUES_A_SAMPLE // max(rows.features.shape[1], 1))
    kept, chance = drawn_by_outcome(rows, positions, most, seed)
    sample = rows[kept]
    return replace(sample, facts=sample.facts.assign(sampling_weight=sample.weight / chance))
