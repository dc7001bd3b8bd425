from collections.abc import Sequence

from models_py.comparison.sites import Site
from models_py.comparison.strategies import external

LABEL = "Augmented"
DESCRIPTION = "Trained on the test site's other patients and one other site."


def training_sets(test_site: Site, sites: Sequence[Site]) -> list[list[Site]]:
    return [[test_site, *other] for other in external.training_sets(test_site, sites)]
