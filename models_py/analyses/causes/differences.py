"""How a hospital's inputs differ, beyond chance, from those that its model learnt on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats import norm

from models_py.analyses.causes.traveller import Traveller
from models_py.analyses.effects.charting import (
    FREQUENCY_SIGNS,
    LESS_OFTEN,
    MORE_OFTEN,
    SMALLEST_SHIFT,
)
from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.effects.slopes import Term, site_effects, standardised
from models_py.analyses.effects.transfer import DIFFERS, REVERSED, rank_concepts
from models_py.comparison.gaps import NOTABLE_UNSHARED
from models_py.learning.rows import Rows

# Regressions at every site are costly, so only the concepts that a model misjudges most get them.
MOST_SUSPECTS, SUSPECT_FROM = 3, 3.0  # a z-score
REGRESSED_ROWS = 12_000
# Another unit widens the range several times over, or less but moves all of it, as Fahrenheit does.
FAR_WIDER, WIDER = 3.0, 1.5
MISSING_GAP = 0.1


class Kind(Enum):
    """Where hospitals see one input differently, the earliest is the likeliest cause."""

    SCALE = auto()
    CODING = auto()
    MISSING = auto()
    EFFECT = auto()
    FREQUENCY = auto()
    VALUES = auto()
    MISJUDGED = auto()  # by a given model, whose own patients are not here to compare with
    # The rest are of no one input.
    RATE = auto()
    CASE_MIX = auto()
    SIZE = auto()


@dataclass(frozen=True)
class Difference:
    kind: Kind
    concept: str = ""
    feature: str = ""  # the concept's clearest column
    is_less_measured: bool = False


def misfits(traveller: Traveller) -> pd.DataFrame:
    """By concept, worst first: its `feature`, and the `z` of what the model misses of it."""
    here = traveller.sides[0]
    terms, values = standardised(here.rows.features, here.rows.records)
    if not terms:
        return pd.DataFrame(columns=["feature", "z", "p_adjusted"])
    values = np.nan_to_num(values)
    scores = RegressionSample(here.rows).scores(np.vstack([values, values**2]), here.log_odds)
    names = [(term.concept, term.feature) for term in terms]
    table = pd.DataFrame(2 * names, columns=["concept", "feature"]).assign(z=np.abs(scores))
    table["p_adjusted"] = 2 * norm.sf(table["z"]) * len(table)
    return table.sort_values("z", ascending=False).drop_duplicates("concept").set_index("concept")


def suspects_effects(travellers: Sequence[Traveller], misfit: Sequence[pd.DataFrame]) -> list[Term]:
    suspects = {name for it in misfit for name in it.index[it["z"] > SUSPECT_FROM][:MOST_SUSPECTS]}
    result = travellers[0].bench.result
    sites = {site: it.positions(site) for it in travellers for site in it.compared}
    if not suspects or len(sites) < 2:
        return []
    return site_effects(travellers[0].rows, sites, result.settings.seed, suspects, REGRESSED_ROWS)


def differences(
    traveller: Traveller, misfit: pd.DataFrame, terms: list[Term], hospitals: int
) -> list[Difference]:
    """The weightiest first. So many `hospitals` share one chance of a false alarm."""
    found = {}
    if traveller.references:
        here, source = traveller.sides
        ranking = rank_concepts(here, source, terms, traveller.site, hospitals)
        for row in ranking[ranking["is_flagged"]].to_dict("records"):
            kind = _kind(traveller, row["feature"], row["finding"])
            if kind in (Kind.VALUES, Kind.FREQUENCY) and not _is_shift(traveller, row["feature"]):
                continue
            is_less = row["finding"] == LESS_OFTEN
            found[row["concept"]] = Difference(kind, row["concept"], row["feature"], is_less)
        found |= {it.concept: it for it in _coded_differently(here.rows, source.rows)}
    if not traveller.sources:
        misjudged = misfit.loc[misfit["p_adjusted"] * hospitals < FALSE_ALARM, "feature"]
        for concept, feature in misjudged[:MOST_SUSPECTS].items():
            found.setdefault(concept, Difference(Kind.MISJUDGED, str(concept), feature))
    return list(found.values())


def _coded_differently(here: Rows, source: Rows) -> Iterator[Difference]:
    """To a model, a category that it never saw is as good as missing."""
    for name, values in here.features.select_dtypes("category").items():
        seen = source.features[name].dropna()
        is_unseen = values.notna() & ~values.isin(seen)
        if len(seen) and np.average(is_unseen, weights=here.weight) >= NOTABLE_UNSHARED:
            concept = here.records[str(name)].concept
            yield Difference(Kind.CODING, concept, str(name), is_less_measured=True)


def _kind(traveller: Traveller, feature: str, finding: str) -> Kind:
    task = traveller.bench.result.task
    pairs = product([traveller.site], traveller.references)
    if any(on_other_scales(traveller, feature, *pair) for pair in pairs):
        return Kind.SCALE
    if finding in (REVERSED, DIFFERS):
        return Kind.EFFECT
    if finding not in (MORE_OFTEN, LESS_OFTEN):
        return Kind.VALUES
    gaps = [side.rows.features[feature].isna().mean() for side in traveller.sides]
    is_frequency = task.records[feature].aggregate in FREQUENCY_SIGNS
    return Kind.FREQUENCY if is_frequency and np.ptp(gaps) < MISSING_GAP else Kind.MISSING


def _is_shift(traveller: Traveller, feature: str) -> bool:
    """Not if only its shape differs. Nor if it is a number such as age, which nobody measures."""
    here, there = (side.rows for side in traveller.sides)
    if here.records[feature].kind == "static" and is_numeric_dtype(here.features[feature]):
        return False
    both = pd.concat([here.features[[feature]], there.features[[feature]]])
    values = np.ma.masked_invalid(standardised(both, here.records)[1]).reshape(-1, len(both))
    first = np.ma.average(values[:, : len(here.label)], axis=1, weights=here.weight)
    second = np.ma.average(values[:, len(here.label) :], axis=1, weights=there.weight)
    return bool(np.ma.filled(abs(first - second) >= SMALLEST_SHIFT, False).any())


def on_other_scales(traveller: Traveller, feature: str, first: str, second: str) -> bool:
    task = traveller.bench.result.task
    record, values = task.records[feature], task.features[feature]
    is_practice = record.kind == "treatment" or record.aggregate in FREQUENCY_SIGNS
    if is_practice or not is_numeric_dtype(values):
        return False
    known = [
        values.iloc[traveller.positions(site)].dropna().to_numpy(float) for site in (first, second)
    ]
    if not all(map(len, known)):
        return False
    marks = (np.quantile(at_site, [0.1, 0.5, 0.9]) for at_site in known)
    narrow, wide = sorted(marks, key=np.ptp)
    if not np.diff(narrow).all():  # mostly one value, so it has no scale
        return False
    is_apart = wide[0] > narrow[-1] or wide[-1] < narrow[0]
    is_far_wider = (np.diff(wide) >= FAR_WIDER * np.diff(narrow)).all()
    return bool(is_far_wider or (is_apart and np.ptp(wide) >= WIDER * np.ptp(narrow)))
