"""Rank concepts by how far a model from other sites misreads them at this one."""

from operator import itemgetter

import numpy as np
import pandas as pd

from models_py.analyses.effects.charting import FINDINGS_A_CONCEPT, charting
from models_py.analyses.effects.disagreement import (
    FALSE_ALARM,
    combined,
    heterogeneity,
    is_opposed,
    leading,
)
from models_py.analyses.effects.explained import Explained
from models_py.analyses.effects.slopes import Term

MEAN_DEVIATION = np.sqrt(2 / np.pi)  # of a standard normal
REVERSED, DIFFERS = "effect reversed", "effect differs"
FINDING = ["feature", "concept", "finding", "distortion", "p_value", "matters"]


def rank_concepts(
    here: Explained, source: Explained, terms: list[Term], site: str, sites: int
) -> pd.DataFrame:
    """A row per concept, with its weightiest finding. `sites` rankings share one false alarm.

    `distortion` is about how far that finding moves a row's log-odds, on average.
    """
    sources = set(source.rows.facts["site"])
    effects = _effects(terms, site, sources)
    tests = sites * (1 + FINDINGS_A_CONCEPT) * here.parts.shape[1]
    changed = [concept for _, concept, *_, p_value, _ in effects if p_value * tests < FALSE_ALARM]
    table = pd.DataFrame([*effects, *charting(here, source, changed)], columns=FINDING)
    table["p_adjusted"] = (table["p_value"] * tests).clip(upper=1)
    table["is_flagged"] = (table["p_adjusted"] < FALSE_ALARM) & table.pop("matters")
    # Only what is beyond chance is ranked by its size.
    table["size"] = table["distortion"].where(table["p_adjusted"] < FALSE_ALARM, 0)
    table = table.sort_values(["is_flagged", "size", "p_value"], ascending=[False, False, True])
    return table.drop(columns="size").drop_duplicates("concept", ignore_index=True)


def _effects(terms: list[Term], site: str, sources: set[str]) -> list[list]:
    tests = []
    for term in terms:
        others = [effect for name, effect in term.at.items() if name in sources]
        if site not in term.at or not others:
            continue
        pair = [term.at[site], combined(others)]
        # Two sources with opposite slopes combine into a U, one arm of which fits any site.
        rivals = [pair[1], *others] if len(others) > 1 else others
        q, _, p_value = min((heterogeneity([pair[0], it]) for it in rivals), key=itemgetter(2))
        tests.append(
            {
                "feature": term.feature,
                "concept": term.concept,
                "finding": REVERSED if is_opposed(pair) else DIFFERS,
                "distortion": MEAN_DEVIATION * abs(pair[0].slope - pair[1].slope),
                "p_value": min(p_value * len(rivals), 1),
                "matters": True,
                "q": q,
            }
        )
    return leading(pd.DataFrame(tests))[FINDING].to_numpy().tolist() if tests else []
