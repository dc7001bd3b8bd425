import pytest

from models_py.warehouse.provenance import trace_concept
from tests.support import demo_rows, rows, wardhouse

SITE = "synthetic_mimic_iv"


def test_counts_and_medians_are_those_simulated(synthetic, truth):
    _, tables = trace_concept(synthetic, "temperature")
    simulated = truth[SITE].measurements.query("concept == 'temperature'")
    summary = tables["Sites"].to_pandas().set_index("site").loc[SITE]
    assert summary.records == len(simulated)
    assert summary.stays_with_value == simulated.stay_id.nunique()
    assert summary["median"] == pytest.approx(simulated.value.median(), abs=0.01)


@pytest.mark.parametrize("concept", ["glucose", "norepinephrine", "map"])
def test_rejects_are_those_of_the_ledger(synthetic, concept):
    _, tables = trace_concept(synthetic, concept)
    codes, rejects = tables[f"{SITE}: codes"], tables[f"{SITE}: rejected rows"]
    explained = rejects.to_pandas().groupby("reason").rows.sum().to_dict()
    explained["kept"] = sum(codes["kept"].to_pylist())
    query = f"""select outcome, sum(row_count) from quality.codes
        where site = '{SITE}' and concept = '{concept}' group by outcome"""
    assert explained == dict(rows(synthetic, query))
    assert sum(explained.values()) == sum(codes["rows"].to_pylist())


def test_a_row_that_only_another_concept_took_is_a_reject(demos):
    _, tables = trace_concept(demos, "pao2")
    raw_rows = sum(row["itemid"] == "50821" for row in demo_rows("mimic_iv", "labevents"))
    rejects = tables["mimic_iv: rejected rows"].to_pandas()
    assert "other_specimen" in set(rejects.reason)
    assert sum(tables["mimic_iv: codes"]["kept"].to_pylist()) + rejects.rows.sum() == raw_rows


def test_the_command_shows_labels_and_conversions(synthetic):
    result = wardhouse("explain", "temperature", home=synthetic.workspace.home)
    assert result.exit_code == 0, result.output
    assert "Temperature Fahrenheit" in result.output
    assert "(x -32) * 5 / 9" in result.output


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("creatinin", "creatinine"), ("HR", "heart_rate"), ("urea nitrogen", "bun")],
)
def test_an_unknown_concept_gets_a_suggestion(synthetic, typed, meant):
    result = wardhouse("explain", typed, home=synthetic.workspace.home)
    assert result.exit_code != 0
    assert f"Did you mean '{meant}'?" in result.output
