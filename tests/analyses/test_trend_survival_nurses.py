from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, logrank
from statsmodels.duration.survfunc import CumIncidenceRight

from models_py import Store
from models_py.analyses import analyse, survival, trend
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.nurses import assignment
from models_py.analyses.nurses import section as nurses
from models_py.analyses.nurses.assignment import TOLERANCE, assign, spread
from models_py.evaluation.settings import Settings

pytestmark = pytest.mark.usefixtures("small_models")

# Lactate fell by 0.1 an hour until discharge, in a model between the cohort and the features.
QUERIES = {
    "derived.course": """
        select site, stay_id, prediction_minute,
            at_end + (1440 - prediction_minute) / 600 as lactate
        from "warehouse"."cohorts"."mortality" join core.stays using (site, stay_id)""",
    "features.mortality": 'from "warehouse"."derived"."course"',
}


@pytest.fixture
def discharges(warehouse, site_rows):
    """Each patient's first stay has the higher id."""

    def build(rows=None, los_minutes=1440):
        rows = site_rows("a", 600) if rows is None else rows
        home = warehouse(rows.drop(columns=["sex", "never_recorded", "noise_0", "noise_1"]))
        with duckdb.connect(home / "warehouse.duckdb") as connection:
            connection.execute(f"""
                create or replace table core.stays as
                select distinct site, stay_id, {los_minutes} as los_minutes, lactate as at_end,
                    2 - stay_id % 2 as stay_number, null::varchar as hospital_id
                from features.mortality;
                create table meta.queries (relation text, query text, package text);
                create table meta.inputs as from (values
                    ('features.mortality', 'derived.course'),
                    ('derived.course', 'cohorts.mortality')
                ) as inputs(relation, input)""")
            connection.executemany("insert into meta.queries values (?, ?, '')", QUERIES.items())
        return home

    return build


def test_the_trend_applies_each_folds_model_to_the_tasks_own_sql(discharges, computed):
    home = discharges()
    bench = Bench(computed(home, strategies=["local"]), Store(home))
    table = trend.run(bench).data["risk"].set_index(["hours_before", "label"])["risk"]
    assert table.index.levels[0].tolist() == list(range(24))  # none before admission
    (key,), task = bench.result.scored, bench.result.task
    for hours in (0, 10):
        risk = np.empty(len(task.rows))
        for model, rows in bench.behind(key):
            risk[rows] = model.risk(task.features.iloc[rows] + hours / 10)
        expected = pd.Series(risk).groupby(task.rows["label"]).mean()
        assert table[hours].tolist() == pytest.approx(expected.tolist(), abs=1e-5)


