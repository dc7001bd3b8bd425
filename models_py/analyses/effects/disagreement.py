"""Rank concepts by how far sites disagree on their effect, beyond chance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm

from models_py.analyses.effects.odd_site import odd_site
from models_py.analyses.effects.site_fits import SiteEffect
from models_py.analyses.effects.slopes import Term

# The chance of any false alarm in a ranking, over all its features and sites.
FALSE_ALARM = 0.05
COLUMNS = [
    *("feature", "concept", "is_flagged", "is_reversed", "excess", "q", "degrees", "p_value"),
    *("p_adjusted", "level", "lowest_site", "lowest_slope", "highest_site", "highest_slope"),
    "odd_site",
]


def combined(effects: Sequence[SiteEffect]) -> SiteEffect:
    """The sites' mean effect, weighted by precision."""
    variance = 1 / sum(1 / effect.variance for effect in effects)
    precision = np.sum([effect.precision for effect in effects], axis=0)
    shape = np.linalg.pinv(precision) @ np.sum(
        [effect.precision @ effect.shape for effect in effects], axis=0
    )
    slope = variance * sum(effect.slope / effect.variance for effect in effects)
    return SiteEffect(slope, variance, shape, precision)


def heterogeneity(effects: Sequence[SiteEffect]) -> tuple[float, int, float]:
    """Cochran's Q of the shapes, its degrees of freedom and its p-value."""
    mean = combined(effects)
    gaps = [effect.shape - mean.shape for effect in effects]
    q = sum(gap @ effect.precision @ gap for gap, effect in zip(gaps, effects, strict=True))
    terms = [np.count_nonzero(effect.precision.diagonal()) for effect in effects]
    degrees = int(sum(terms) - max(terms))
    return float(q), degrees, float(chi2.sf(q, degrees))


def is_opposed(effects: Sequence[SiteEffect]) -> bool:
    """Risk rises at one site and falls at another, each beyond chance."""
    scores = [effect.slope / np.sqrt(effect.variance) for effect in effects]
    return bool(min(max(scores), -min(scores)) > norm.isf(FALSE_ALARM / len(effects)))


def leading(tests: pd.DataFrame) -> pd.DataFrame:
    """Each concept's clearest column, with Simes's p-value over all of its columns."""
    tests = tests.sort_values(["p_value", "q"], ascending=[True, False])
    concepts = tests.groupby("concept", sort=False)["p_value"]
    simes = tests["p_value"] * concepts.transform("size") / (concepts.cumcount() + 1)
    p_value = simes.groupby(tests["concept"]).transform("min")
    return tests.assign(p_value=p_value).drop_duplicates("concept")


def disagreement(terms: Sequence[Term]) -> pd.DataFrame:
    """A row per concept that two sites or more can speak to, in rank order."""
    tests = [_test(term) for term in terms if len(term.at) > 1]
    if not tests:
        return pd.DataFrame(columns=COLUMNS)
    table = leading(pd.DataFrame(tests))
    table["p_adjusted"] = (table["p_value"] * len(table)).clip(upper=1)
    table["is_flagged"] = table["p_adjusted"] < FALSE_ALARM
    table["is_reversed"] &= table["is_flagged"]
    table["odd_site"] = table["odd_site"].where(table["is_flagged"])
    return table.sort_values(["p_value", "q"], ascending=[True, False], ignore_index=True)[COLUMNS]


def _test(term: Term) -> dict:
    effects = list(term.at.values())
    q, degrees, p_value = heterogeneity(effects)
    lowest, *_, highest = sorted(term.at, key=lambda site: term.at[site].slope)
    return {
        "feature": term.feature,
        "concept": term.concept,
        "level": term.level,
        "is_reversed": is_opposed(effects),
        "excess": max(1 - degrees / q, 0) if q else 0.0,  # Higgins's I²
        "q": q,
        "degrees": degrees,
        "p_value": p_value,
        "lowest_site": lowest,
        "lowest_slope": term.at[lowest].slope,
        "highest_site": highest,
        "highest_slope": term.at[highest].slope,
        "odd_site": odd_site({site: (it.slope, it.variance) for site, it in term.at.items()}),
    }
