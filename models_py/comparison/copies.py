"""Which sites hold copies of each other's stays.

Stays are paired in several ways, and the pairs that are alike are counted. With coarse data many
are alike by chance, so each way has control pairs, of which independent sites give as many or more.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from models_py.comparison.sites import Site
from models_py.comparison.stay_prints import Prints, read_prints
from models_py.sources.sites import read_sites
from models_py.warehouse.store import Store

Pairs = tuple[np.ndarray, np.ndarray]  # positions among both sites' stays, the first site's first

ALIKE_SHARE = 2 / 3  # another mapping may read some columns differently
BY_CHANCE = 1e-6  # 20 pairs and no control
# So many equal values are no accident, and fewer such stays will do.
TELLING_VALUES, TELLING_STAYS = 50, 5


def with_copies(store: Store, sites: Sequence[Site], task_facts: pd.DataFrame) -> list[Site]:
    wholes = sorted({site.whole for site in sites if site.cohort_rows})
    copies = find_copies(store, wholes, task_facts)
    return [replace(site, shares_stays_with=copies.get(site.whole, ())) for site in sites]


def find_copies(
    store: Store, sites: Sequence[str], task_facts: pd.DataFrame | None = None
) -> dict[str, tuple[str, ...]]:
    """For each site, the others with which it evidently shares stays."""
    if len(sites) < 2:
        return dict.fromkeys(sites, ())
    with store.reading([]) as connection:
        prints = read_prints(connection, sites, task_facts)
    return copies_among(prints, _folders(store))


def copies_among(
    prints: Mapping[str, Prints], folders: Mapping[str, Path] | None = None
) -> dict[str, tuple[str, ...]]:
    copies: dict[str, tuple[str, ...]] = dict.fromkeys(prints, ())
    for first, second in combinations(prints, 2):
        is_one_folder = bool(folders and folders.get(first, first) == folders.get(second, second))
        if share_stays(prints[first], prints[second], is_one_folder):
            copies[first] += (second,)
            copies[second] += (first,)
    return copies


def _folders(store: Store) -> dict[str, Path]:
    workspace = store.workspace
    sites = read_sites(workspace) if workspace.sites_file.exists() else {}
    return {name: workspace.resolve(site.path).resolve() for name, site in sites.items()}


def share_stays(first: Prints, second: Prints, is_one_folder: bool = False) -> bool:
    """In one folder, a stay's facts tell it, whatever two mappings make of its measurements."""
    has_fact = first.facts.any(axis=0) & second.facts.any(axis=0)
    has_series = first.series.any(axis=0) & second.series.any(axis=0)
    facts = np.vstack([first.facts[:, has_fact], second.facts[:, has_fact]])
    series = np.vstack([first.series[:, has_series], second.series[:, has_series]])
    sizes = np.vstack([first.sizes[:, has_series], second.sizes[:, has_series]])

    def alike(pairs: Pairs) -> tuple[int, int]:
        """How many pairs are alike, and how many of those are telling. All facts count as one."""
        equal_facts, recorded_facts = (flags.sum(axis=1) for flags in _compared(facts, pairs))
        equal, recorded = _compared(series, pairs)
        share = equal_facts / np.maximum(recorded_facts, 1)
        columns = recorded.sum(axis=1) + (recorded_facts > 0)
        is_alike = (equal.sum(axis=1) + share) / np.maximum(columns, 1) >= ALIKE_SHARE
        is_alike |= is_one_folder & (share == 1)
        is_telling = (equal * sizes[pairs[0]]).sum(axis=1) >= TELLING_VALUES
        return int(is_alike.sum()), int((is_alike & is_telling).sum())

    for pairs, controls in _pairings(first, second, facts, series):
        matches, telling = alike(pairs)
        if matches < TELLING_STAYS:
            continue
        usual, usually_telling = alike(controls)
        if telling >= TELLING_STAYS and not usually_telling:
            return True
        if bdtrc(matches - 1, matches + usual, 0.5) < BY_CHANCE:  # sign test
            return True
    return False


def _compared(hashes: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """By pair and column: whether the two are equal, and whether both are recorded."""
    one, other = hashes[pairs[0]], hashes[pairs[1]]
    recorded = (one > 0) & (other > 0)
    return recorded & (one == other), recorded


def _pairings(
    first: Prints, second: Prints, facts: np.ndarray, series: np.ndarray
) -> Iterator[tuple[Pairs, Pairs]]:
    start, size = len(first.ids), len(second.ids)
    # By id, and by place in the files. The controls are the next stays, in case both are sorted.
    by_id = np.intersect1d(first.ids, second.ids, return_indices=True)[1:]
    for one, other in (by_id, (np.arange(min(start, size)),) * 2):
        yield (one, start + other), (one, start + (other + 1) % max(size, 1))
    # By contents that just two stays have. However independent sites differ, such stays are at
    # least as likely to be at one site as at both.
    for key in (_together(np.hstack([facts, series])), _together(facts), *series.T):
        order = np.argsort(key, kind="stable")
        values, at, counts = np.unique(key[order], return_index=True, return_counts=True)
        at = at[(counts == 2) & (values > 0)]
        one, other = order[at], order[at + 1]
        across = (one < start) & (other >= start)
        yield (one[across], other[across]), (one[~across], other[~across])


def _together(hashes: np.ndarray) -> np.ndarray:
    """One hash a row. The sum wraps around, which costs no bit if the weights are odd."""
    weights = np.random.default_rng(0).integers(2**63, size=hashes.shape[1], dtype=np.uint64)
    return hashes @ (2 * weights + 1)
