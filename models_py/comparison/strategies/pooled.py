from collections.abc import Sequence

from models_py.comparison.sites import Site, partners

LABEL = "Pooled"
DESCRIPTION = "Trained on the test site's other patients and the other sites, bar any that overlap."


def training_sets(test_site: Site, sites: Sequence[Site]) -> list[list[Site]]:
    others = partners(test_site, sites)
    return [[test_site, *others]] if others else []
