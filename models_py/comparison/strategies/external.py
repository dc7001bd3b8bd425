from collections.abc import Sequence

from models_py.comparison.sites import Site

LABEL = "External"
DESCRIPTION = "Trained at one other site and applied unchanged."


def training_sets(test_site: Site, sites: Sequence[Site]) -> list[list[Site]]:
    return [[site] for site in sites if not site.overlaps(test_site)]
