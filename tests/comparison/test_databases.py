"""A site whose format does not say whose patients it holds."""

import pytest

from models_py.comparison.sites import Site
from models_py.sources.landing.databases import database_name
from models_py.sources.landing.formats import population_of

pytestmark = pytest.mark.usefixtures("small_models")


def site(name, population, disjoint_from=()):
    return Site(name, "omop", name, population, False, disjoint_from, "assumed", 100)


def declared(name, database):
    return site(name, population_of(database_name(database)))


@pytest.mark.parametrize(
    ("first", "second", "overlaps"),
    [
        (site("a", "unknown"), site("b", "eicu"), True),
        (site("a", "unknown", ("b",)), site("b", "unknown"), False),
        (declared("a", "MIMIC-IV"), declared("b", "mimic_iii"), True),
        (declared("a", "St Mary"), declared("b", "st_mary"), True),
        (declared("a", "St Mary"), declared("b", "Charité"), False),
    ],
)
def test_who_may_share_patients(first, second, overlaps):
    assert first.overlaps(second) == second.overlaps(first) == overlaps


@pytest.mark.parametrize("name", ["mimic", "mimic4", "mimic_iv_ed", "AmsterdamUMCdb"])
def test_a_misspelt_public_database_is_refused(name):
    with pytest.raises(ValueError, match="looks like a public database"):
        database_name(name)
