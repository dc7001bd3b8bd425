import numpy as np
import pandas as pd
import pytest

from models_py import Store
from models_py.comparison.copies import share_stays
from models_py.comparison.loading import load_task
from models_py.comparison.stay_prints import Prints
from models_py.evaluation.settings import Settings

pytestmark = pytest.mark.usefixtures("small_models")


def prints(facts, ids=None, series=None):
    series = np.zeros((len(facts), 0)) if series is None else series
    ids = np.arange(len(facts)) if ids is None else ids
    return Prints(ids, facts.astype("uint64"), series.astype("uint64"), np.full(series.shape, 20))


@pytest.mark.parametrize("levels", [2, 10, 100, 10_000])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_independent_sites_are_no_copies_however_coarse(levels, is_sorted):
    generator = np.random.default_rng(levels)
    for sizes in generator.choice([20, 300, 3000], (15, 2)):
        sites = [generator.integers(1, levels + 1, (size, 2)) for size in sizes]
        assert not share_stays(*(prints(np.sort(x, axis=0) if is_sorted else x) for x in sites))


def test_copies_are_found_in_coarse_rows_and_among_other_stays():
    generator = np.random.default_rng(0)
    coarse = generator.integers(1, 4, (500, 3))
    assert share_stays(prints(coarse), prints(coarse, ids=1000 + np.arange(500)))
    assert share_stays(prints(coarse), prints(coarse[100:300], ids=np.arange(100, 300)))
    rich, others = generator.integers(1, 10**9, (2, 500, 4))
    others[:5, :3] = rich[200:205, :3]  # with one concept read differently
    nothing = np.zeros((500, 0))
    assert share_stays(prints(nothing, series=rich), prints(nothing, series=others))


def load(home, **options):
    return load_task(Store(home), Settings("mortality", **options))


def test_a_level_is_kept_only_if_ten_patients_of_one_site_have_it(warehouse, site_rows):
    # Two rows a patient.
    a = site_rows("a").assign(note=["ten"] * 20 + ["nine"] * 18 + [None] * 162)
    b = site_rows("b").assign(note=["ten"] * 2 + ["nine"] * 18 + [None] * 180)
    notes = load(warehouse(a, b)).features["note"]
    assert notes.value_counts().to_dict() == {"ten": 22, "(rare)": 36}
    assert notes.isna().sum() == 162 + 180


def test_a_model_takes_a_rare_level_as_one_that_it_never_saw(warehouse, site_rows, computed):
    rows = site_rows("a").assign(note=[*map(str, range(100)), *["usual"] * 100])
    rows["text"] = rows["patient_id"]
    result = computed(warehouse(rows), strategies=["local"])
    fitted, features = next(iter(result.fitted.values())), result.task.features[:100]
    assert (fitted.risk(features) == fitted.risk(features.assign(note="new", text="new"))).all()


def test_small_hospitals_lose_their_names_and_nothing_else(warehouse, site_rows):
    hospital = pd.Series(["one"] * 2 + ["nine"] * 18 + ["large"] * 178 + [None] * 2)
    rows = site_rows("a").assign(hospital_id=hospital, sex="female")
    task = load(warehouse(rows), site_by="hospital")
    sizes = {site.name: site.cohort_rows for site in task.sites}
    assert sizes == {"a/(small 1)": 18, "a/(small 2)": 2, "a/large": 178}
    assert set(task.features["sex"]) == {"female"}
