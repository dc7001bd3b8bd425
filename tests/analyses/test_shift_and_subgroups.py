import re
from urllib.parse import unquote

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from models_py import Store
from models_py.analyses import analyse, robustness
from models_py.analyses.bench import Bench
from models_py.analyses.inputs import blanked, inputs_of
from models_py.analyses.shift import distances
from models_py.analyses.subgroups import section as subgroups
from models_py.analyses.subgroups.groupings import levels
from models_py.analyses.views import views
from models_py.base.errors import WardhouseError
from models_py.base.project import SEEDS
from models_py.evaluate import app
from models_py.evaluation.settings import Settings
from models_py.learning.rows import Rows
from models_py.warehouse.ingredients import ingredients
from tests.hand_made import auroc_within_folds, records_of, with_stay_columns

pytestmark = pytest.mark.usefixtures("small_models")


def _rows(weight=None, **features):
    table = pd.DataFrame(features)
    facts = pd.DataFrame({"patient": range(len(table))})
    return Rows(table, facts if weight is None else facts.assign(sampling_weight=weight))


def test_smd_and_kl_follow_their_definitions():
    a, b = np.repeat([0.0, 1.0], [60, 40]), np.repeat([0.0, 1.0], [180, 20])
    found = distances.differences({"a": _rows(x=a), "b": _rows(x=b)}).set_index("site")
    smd = (0.4 - 0.1) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    p, q = np.array([60.5, 40.5]) / 101, np.array([180.5, 20.5]) / 201
    assert found["smd"].tolist() == pytest.approx([smd, -smd])
    assert found["kl"].tolist() == pytest.approx([p @ np.log(p / q), q @ np.log(q / p)])


@pytest.mark.parametrize("values_a_mean", [1, 3])
def test_the_same_values_in_a_converted_unit_have_no_divergence(values_a_mean):
    measured = np.random.default_rng(0).normal(2, 0.3, (3000, values_a_mean)).round(1)
    charted = measured.mean(axis=1).astype("float32")
    found = distances.differences({"a": _rows(x=charted), "b": _rows(x=charted * 0.4114 * 2.4305)})
    assert found["kl"].tolist() == pytest.approx([0, 0], abs=1e-4)


def test_a_weighted_sample_matches_its_population():
    sample = _rows(x=np.repeat([0.0, 1.0], 50), weight=np.repeat([4.0, 1.0], 50))
    found = distances.differences({"a": sample, "b": _rows(x=np.repeat([0.0, 1.0], [200, 50]))})
    assert (found["smd"] == 0).all()


def test_hull_coverage_is_the_share_inside_and_has_a_direction():
    generator = np.random.default_rng(0)
    square = np.vstack([[[0, 0], [0, 1], [1, 0], [1, 1]], generator.random((30, 2))])
    wide = generator.uniform(-1, 2, (500, 2))
    sites = {name: _rows(x=p[:, 0], y=p[:, 1]) for name, p in [("square", square), ("wide", wide)]}
    expected = {"wide": ((wide >= 0) & (wide <= 1)).all(axis=1).mean(), "square": 1}
    for chosen in (["x", "y"], []):  # two components of two features only turn the plane
        found = distances.coverage(sites, chosen).set_index("site")["inside"]
        assert found.to_dict() == pytest.approx(expected)


def test_shift_puts_a_planted_change_first_and_hides_what_few_have(warehouse, site_rows):
    a, b = site_rows("a", 400).assign(rare_drug=0.0), site_rows("b", 300).assign(rare_drug=0.0)
    b["noise_1"] += 1
    b.loc[:5, ["rare_drug", "lactate"]] = [1, 50]
    options = {"models": ["news"], "strategies": ["local"], "hull_features": ["lactate", "noise_0"]}
    b = pd.concat([b[:6].assign(noise_0=0), a[6:300].assign(site="b", noise_1=b["noise_1"])])
    section = analyse(Settings("mortality", analyses=["shift"], **options), warehouse(a, b))[
        "shift"
    ]
    exact = section.data["features"].query("site == 'b'").set_index("feature")
    assert exact["smd"].idxmax() == "noise_1"
    assert exact.loc["rare_drug", "is_small"]
    means, *_, hull = section.tables()
    assert "“noise_1” at b" in section.blocks[0] and "rare_drug" not in repr(section.blocks)
    assert means.cells.iloc[0].tolist() == ["noise_1", f"{exact.loc['noise_1', 'smd']:.2f}"]
    assert means.shades.iloc[0, 1] == pytest.approx(min(exact.loc["noise_1", "smd"], 1))
    assert hull.cells.set_index("Hospital").loc["b", "a"] == "withheld"


def test_a_lost_input_takes_all_its_summaries_and_counts_as_never_charted():
    names = ["ph_mean_6h", "ph_max_24h_lag1", "ph_count_6h", "ph_venous_mean_6h"]
    features = pd.DataFrame(7.0, index=[5, 6], columns=names).assign(sex=pd.Categorical(["f", "m"]))
    is_lost = pd.DataFrame({"ph": [True, False], "ph_venous": False, "sex": [False, True]})
    found = blanked(features, is_lost, records_of(names))
    np.testing.assert_array_equal(found[names], [[np.nan, np.nan, 0, 7], [7, 7, 7, 7]])
    assert found["sex"].isna().tolist() == [False, True]


