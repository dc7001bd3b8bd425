"""Simulated patients, written in each format with its traps, come back as they were."""

import pandas as pd
import pytest

from models_py.synth.formats import FORMATS
from models_py.synth.formats.eicu.care import HOSPITAL_WITHOUT_INFUSIONS
from tests.support import rows

SITES = [f"synthetic_{name}" for name, layout in FORMATS.items() if layout.setting == "icu"]
NOT_HELD = {
    "synthetic_aumc": ["vasopressin"],
    "synthetic_clif": ["urine"],
    "synthetic_omop": ["norepinephrine", "vasopressin"],
}
SEES_EARLIER_STAYS = {"synthetic_clif"}
EXACT = [
    "heart_rate",
    "map",
    "temperature",
    "fio2",
    "gcs_motor",
    "urine",
    "creatinine",
    "glucose",
    "pao2",
    "platelets",
]
# What a format cannot hold. Amsterdam's band 18-39 also takes the simulated children.
AGE_TOLERANCE = {"synthetic_hirid": 2, "synthetic_aumc": 15}
WITHOUT_ADMISSIONS = {"synthetic_hirid", "synthetic_aumc"}
ROW_GROUP_ROWS = 122_880  # DuckDB's


def within_stay(events):
    return events[events.minute >= 0].sort_values(["stay_id", "concept", "minute", "value"])


@pytest.mark.parametrize("site", SITES)
def test_stays(synthetic, truth, site):
    expected = truth[site].stays.set_index("stay_id").sort_index()
    built = synthetic.pandas("core.stays", site).set_index("stay_id").sort_index()
    ages = expected.age.clip(upper=90).tolist()
    assert built.age.tolist() == pytest.approx(ages, abs=AGE_TOLERANCE.get(site, 0))
    if site in WITHOUT_ADMISSIONS:
        assert built.admission_id.isna().all()
        expected["episode_id"] = expected.index
    for column in ("sex", "los_minutes", "episode_id"):
        assert built[column].tolist() == expected[column].tolist(), column
    known = built.died_in_unit.notna()
    assert known.mean() > 0.95
    assert built.died_in_unit[known].tolist() == expected.died_in_unit[known].tolist()


@pytest.mark.parametrize("site", SITES)
def test_measurements(synthetic, truth, site):
    columns = ["stay_id", "concept", "minute", "value"]
    expected = truth[site].measurements.astype({"concept": "str"})
    expected = expected[~expected.concept.isin(NOT_HELD.get(site, []))]
    built = synthetic.pandas("core.measurements", site)
    built = built[built.revised_minute.isna()]
    pd.testing.assert_frame_equal(
        within_stay(built[built.concept.isin(EXACT)])[columns].reset_index(drop=True),
        within_stay(expected[expected.concept.isin(EXACT)])[columns].reset_index(drop=True),
        check_dtype=False,
        rtol=0.005,
    )


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("drug", ["norepinephrine", "vasopressin"])
def test_total_doses(synthetic, truth, site, drug):
    def totals(treatments):
        if site in SEES_EARLIER_STAYS:
            treatments = treatments[treatments.start_minute >= 0]
        given = treatments[(treatments.concept == drug) & treatments.value.notna()]
        return (given.value * (given.end_minute - given.start_minute)).groupby(given.stay_id).sum()

    built = totals(synthetic.pandas("core.treatments", site))
    expected = totals(truth[site].treatments)
    if drug in NOT_HELD.get(site, []):
        assert built.empty
        return
    if site == "synthetic_eicu":
        hospitals = truth[site].stays.set_index("stay_id").hospital_id
        expected = expected[hospitals[expected.index] != HOSPITAL_WITHOUT_INFUSIONS]
    assert len(expected) > 0
    assert built.index.tolist() == expected.index.tolist()
    assert built.tolist() == pytest.approx(expected.tolist(), rel=0.02)


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("stays", ["sex", "arrival_mode", "los_minutes", "died_in_unit", "discharged_to", "age"]),
        ("measurements", ["concept", "minute", "known_minute", "value"]),
        ("treatments", ["concept", "start_minute"]),
    ],
)
def test_emergency_visits(synthetic, truth, table, columns):
    site, columns = "synthetic_mimic_iv_ed", ["stay_id", *columns]
    expected = getattr(truth[site], table)[columns]
    if table == "stays":
        expected = expected.assign(age=expected.age.clip(upper=90))
    pd.testing.assert_frame_equal(
        synthetic.pandas(f"core.{table}", site)[columns].sort_values(columns, ignore_index=True),
        expected.sort_values(columns, ignore_index=True),
        check_dtype=False,
        atol=0.01,
    )


def test_the_values_of_a_stay_lie_together(synthetic):
    """So that DuckDB finds a stay without reading the rest. Only a row group's end may cut one."""
    ((runs, stays, values),) = rows(
        synthetic,
        """
        select count_if(stay is distinct from stay_before), count(distinct stay), count(*)
        from (
            select (site, stay_id) as stay, lag(stay) over (order by rowid) as stay_before
            from staging.staged_events
            where outcome = 'kept' and end_minute is null
        )
        """,
    )
    assert 0 < runs <= stays + values // ROW_GROUP_ROWS
