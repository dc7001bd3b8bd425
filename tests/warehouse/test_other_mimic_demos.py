"""MIMIC-IV's demo patients as CLIF, as OMOP and in the emergency department."""

import duckdb
import pytest

from models_py.warehouse.store import Store
from tests.support import DATA, DEMOS, needs_demos, rows, scalar, shared, write_sites

FOLDERS = {
    "clif": DATA / "mimic-iv-demo-clif",
    "omop": DATA / "mimic-iv-demo-omop",
    "mimic_iv_ed": DATA / "mimic-iv-ed-demo",
}
HOURS_AHEAD = {"clif": 5, "omop": 0}
# What the conversions put under one code and the native files keep apart. docs/ has the reasons.
WIDER = {
    "clif": {"sodium", "potassium", "chloride", "hemoglobin", "pao2", "paco2", "sao2", "svo2"}
    | {"weight", "gcs_total", "tidal_volume", "oxygen_flow", "oxygen_support", "delirium"},
    "omop": set(),
}


@pytest.fixture(scope="module")
def store(shared_home):
    needs_demos()
    for folder in FOLDERS.values():
        shared(f"data/{folder.name}")
    sites = {name: {"format": name, "path": str(folder)} for name, folder in FOLDERS.items()}
    sites["clif"]["database"] = "MIMIC-IV"
    sites["mimic_iv"] = DEMOS["mimic_iv"]
    return Store(shared_home("other_mimic_demos", lambda home: write_sites(home, sites)))


def same_stays(site):
    """SQL for the stays that begin and end as a native one does, with that one's id."""
    return f"""(
        select ours.site, ours.stay_id, native.stay_id as native_id
        from staging.staged_stays as ours
        join staging.staged_stays as native
            on ours.start_second = native.start_second + {HOURS_AHEAD[site] * 3600}
            and ours.los_minutes = native.los_minutes
        where ours.site = '{site}' and native.site = 'mimic_iv'
    )"""


@pytest.mark.parametrize("site", FOLDERS)
def test_ledger_sums_to_the_raw_row_counts(store, site):
    files = {
        path.name.partition(".")[0].removeprefix("clif_"): path for path in FOLDERS[site].rglob("*")
    }
    query = f"select source_table, sum(row_count) from quality.ledger where site = '{site}'"
    ledger = rows(store, f"{query} group by 1")
    assert len(ledger) >= 4
    for table, total in ledger:
        assert duckdb.sql(f"select count(*) from '{files[table]}'").fetchall() == [(total,)], table


@pytest.mark.parametrize("site", HOURS_AHEAD)
def test_stays_agree_with_the_native_demo(store, site):
    def described(whose, stay_id):
        return rows(
            store,
            f"""select age, sex, died_in_unit, died_in_hospital, hospital_discharge_minute
            from core.stays join {same_stays(site)} as same on stays.stay_id = same.{stay_id}
            where stays.site = '{whose}' order by native_id""",
        )

    assert len(described(site, "stay_id")) >= 0.9 * 140
    assert described(site, "stay_id") == described("mimic_iv", "native_id")


@pytest.mark.parametrize(("site", "fewest_concepts"), [("clif", 45), ("omop", 20)])
def test_values_agree_with_the_native_demo(store, site, fewest_concepts):
    shares = rows(
        store,
        f"""select concept, avg(exists (
            from core.measurements as native
            where native.site = 'mimic_iv' and native.stay_id = native_id
                and (native.concept, native.minute) = (ours.concept, ours.minute)
                and abs(native.value - ours.value) <= 0.005 * abs(native.value)
        )::integer)
        from core.measurements as ours join {same_stays(site)} using (site, stay_id)
        where minute >= 0 group by concept having count(*) >= 30""",
    )
    comparable = {concept: share for concept, share in shares if concept not in WIDER[site]}
    assert len(comparable) >= fewest_concepts
    assert {concept: share for concept, share in comparable.items() if share < 0.97} == {}


@pytest.mark.parametrize(
    ("table", "concept", "total"),
    [
        ("measurements", "heart_rate", "count(*)"),
        ("measurements", "creatinine", "sum(known_minute - minute)"),
        ("treatments", "norepinephrine", "sum(value * (end_minute - start_minute))"),
        ("treatments", "vasopressin", "sum(value * (end_minute - start_minute))"),
    ],
)
def test_clif_misses_no_readings_result_times_or_doses(store, table, concept, total):
    def within_stays(site, stay_id):
        start = "minute" if table == "measurements" else "start_minute"
        return scalar(
            store,
            f"""select {total}::double from core.{table}
            where site = '{site}' and concept = '{concept}'
            and {start} >= 0 and stay_id in (select {stay_id} from {same_stays("clif")})""",
        )

    native = within_stays("mimic_iv", "native_id")
    assert within_stays("clif", "stay_id") == pytest.approx(native, rel=0.03)


def test_omop_drugs_without_names_and_procedures_without_ends_are_not_reported(store):
    query = """select list(distinct status) from quality.coverage
        where site = 'omop' and concept in ('antibiotic', 'invasive_ventilation')"""
    assert scalar(store, query) == ["not_reported"]


def test_emergency_visits_match_their_file(store):
    raw = duckdb.sql(
        f"""select count(*), count_if(disposition = 'ADMITTED'), count_if(disposition = 'HOME'), 0
        from '{FOLDERS["mimic_iv_ed"]}/ed/edstays.csv.gz'"""
    )
    query = """select count(*), count_if(discharged_to = 'ward'), count_if(discharged_to = 'home'),
        count(age) from core.stays where site = 'mimic_iv_ed' and setting = 'ed'"""
    assert rows(store, query) == raw.fetchall()


def test_no_copy_of_mimic_passes_as_another_population(store):
    assert dict(rows(store, "select site, population from core.sites")) == {
        "mimic_iv": "beth_israel",
        "mimic_iv_ed": "beth_israel",
        "clif": "beth_israel",
        "omop": "unknown",
    }
