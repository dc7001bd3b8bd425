import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from models_py import api
from models_py.analyses.bench import Bench
from models_py.analyses.causes.diagnosis import account_for
from models_py.analyses.causes.losses import Loss, shown_losses
from models_py.analyses.causes.section import cause_sections
from models_py.analyses.effects import attribution
from models_py.analyses.effects.odd_site import odd_site
from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.focus import Focus, foci
from models_py.base.privacy import withholding
from models_py.comparison.predictions import Key
from models_py.learning.rows import Rows
from tests.analyses.test_effects import site

pytestmark = pytest.mark.usefixtures("small_models")

LACTATE, PULSE = "lactate_max_24h", "heart_rate_mean_24h"


@pytest.fixture
def bench(warehouse, computed):
    def build(*frames, **options):
        usual = {"strategies": ["local", "leave_one_out"], "folds": 2}
        return Bench(computed(warehouse(*frames), **usual | options), None)

    return build


def section_of(bench):
    return cause_sections(bench, foci(bench.result, [])).get("causes")


def found_in(section):
    found = section.data["found"][["kind", "concept", "odd_site"]].fillna("")
    return set(map(tuple, found.to_numpy()))


def said(section):
    return section.data["hospitals"].set_index("test_site")["cause"]


@pytest.mark.parametrize(
    ("odd", "kind", "concept", "words"),
    [
        (site("c", albumin=0.9), "effect", "albumin", "values go with higher risk at c, but"),
        (site("c", offset=18), "values", "heart_rate", "reads higher at c than at a and b"),
        (site("c").eval(f"{LACTATE} = 9 * {LACTATE}"), "scale", "lactate", "another scale at c"),
        (site("c", measured=0), "missing", "lactate", "recorded at a and b, but never at c"),
        (site("c", level=-0.5), "rate", "", "The outcome is more common at c than at a and b"),
    ],
    ids=["reversed", "offset", "unit", "missing", "rate"],
)
def test_a_planted_cause_is_named_once_with_its_site(odd, kind, concept, words, bench):
    section = section_of(bench(site("a", 3000), site("b", 3000), odd))
    assert found_in(section) == {(kind, concept, "c")}
    assert words in said(section)["c"]
    assert section.blocks[0].startswith("At ")  # the loss comes first
    (table,) = section.tables()
    assert list(table.marked_rows) == [2]


def test_the_hospitals_that_learnt_from_the_odd_one_are_not_blamed(bench):
    odd = site("c", 3000, offset=24)
    frames = site("a"), site("b"), odd
    section = section_of(bench(*frames))
    assert list(said(section).index) == ["a", "b", "c"]
    assert said(section)["a"].endswith("at c than at a and b, and the model learnt from c.")
    (table,) = section.tables()
    means = table.cells["Mean"].astype(float).tolist()
    assert means == pytest.approx([frame[PULSE].mean() for frame in frames], abs=0.5)


def test_a_category_that_is_spelt_differently_is_named(bench):
    def coded(rows, word):
        return rows.assign(sex=np.where(rows[LACTATE] + rows["label"] > 4.5, word, "no"))

    frames = (
        coded(site(name), word) for name, word in zip("abc", ["yes", "yes", "ja"], strict=True)
    )
    section = section_of(bench(*(rows.drop(columns=LACTATE) for rows in frames)))
    assert found_in(section) == {("coding", "sex", "c")}


def test_of_two_sites_neither_is_called_odd(bench):
    section = section_of(bench(site("a"), site("b", offset=18)))
    assert found_in(section) == {("values", "heart_rate", "")}
    assert said(section).str.endswith("reads higher at b than at a.").tolist() == [True, True]


def test_a_difference_that_costs_nothing_leaves_no_trace(bench):
    assert section_of(bench(site("a", 3000), site("b", 3000, older=1.2))) is None


