"""Which site, if any, stands apart from the others in one figure."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import norm

FEWEST_SITES = 3  # of two that differ, neither is the odd one
# The others agree if each lies this near their mean, as a share of the odd site's distance from it.
NEAR = 0.25
UNLIKELY = 0.01
CLEAR_LEAD = 4.0  # in chi-squared: the data are then seven times as likely

Figure = tuple[float, float]  # a value and its variance


def odd_site(figures: Mapping[str, Figure]) -> str | None:
    """The one that differs from the rest beyond chance, while the rest agree."""
    if len(figures) < FEWEST_SITES:
        return None
    value, variance = np.transpose(list(figures.values()))
    variance = np.maximum(variance, 1e-12 * np.ptp(value) ** 2 or 1e-12)  # a share of 0 has none
    beyond_chance = norm.isf(UNLIKELY / 2 / (len(figures) - 1))
    unexplained = {}
    for place, site in enumerate(figures):
        others, weight = np.delete(value, place), 1 / np.delete(variance, place)
        mean = np.average(others, weights=weight)
        gap, strays = abs(value[place] - mean), np.abs(others - mean)
        differs = gap > beyond_chance * np.sqrt(variance[place] + 1 / weight.sum())
        if differs and (strays < np.maximum(NEAR * gap, beyond_chance / np.sqrt(weight))).all():
            unexplained[site] = weight @ strays**2
    # A small third site may fit with either of two that differ.
    best = min(unexplained.values(), default=0)
    likely = [site for site in unexplained if unexplained[site] < best + CLEAR_LEAD]
    return likely[0] if len(likely) == 1 else None