def test_what_is_computed_from_a_lost_input_goes_with_it():
    names = ["pao2_min_6h", "fio2_max_6h", "pf_ratio_min_6h", "sofa", "creatinine_ratio_max_6h"]
    inputs = inputs_of(names, records_of(names))
    assert inputs == ["pao2", "fio2", "creatinine_ratio"]
    is_lost = pd.DataFrame(np.eye(3) > 0, columns=inputs)
    found = blanked(pd.DataFrame(1.0, range(3), names), is_lost, records_of(names))
    assert found.isna().to_numpy().tolist() == [[1, 0, 1, 1, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 1]]


def test_every_derived_concept_names_ingredients_that_exist():
    charted, derived = (
        set(pd.read_csv(SEEDS / f"{name}.csv")["concept"])
        for name in ("concepts", "derived_concepts")
    )
    for concept in derived:
        assert ingredients(concept) & charted and ingredients(concept) <= charted | derived


def test_robustness_runs_from_the_result_itself_down_to_chance(warehouse, site_rows, computed):
    home = warehouse(site_rows("a", 300))
    result = computed(home, strategies=["local"], missing_draws=2)
    data = robustness.run(Bench(result, Store(home))).data
    curve = data["at_random"].set_index("missing")["auroc"]
    (scored,) = result.scored.values()
    assert curve[0] == pytest.approx(scored.estimates["auroc_within_fold"][0], abs=1e-4)
    assert curve[0] > curve[0.5] > curve[1] == 0.5
    change = data["one_input"].set_index("input")["change"]
    assert (change.idxmin(), change["never_recorded"]) == ("lactate", 0)


def test_subgroups_agree_with_scikit_learn(warehouse, site_rows, computed):
    home = with_stay_columns(warehouse(site_rows("a", 400)))
    result = computed(home, strategies=["local"], repeats=2, subgroups=["age", "severity"])
    table = subgroups.run(Bench(result, Store(home))).data["metrics"]
    found = table.query("level == '45 to <65'").set_index("metric")
    rows = result.predictions
    repeats = rows[(30 + rows["stay_id"] % 60).between(45, 64)].groupby("repeat")
    expected = {
        "auroc": np.mean([auroc_within_folds(own) for _, own in repeats]),
        "observed_expected": np.mean(
            [own.label.sum() / own.prediction.sum() for _, own in repeats]
        ),
    }
    assert found["value"].to_dict() == pytest.approx(expected)
    assert ((found["ci_low"] < found["value"]) & (found["value"] < found["ci_high"])).all()


def test_a_stale_comorbidity_table_stops_only_those_who_ask_for_it(warehouse, site_rows, computed):
    home = with_stay_columns(warehouse(site_rows("a", 400), stale=["derived.charlson"]))
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("""
            create schema derived;
            create table derived.charlson as select site, stay_id, 1 as charlson from core.stays""")
    section = subgroups.run(Bench(computed(home, strategies=["local"]), Store(home)))
    assert set(section.data["metrics"]["grouping"]) == {"age", "language"}
    assert subgroups.NO_COMORBIDITY in section.blocks
    with pytest.raises(WardhouseError, match="charlson is out of date"):
        analyse(Settings("mortality", analyses=["subgroups"], subgroups=["comorbidity"]), home)


def test_the_report_names_no_small_subgroup(warehouse, site_rows, tmp_path, monkeypatch):
    rows = site_rows("a", 400)
    rows.loc[:29, "label"] = [1, 0, 0, 0, 0] * 6
    monkeypatch.setenv("WARDHOUSE_HOME", str(with_stay_columns(warehouse(rows))))
    options = "--task mortality --models logistic --folds 2 --jobs 1 --analyses subgroups"
    own = ["--subgroup", "language", "--subgroup", "age in (31, 32) or age > 60"]
    run = CliRunner().invoke(app, [*options.split(), *own, "--out", tmp_path])
    assert run.exit_code == 0, run.output
    page = unquote((tmp_path / "report.html").read_text())
    assert set(re.findall(r">Language: ([^<]+)<", page)) == {"&lt;b&gt;", "unknown"}
    assert "rare" in (tmp_path / "analyses/subgroups_metrics.csv").read_text()


@pytest.mark.parametrize(
    "expression",
    [
        *("age; age", "(select 1)", "age in (from stays)", "read_text('x')", "read_csv('x')"),
        *("drop table stays", "avg(age)", "age >", "", "stay_id % 2", "agee", "age, site"),
        *("unnest([1, 2])", "stays", "columns('.*')", "site + 1"),
    ],
)
def test_a_subgroup_is_one_expression_on_a_stay(expression):
    with pytest.raises(WardhouseError, match="`subgroups`"):
        levels(expression, pa.table({"site": ["a"], "stay_id": [1], "age": [50]}))


def test_an_unknown_answer_is_its_own_subgroup():
    stays = pa.table({"site": ["a"] * 3, "age": [45, 44, None]})
    assert list(levels("AGE > 44", stays)) == ["True", "False", "unknown"]
    assert list(levels("age", stays)) == ["45 to <65", "<45", "unknown"]


def test_many_sites_get_one_view_each(warehouse, site_rows, computed):
    home = warehouse(*(site_rows(f"s{n}", 60 + 2 * n, events=8) for n in range(7)))
    found = views(computed(home, models=["news"], strategies=["local", "leave_one_out"], folds=2))
    assert [(view.site, view.training) for view in found] == [
        (f"s{n}", "trained elsewhere") for n in reversed(range(7))
    ]