def test_a_difference_that_is_not_behind_the_loss_is_not_named(bench):
    """Its patients are older, which the model allows for, and it misses a weak input."""
    other = site("b", 3000, older=1.0, level=-0.6)
    other.loc[other["stay_id"] % 2 == 0, "noise"] = np.nan
    assert found_in(section_of(bench(site("a", 3000), other))) == {("rate", "", "")}


def test_older_patients_are_not_blamed_for_a_level_that_a_third_hospital_moved(bench):
    """The model from a and c runs too high at b, as it would if b's ages were misread."""
    frames = site("a", 3000), site("b", 3000, older=0.8), site("c", 3000, level=-0.4)
    renamed = (rows.rename(columns={"age": "frailty"}) for rows in frames)
    assert found_in(section_of(bench(*renamed))) == {("rate", "", "c")}


@pytest.mark.parametrize(
    ("parts", "causes", "contributors"),
    [
        ({"x": 0.9, "y": 0.1}, "x", ""),
        ({"x": 0.5, "y": 0.4}, "xy", ""),
        ({"x": 0.3, "y": 0.25, "z": -0.2}, "", "xy"),
        ({"x": 1.0, "y": 0.9, "z": -0.9}, "", "xy"),  # either would explain it all
        ({"x": 0.2, "y": 0.1}, "", ""),
    ],
)
def test_an_input_is_singled_out_only_if_it_alone_accounts_for_much(parts, causes, contributors):
    account = account_for(list(parts), lambda names: 1 - abs(1 - sum(map(parts.get, names))))
    assert ("".join(account.causes), "".join(account.contributors)) == (causes, contributors)


def test_a_model_that_cannot_split_its_risks_is_examined_too(bench):
    section = section_of(bench(site("a"), site("b", offset=24), models=["tree"]))
    assert found_in(section) == {("values", "heart_rate", "")}


def test_attribution_states_the_same_loss_and_cause_and_blames_nothing_without_one(bench):
    run = bench(site("a", 3000), site("b", 3000), site("c", 700, albumin=0.9))
    section, blocks = section_of(run), attribution.run(run).blocks
    assert list(said(section).index) == ["c"]
    assert blocks[0] == f"{section.blocks[0]} {said(section)['c']}"
    assert blocks[1].startswith("At a and b, no loss was shown")
    assert blocks[-1].cells[["Hospital", "Verdict"]].to_numpy().tolist() == [["c", "helps"]]


def test_a_narrower_case_mix_is_told_from_a_wrong_model(bench):
    rows = site("b", 20_000)
    for name in (LACTATE, PULSE, "age"):
        rows = rows[(rows[name] - rows[name].mean()).abs() < 0.7 * rows[name].std()]
    section = section_of(bench(site("a", 3000), rows, strategies=["local", "external"]))
    assert said(section)["b"] == "Patients at b are more alike than at a."


def test_no_loss_is_stated_that_the_answer_denies(bench):
    result = bench(site("a"), site("b", albumin=1.5, level=-0.3)).result
    away = Key("logistic", "leave_one_out", "a", "b")

    def losses(option):
        return set(shown_losses(result, Focus("b", away, away, option)))

    assert losses("update") == {Loss.RANKING, Loss.LEVEL, Loss.SPREAD}
    assert losses("correct_intercept") == {Loss.LEVEL}
    assert losses("adopt") == set()


def test_a_share_that_counts_few_patients_is_withheld_except_in_the_private_copy(bench):
    other = site("b", 3000)
    other.loc[other["stay_id"] >= 5, LACTATE] = np.nan
    run = bench(site("a", 3000), other)
    assert next(section_of(run).tables()).cells["Missing"].tolist() == ["0%", "withheld"]
    with withholding(False):
        assert next(section_of(run).tables()).cells["Missing"].tolist() == ["0%", ">99%"]


def given(*frames):
    rows = pd.concat(frames, ignore_index=True).drop(columns="stay_id")
    odds = -1.6 * (rows["albumin_mean_24h"] - 3) + 0.7 * (rows[PULSE] - 85) / 12
    odds += 0.8 * (rows[LACTATE] - 4) + 0.06 * (rows["age"] - 60) - 1.5
    rows = rows.assign(risk=expit(odds), patient_id=rows["site"] + rows["patient_id"])
    return api.validate(rows.drop(columns="albumin_max_24h"), column="risk", folds=2, jobs=1)


