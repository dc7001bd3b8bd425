"""False alarms and finds of the check for copied stays, on a workspace of different sites."""

import argparse
import time
from dataclasses import astuple, replace
from itertools import combinations

import numpy as np

from models_py import Store
from models_py.comparison.copies import find_copies, share_stays
from models_py.comparison.stay_prints import Prints, read_prints

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("home")
parser.add_argument("--by", default="site", help="the column of core.stays that makes the groups")
arguments = parser.parse_args()
store, generator = Store(arguments.home), np.random.default_rng(0)
with store.reading([]) as connection:
    stays = connection.sql(f"select site, {arguments.by} as part from core.stays order by stay_id")
    parts = {str(site): own["part"].to_numpy() for site, own in stays.df().groupby("site")}
started = time.monotonic()
copies = {site: found for site, found in find_copies(store, list(parts)).items() if found}
print(f"{sum(map(len, parts.values())):,} stays in {time.monotonic() - started:.1f} s: {copies}")
with store.reading([]) as connection:
    prints = read_prints(connection, list(parts))


def taken(whole: Prints, rows: np.ndarray) -> Prints:
    """Those stays, renumbered."""
    return replace(Prints(*(each[rows] for each in astuple(whole))), ids=np.arange(len(rows)))


groups = [
    taken(prints[site], np.flatnonzero(part == name))
    for site, part in parts.items()
    for name in sorted(set(part))
]
coarse = [
    replace(each, facts=each.facts[:, :2], series=each.series[:, :0], sizes=each.sizes[:, :0])
    for each in groups
]
for name, sites in (("all data", groups), ("age and sex alone", coarse)):
    alarms = [share_stays(*pair) for pair in combinations(sites, 2)]
    print(f"False alarms, {name}: {sum(alarms)} of {len(alarms)} pairs")
for shared in (0, 5, 25, 100):
    found = []
    for whole in groups:
        order, half = generator.permutation(len(whole.ids)), len(whole.ids) // 2
        other = generator.permutation(order[max(half - shared, 0) :])
        found.append(share_stays(taken(whole, order[:half]), taken(whole, other)))
    print(f"Halves that share {shared} renumbered stays: {sum(found)} of {len(found)} found")
