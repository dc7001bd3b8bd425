import pytest

from models_py.bundles.file import load
from models_py.bundles.fit_check import release_cautions
from models_py.comparison.provenance import versions
from models_py.sources.landing.databases import may_share_across_workspaces
from tests.bundles.models import VERSION_1


@pytest.mark.parametrize(
    ("first", "second", "may_share"),
    [
        ("local:ours", "local:ours_2027", True),
        ("local:ours", "north_general", True),
        ("local:ours", "unknown", True),
        ("local:ours", "beth_israel", False),
        ("north_general", "south_general", False),
        ("eicu", "eicu", True),
    ],
)
def test_an_extract_that_names_no_database_is_external_only_to_public_ones(
    first, second, may_share
):
    assert may_share_across_workspaces(first, second) == may_share
    assert may_share_across_workspaces(second, first) == may_share


def test_another_release_is_named():
    card = load(VERSION_1 / "tree.json")[0].card
    assert not list(release_cautions(card.model_copy(update={"versions": versions()})))
    (caution,) = release_cautions(card.model_copy(update={"versions": {"wardhouse": "0.0.0"}}))
    assert "Wardhouse 0.0.0" in caution