def test_a_task_that_cannot_support_an_analysis_says_why(discharges, site_rows, computed):
    home = discharges(los_minutes=3000)
    with pytest.raises(NotApplicable, match="at discharge"):
        trend.run(Bench(computed(home, strategies=["local"]), Store(home)))
    home = discharges(site_rows("a").assign(sampling_weight=2.0))
    settings = Settings("mortality", ["news"], ["local"], analyses=["nurses", "survival", "shift"])
    reasons = {name: section.blocks[0] for name, section in analyse(settings, home).items()}
    assert "two sites" in reasons["shift"]
    assert "weighted sample" in reasons["nurses"]
    assert "weighted sample" in reasons["survival"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")  # of its last standard error
@pytest.mark.parametrize("sample", [None, 300])
def test_survival_counts_discharge_as_competing(sample, discharges, site_rows, computed):
    rows = site_rows("a", 600)
    goes_home = np.random.default_rng(0).integers(1, 900, len(rows))
    rows["time_to_event_minutes"] = rows["time_to_event_minutes"].where(
        rows["label"] == 1, goes_home
    )
    home = discharges(rows)
    options = {"threshold": "specificity=0.9", "survival_specificity": 0.9}
    result = computed(home, strategies=["local"], training_rows=sample, **options)
    section = survival.run(Bench(result, Store(home)))
    first = rows.assign(alert=result.predictions["alert"].to_numpy())[1::2]
    low, high = (group for _, group in first.groupby("alert"))

    aalen_johansen = CumIncidenceRight(high["time_to_event_minutes"] / 60, 2 - high["label"])
    curve = section.data["curves"].query("group == 'High risk'")
    expected = np.interp(curve["hours"], aalen_johansen.times, aalen_johansen.cinc[0])
    assert curve["incidence"].tolist() == pytest.approx(expected)
    assert curve["incidence"].iloc[-1] == pytest.approx(high["label"].mean())

    kept_at_risk = [
        CensoredData.right_censored(
            group["time_to_event_minutes"].mask(group["is_censored"], 10**6), group["is_censored"]
        )
        for group in (low, high)
    ]
    (test,) = section.data["tests"].itertuples()
    assert test.chi_squared == pytest.approx(logrank(*kept_at_risk).statistic ** 2)
    assert len(list(section.pictures())) == 1


def test_going_home_sooner_is_no_difference_in_incidence():
    events = np.arange(1.0, 41)
    groups = [
        pd.DataFrame({"hours": np.r_[events, [goes_home] * 160], "is_high": goes_home < 10})
        for goes_home in (2, 100, np.nan)
    ]
    groups = [group.assign(is_event=group.index < 40) for group in groups]
    assert survival._grays_test(pd.concat(groups[:2]))["p_value"] == pytest.approx(1)
    assert survival.coarsened(groups, np.array([40])).loc[40].tolist() == [0.2] * 3


@pytest.mark.parametrize("seed", range(20))
def test_no_step_of_a_drawn_curve_holds_few_patients(seed):
    generator = np.random.default_rng(seed)
    times = [generator.exponential(mean, size=10 + 12 * seed) for mean in (60, 30)]
    groups = [pd.DataFrame({"hours": each.clip(max=48), "is_event": each < 48}) for each in times]
    steps = survival.coarsened(groups, np.arange(1, 49))
    assert len(steps) or seed < 4
    for hours, (_, incidence) in zip(times, steps.items(), strict=True):
        reached = (incidence * len(hours)).round()  # nobody is censored early
        assert reached.tolist() == [(hours <= time).sum() for time in steps.index]
        sizes = np.diff([0, *reached, len(hours)])
        assert not ((sizes > 0) & (sizes < 10)).any()


@pytest.mark.parametrize("seed", range(30))
def test_assignments_match_brute_force(seed, monkeypatch):
    generator = np.random.default_rng(seed)
    count = 2 + seed % 3
    acuity = generator.beta(generator.choice([0.3, 1, 20]), 5, size=generator.integers(count, 9))
    plans = np.array(list(product(range(count), repeat=len(acuity))))
    best = np.ptp([(plans == nurse) @ acuity for nurse in range(count)], axis=0).min()
    allowed = best + TOLERANCE * acuity.sum() / count + 1e-6
    assert spread(acuity, assign(acuity, count)[0], count) <= allowed
    # The integer programme must also get there alone.
    monkeypatch.setattr(assignment, "_searched", lambda falling, *_: np.zeros(len(falling), int))
    assert spread(acuity, assign(acuity, count)[0], count) <= allowed


def test_regret_is_judged_by_the_references_risks():
    # The second model pairs 0.4 with 0.3, and 0.2 with 0.1. In turn, it is 0.6 against 0.4.
    acuities = np.array([[0.4, 0.3, 0.2, 0.1], [0.4, 0.1, 0.3, 0.2]])
    assert nurses.ward_regrets(acuities, 2)[0] == pytest.approx([0, 0.4, 0.2])


def test_a_model_from_a_reversed_site_has_more_regret(warehouse, site_rows, computed):
    reversed_site = site_rows("b", 100).assign(lactate=lambda rows: -rows["lactate"])
    home = warehouse(site_rows("a", 200), reversed_site)
    result = computed(home, strategies=["local", "external"], nurses=[3])
    regret = nurses.run(Bench(result, Store(home))).data["regret"].set_index("strategy")
    assert regret["wards"].tolist() == [5] * 3
    assert regret.loc["local", "regret"] == 0 < regret.loc["external", "ci_low"]
