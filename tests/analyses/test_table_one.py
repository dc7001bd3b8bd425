import numpy as np
import pandas as pd
import pytest
from scipy import stats

from models_py import Store
from models_py.analyses.bench import Bench
from models_py.analyses.report.characteristics import Observations, Population, hidden_levels
from models_py.analyses.report.table_one import compact_table
from models_py.analyses.table_one import section as table_one

pytestmark = pytest.mark.usefixtures("small_models")


@pytest.fixture
def analysed(warehouse, computed):
    def run(*frames, **options):
        home = warehouse(*frames, **options)
        return table_one.run(Bench(computed(home, strategies=["local"], folds=2), Store(home)))

    return run


def tables(section):
    return [table.cells for table in section.tables()]


def sample(values):
    return Observations(np.asarray(values), np.arange(len(values)), np.ones(len(values)))


def test_tests_take_one_stay_a_patient_and_one_of_two_overlapping_sites(analysed, site_rows):
    a, b, c = site_rows("a", 300), site_rows("b"), site_rows("c").eval("lactate = lactate + 2")
    section = analysed(a, b, c, site_rows("twin"), sites={"twin": {"population": "a"}})
    tests = section.data["tests"]
    p = tests.query("feature == 'lactate'").groupby("test")["p_value"].first()
    firsts = [each.drop_duplicates("patient_id") for each in (a, b, c)]
    lactate, had = [each["lactate"] for each in firsts], firsts[0]["label"] == 1
    expected = {
        "anova": stats.f_oneway(*lactate),
        "kruskal_wallis": stats.kruskal(*lactate),
        "mann_whitney": stats.mannwhitneyu(lactate[0][had], lactate[0][~had]),
    }
    for name, result in expected.items():
        assert np.log(p[name]) == pytest.approx(np.log(result.pvalue), rel=1e-4)
    both = pd.concat(firsts, ignore_index=True)
    chi = stats.chi2_contingency(pd.crosstab(both["site"], both["sex"])).pvalue
    assert tests.query("feature == 'sex' and by == 'site'")["p_value"].item() == pytest.approx(chi)
    cells = tables(section)[1].query("Characteristic == 'lactate'")
    assert cells["Pairs that differ"].item() == "a and c; b and c"


def test_a_converted_unit_is_no_difference_between_sites(analysed, site_rows):
    a, b = (
        site_rows(site, 400).eval("magnesium = 2 + lactate / 5").round({"magnesium": 1})
        for site in "ab"
    )
    tests = analysed(a, b.eval("magnesium = magnesium * 0.4114 * 2.4305")).data["tests"]
    found = tests.query("feature == 'magnesium' and test == 'kruskal_wallis'")["p_value"].item()
    assert found == pytest.approx(stats.kruskal(a["magnesium"][::2], b["magnesium"][::2]).pvalue)


def test_the_short_table_leads_with_its_finding(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", events=50))
    (section,) = compact_table(computed(home, strategies=["local"])).values()
    assert section.blocks[0] == "The share with the outcome is 25%."


def test_weights_move_the_figures_and_stop_the_tests_between_sites(analysed, site_rows):
    frames = [site_rows(name, events=50).eval("sampling_weight = 3 - 2 * label") for name in "ab"]
    section = analysed(*frames)
    assert tables(section)[0].iloc[1, :3].tolist() == ["With the outcome", "10%", "10%"]
    tests = section.data["tests"].query("feature == 'lactate'").groupby("by")["p_value"].count()
    assert tests.to_dict() == {"outcome": 2, "site": 0}


def test_a_rare_category_is_neither_named_nor_left_over(analysed, site_rows):
    rows = site_rows("a").assign(sex=["rare"] * 4 + ["female"] * 60 + ["male"] * 136)
    by_site, by_outcome = tables(analysed(rows))
    assert by_site.iloc[3:5, 0].str.strip().tolist() == ["male", "lactate"]
    assert by_site.iloc[3, 1] == "68%"
    assert by_outcome.query("Characteristic == 'sex'")["p"].item() == "withheld"


def test_what_is_withheld_never_sums_to_a_small_count():
    generator = np.random.default_rng(0)
    for counts in generator.choice([0, 0, 3, 9, 10, 25], size=(300, 2, 5)):
        groups = [sample(np.repeat(list("abcde"), row).astype(object)) for row in counts]
        is_hidden = np.isin(list("abcde"), list(hidden_levels(groups)))
        for row in counts:
            assert not any(0 < count < 10 for count in row[~is_hidden])
            assert is_hidden[row > 0].all() or not 0 < row[is_hidden].sum() < 10


@pytest.mark.parametrize(
    ("patients", "text"), [(19, "withheld"), (39, "19.0"), (41, "20 (10\N{EN DASH}30)")]
)
def test_a_quantile_needs_ten_patients_beyond_it(patients, text):
    assert sample(np.arange(float(patients))).middle() == text


def test_a_year_is_not_rounded_to_its_decade():
    assert sample(np.repeat([2023.0, 2024, 2025], 20)).middle() == "2024 (2023\N{EN DASH}2025)"


def test_an_hourly_task_counts_each_patient_at_their_first_hour(warehouse, site_rows, computed):
    first = site_rows("a", events=0)
    later = site_rows("a", events=30, seed=1).assign(prediction_minute=1500)
    population = Population(computed(warehouse(first, later), strategies=["local"]).task)
    assert population.sample("lactate").values == pytest.approx(first["lactate"][::2], abs=1e-6)
    assert population.label.sum() == 30


def test_a_number_that_starts_at_one_is_no_flag(warehouse, site_rows, computed):
    first = site_rows("a").assign(hours_in_unit=1.0, always_one=1.0, ventilated=1.0)
    later = first.assign(prediction_minute=1500, hours_in_unit=2.0, ventilated=0.0)
    population = Population(computed(warehouse(first, later), strategies=["local"]).task)
    assert population.sample("hours_in_unit").is_numeric
    assert population.sample("always_one").is_numeric
    assert set(population.sample("ventilated").values) == {"yes"}
