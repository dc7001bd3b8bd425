from collections.abc import Sequence

from models_py.comparison.sites import Site, partners

LABEL = "Leave one out"
DESCRIPTION = "Trained on the other sites together, bar any that overlap, and applied unchanged."


def training_sets(test_site: Site, sites: Sequence[Site]) -> list[list[Site]]:
    others = partners(test_site, sites)
    return [others] if others else []