def test_a_given_model_is_examined_against_the_hospitals_where_it_holds():
    tables = given(site("a"), site("b"), site("c", offset=18)).analyses
    assert tables["causes_found"][
        ["test_site", "kind", "concept", "odd_site"]
    ].to_numpy().tolist() == [["c", "values", PULSE, "c"]]


def test_a_given_model_without_inputs_can_still_be_traced_to_the_outcome_rate():
    rows = pd.concat([site("a"), site("b"), site("c", level=-0.5)], ignore_index=True)
    rows = rows.assign(risk=expit(0.8 * rows[LACTATE] - 4.4), patient_id=rows.index)
    run = api.validate(rows[["site", "patient_id", "label", "risk"]], column="risk", jobs=1)
    assert run.analyses["causes_found"][["kind", "odd_site"]].to_numpy().tolist() == [["rate", "c"]]


def test_risks_that_level_off_among_sicker_patients_are_not_put_down_to_the_outcome_rate():
    rows = pd.concat([site("a", 3000), site("b", 3000, older=2)], ignore_index=True)
    risk = expit(0.05 * (rows["age"].clip(upper=65) - 60) - 1.1)
    rows = rows[["site", "label", "age"]].assign(risk=risk, patient_id=rows.index)
    tables = api.validate(rows, column="risk", folds=2, jobs=1).analyses
    assert "level" in tables["causes_hospitals"].set_index("test_site").loc["b", "losses"]
    assert "rate" not in set(tables["causes_found"]["kind"])


def test_a_given_model_at_one_hospital_can_only_be_said_to_misjudge_an_input():
    found = given(site("a", albumin=0.8)).analyses["causes_found"]
    assert found[["kind", "concept"]].to_numpy().tolist() == [["misjudged", "albumin_mean_24h"]]


@pytest.mark.parametrize(
    ("values", "errors", "odd"),
    [
        ([0.39, 0.46, 0.89], [0.03] * 3, 2),
        ([0, 1], [0.01] * 2, None),
        ([0, 1, 2], [0.01] * 3, None),  # a gradient
        ([0, 0, 1, 1], [0.01] * 4, None),
        ([0, 0, 0.1], [0.1] * 3, None),  # within chance
        ([0, 1, 0.4], [0.05, 0.05, 0.5], None),  # the small third fits with either
        ([0, 1, 5], [0.01, 0.01, 1], 2),  # large sites always differ a little
    ],
)
def test_a_site_is_odd_only_if_the_rest_agree(values, errors, odd):
    assert odd_site(dict(enumerate(zip(values, np.square(errors), strict=True)))) == odd


def test_scores_of_inputs_that_add_nothing_are_standard_normal_with_repeated_rows():
    generator = np.random.default_rng(0)
    odds = generator.normal(-1, 1, 1000)
    label = generator.random(1000) < expit(0.5 * odds - 1)
    columns = generator.normal(size=(500, 1000)) + odds
    facts = pd.DataFrame({"label": label.repeat(4), "patient": np.arange(1000).repeat(4)})
    scores = RegressionSample(Rows(facts, facts)).scores(columns.repeat(4, axis=1), odds.repeat(4))
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.12)


def test_a_split_by_year_compares_the_tested_years_with_those_learnt_from(bench):
    def with_a_later_offset(name):
        later = site(name, 3000, offset=18).eval("stay_id = stay_id + 10000")
        later["patient_id"] = "later " + later["patient_id"].astype(str)
        return pd.concat(
            [site(name, 3000).assign(admission_year=2015), later.assign(admission_year=2020)]
        )

    section = section_of(bench(*map(with_a_later_offset, "ab"), test_from_year=2019, folds=5))
    assert found_in(section) == {("values", "heart_rate", "")}
    assert "reads higher at a (from 2019) than at b (before 2019)" in said(section)["a"]
