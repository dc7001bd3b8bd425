import pytest

from models_py import Store
from models_py.base.errors import WardhouseError
from models_py.bundles.export import export_model
from models_py.bundles.validate import Use, validate
from models_py.comparison.loading import load_task
from models_py.comparison.plan import make_plan
from models_py.evaluation.settings import Settings

SHARING = [{"b", "overlap"}, {"c", "remapped"}]


def test_copies_are_neither_external_nor_pooled_whatever_sites_yml_says(home):
    settings = Settings("notes")
    plan = make_plan(load_task(Store(home), settings), settings)
    for each in plan.comparisons:
        assert not any(pair <= {each.test_site, *each.train_sites} for pair in SHARING)
    assert sum(each.strategy == "external" for each in plan.comparisons) == 5 * 4 - 2 * len(SHARING)
    assert any(note.startswith("b and overlap hold copies") for note in plan.left_out)


def test_a_bundle_is_not_external_at_a_copy_nor_trained_on_both(home):
    store = Store(home)
    bundle = export_model(store, Settings("notes", ["logistic"], sites=["b"], holdout=True))
    found = validate(store, bundle, "sum", Use(sites=["a", "overlap"], disjoint=True))
    standings = {each.site.name: each.standing for each in found.performance}
    assert standings == {"a": "external", "overlap": "may_overlap"}
    with pytest.raises(WardhouseError, match="b and overlap hold copies"):
        export_model(store, Settings("notes", ["logistic"], sites=["b", "overlap"]))
