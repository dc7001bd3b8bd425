"""Shapley values of any model, from sampled orders of its features (Štrumbelj and Kononenko)."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

# Feature values sent through the model, which is what its time follows.
VALUE_BUDGET = 100_000_000
VALUES_AT_ONCE = 4_000_000
FEWEST_ORDERS, MOST_ORDERS = 2, 128


def sampled_shapley(
    predict: Callable[[pd.DataFrame], np.ndarray],
    rows: pd.DataFrame,
    reference: pd.DataFrame,
    players: Sequence[Sequence[str]],
    seed: int = 0,
) -> np.ndarray:
    """Each player's (column) part of each row's prediction. A player is a group of columns.

    A walk starts from a reference row and takes on the row's own values, player by player. Each
    order is also walked backwards, which makes interactions of two players exact. All rows share
    their walks, so their parts sum to the prediction less one constant.
    """
    generator = np.random.default_rng(seed)
    affordable = VALUE_BUDGET // (2 * rows.size * (len(players) + 1))
    orders = int(np.clip(affordable, FEWEST_ORDERS, MOST_ORDERS))
    starts = np.resize(generator.permutation(len(reference)), orders)
    turns = np.array([generator.permutation(len(players)) for _ in starts])
    turns, starts = np.vstack([turns, len(players) - 1 - turns]), np.tile(starts, 2)
    both = pd.concat([rows, reference.iloc[starts]], ignore_index=True)
    owner = {column: index for index, player in enumerate(players) for column in player}

    shape = (len(starts), len(players) + 1, len(rows))
    walked, at_once = np.empty(np.prod(shape)), max(VALUES_AT_ONCE // rows.shape[1], 1)
    for first in range(0, len(walked), at_once):
        cells = np.arange(first, min(first + at_once, len(walked)))
        walk, step, row = np.unravel_index(cells, shape)
        mixed = {
            name: values.array.take(
                np.where(turns[walk, owner[str(name)]] < step, row, len(rows) + walk)
            )
            for name, values in both.items()
        }
        walked[cells] = predict(pd.DataFrame(mixed))
    gains = np.diff(walked.reshape(shape), axis=1)
    return np.take_along_axis(gains, turns[:, :, None], axis=1).mean(axis=0).T
