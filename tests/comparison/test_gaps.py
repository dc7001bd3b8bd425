"""What a site's data lack is said beside its results."""

import numpy as np
import pytest

from models_py.comparison.splits import patient_fold

pytestmark = pytest.mark.usefixtures("small_models")

UNUSED = "No training row has a value of never_recorded, so no model learns from them."


def openings(result):
    return [caution.split(". ")[0] for caution in result.cautions]


def test_a_concept_is_named_once_whatever_its_features_and_counts(warehouse, site_rows, computed):
    a = site_rows("a").assign(bun_last_6h=5.0, bun_max_6h=6.0, bun_count_6h=1, ph_last_6h=7.0)
    b = site_rows("b").assign(bun_count_6h=0, ph_last_6h=[7.4] + [np.nan] * 199)
    result = computed(warehouse(a, b), strategies=["external"])
    assert openings(result) == [UNUSED, "No test row at b has a value of bun"]


def test_a_feature_on_one_side_of_a_hold_out(warehouse, site_rows, computed):
    rows = site_rows("a").drop(columns="never_recorded")
    is_tested = np.array([patient_fold(0, "a", each, 3) == 0 for each in rows["patient_id"]])
    rows = rows.assign(new=np.where(is_tested, 1, np.nan), old=np.where(is_tested, np.nan, 1))
    assert not computed(home := warehouse(rows), strategies=["local"]).cautions
    assert openings(computed(home, strategies=["local"], holdout=True)) == [
        UNUSED.replace("never_recorded", "new"),
        "No test row at a has a value of old",
    ]


def test_empty_tables_and_a_site_with_one_label(warehouse, site_rows, computed):
    sites = {"b": {"empty_tables": ["deaths"]}, "no_stays": {}}
    home = warehouse(site_rows("a"), site_rows("b", events=0), sites=sites)
    result = computed(home, strategies=["pooled"])
    assert openings(result) == [
        "At b: The files of deaths are empty",
        "Every row at b has the same label",
        UNUSED,
    ]
    assert set(result.metrics["test_site"]) == {"a"}
    assert "no_stays is not scored: no stay is left in its cohort." in result.left_out


@pytest.mark.parametrize(("stays", "is_named"), [(10, True), (9, False)])
def test_the_step_that_empties_a_site_is_named_unless_it_had_few_stays(
    warehouse, site_rows, computed, stays, is_named
):
    result = computed(warehouse(site_rows("a"), sites={"b": {}}, excluded=(5, stays, 0)))
    said = "The last stays of b were left out at the step “criterion <iii>”."
    assert [note for note in result.left_out if "last stays" in note] == [said] * is_named


def test_of_many_sites_those_that_lack_most_come_first(warehouse, site_rows, computed):
    frames = [site_rows(name, 40, events=10) for name in "abcdefgh"]
    frames[1:] = [each.assign(lactate=np.nan) for each in frames[1:]]
    frames[-1] = frames[-1].assign(noise_0=np.nan)
    said = openings(computed(warehouse(*frames), strategies=["leave_one_out"]))
    assert said[1] == "No test row at h has a value of lactate, noise_0"
    assert said[6:] == ["Fewer inputs are missing from every test row at f, g."]
