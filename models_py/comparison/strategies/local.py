from collections.abc import Sequence

from models_py.comparison.sites import Site

LABEL = "Local"
DESCRIPTION = "Trained on other patients of the site where it is tested."


def training_sets(test_site: Site, sites: Sequence[Site]) -> list[list[Site]]:
    return [[test_site]]
