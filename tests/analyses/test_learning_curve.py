import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from models_py import Store
from models_py.analyses import analyse
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.learning_curve import section as learning_curve
from models_py.analyses.learning_curve.crossing import BreakEven, break_even
from models_py.analyses.learning_curve.samples import sample
from models_py.base.errors import WardhouseError
from models_py.comparison.loading import load_task
from models_py.evaluation.settings import Settings

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.mark.parametrize(
    ("lead", "size", "words"),
    [
        ([-1, 1, -1, 1], 800, "about 800"),  # an early crossing that does not last is none
        ([-1, 0, 1, 1], 200, "about 200"),
        ([1, 1, 1, 1], 100, "100 or fewer"),
        ([1, 1, 1, -1], np.inf, "more than 800"),
    ],
)
def test_break_even_is_where_the_lead_starts_to_last(lead, size, words):
    found = break_even([100, 200, 400, 800], np.tile(np.array(lead, dtype=float)[:, None], 5))
    assert found[:3] == (size, size, size)
    assert found.text() == words


def test_the_interval_of_break_even_may_be_open():
    found = break_even([100, 200], np.array([[-1.0, 1, -1, -1, np.nan], [1, 1, 1, -1, 1]]))
    assert found.share_reached == pytest.approx(2 / 3)
    assert found.text() == "unclear from the sizes tried (100 to 200)"


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        ((np.inf, 400, np.inf), "more than 800, though 400 may do"),
        ((100, 100, 400), "100 or fewer, though it may take 400"),
        ((400, 200, np.inf), "about 400, though 200 may do or it may take more than 800"),
    ],
)
def test_break_even_says_what_its_interval_allows(sizes, words):
    assert BreakEven(*sizes, 0.5, smallest_size=100, largest_size=800).text() == words


@pytest.mark.parametrize("split", [{}, {"holdout": True}, {"five_by_five": True}])
def test_samples_are_nested_whole_patients_who_are_not_tested(warehouse, site_rows, split):
    rows = site_rows("a", 1600).assign(hospital_id=np.tile(["x", "x", "x", "y"], 400))
    home = warehouse(rows, site_rows("b", 600))
    options = {"curve_sizes": [60, 200, 5000], "curve_external_patients": 150} | split
    settings = Settings("mortality", site_by="hospital", **options)
    task = load_task(Store(home), settings)
    samples, patient = sample(task, task.sites[0], settings), task.rows["patient"].to_numpy()
    assert samples.sizes[:2] == [60, 200] and 400 <= samples.sizes[2] <= 650
    assert len(set(patient[samples.external])) == 150
    assert not set(patient[samples.external]) & set(patient[task.positions("a/x")])
    for draw in samples.draws:
        assert set(draw.local[60]) < set(draw.local[200])
        for size, local in draw.local.items():
            assert len(set(patient[local])) == size
            assert np.isin(patient[task.positions("a/x")], patient[local]).sum() == len(local)
            assert not set(patient[local]) & set(patient[draw.test])


def test_external_rows_with_a_reversed_effect_never_help(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 900), site_rows("b", 1500).eval("lactate = -lactate"))
    result = computed(home, curve_sizes=[50, 200], curve_repeats=2, curve_sites=["a"])
    section = learning_curve.run(Bench(result, Store(home)))
    found = section.data["break_even"].set_index(["training", "versus"])
    assert found.loc[("local", "pooled"), ["patients", "ci_high"]].tolist() == [50, 50]
    external = result.predictions.query("strategy == 'external' and test_site == 'a' and fold < 2")
    expected = [roc_auc_score(f["label"], f["prediction"]) for _, f in external.groupby("fold")]
    line = section.data["points"].query("training == 'external'")["auroc"]
    assert line.tolist() == pytest.approx([np.mean(expected)] * 2)


def test_external_rows_from_the_same_population_keep_helping(warehouse, site_rows, computed):
    home = warehouse(*(site_rows(*each, noise_features=30) for each in [("a", 900), ("b", 3000)]))
    result = computed(home, strategies=["local"], curve_sizes=[30, 60], curve_sites=["a"])
    found = learning_curve.run(Bench(result, Store(home))).data["break_even"]
    assert np.isinf(found.query("training == 'local'")["patients"]).all()


def test_a_tiny_site_gets_a_reason_and_bad_sizes_an_error(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", events=8))
    with pytest.raises(NotApplicable, match="too few"):
        learning_curve.run(Bench(computed(home), Store(home)))
    with pytest.raises(WardhouseError, match="`curve_sizes`"):
        Settings("mortality", curve_sizes=[500])


def test_sizes_count_the_patients_that_a_sampled_one_stands_for(warehouse, site_rows):
    rows = site_rows("a", 1200).assign(sampling_weight=10.0)
    settings = Settings("mortality", curve_sizes=[1000, 3000])
    task = load_task(Store(warehouse(rows)), settings)
    local = sample(task, task.sites[0], settings).draws[0].local
    found = {size: task.rows["patient"].iloc[own].nunique() for size, own in local.items()}
    assert found == {1000: 100, 3000: 300}


def test_a_clinical_score_has_no_break_even(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 400), site_rows("b", 400))
    options = {"strategies": ["local"], "curve_sizes": [50, 100], "curve_sites": ["a"]}
    result = computed(home, models=["news", "logistic"], curve_repeats=1, **options)
    found = learning_curve.run(Bench(result, Store(home))).data["break_even"]
    assert set(found["model"]) == {"logistic"}


def test_a_misspelt_site_is_refused_before_any_fit(warehouse, site_rows):
    settings = Settings("mortality", analyses=["learning_curve"], curve_sites=["aa"])
    with pytest.raises(WardhouseError, match="`curve_sites`"):
        analyse(settings, warehouse(site_rows("a")))
