"""Each database's known traps, on hand-written rows."""

import pytest

from models_py.warehouse.store import Store
from tests.support import DATA, rows, scalar, write_sites
from tests.warehouse.aumc_traps import AUMC, aumc_stay
from tests.warehouse.clif_traps import CLIF, clif_stay
from tests.warehouse.eicu_traps import EICU, eicu_stay
from tests.warehouse.hirid_traps import HIRID, hirid_stay
from tests.warehouse.mimic_ed_traps import MIMIC_IV_ED, ed_visit
from tests.warehouse.mimic_traps import MIMIC_III, MIMIC_IV, mimic_iii_stay, mimic_iv_stay
from tests.warehouse.omop_traps import OMOP, omop_stay
from tests.warehouse.traps import found, write_traps

TRAPS = {"mimic_iv": MIMIC_IV, "mimic_iii": MIMIC_III, "eicu": EICU}
STAYS = {"mimic_iv": mimic_iv_stay, "mimic_iii": mimic_iii_stay, "eicu": eicu_stay}
TRAPS |= {"clif": CLIF, "omop": OMOP, "mimic_iv_ed": MIMIC_IV_ED}
STAYS |= {"clif": clif_stay, "omop": omop_stay, "mimic_iv_ed": ed_visit}
TRAPS |= {"hirid": HIRID, "aumc": AUMC}
STAYS |= {"hirid": hirid_stay, "aumc": aumc_stay}
HIRID_FAKE = DATA / "hirid" / "fake_data"


@pytest.fixture(scope="module")
def store(shared_home):
    def prepare(home):
        sites = {name: {"format": name, "path": name} for name in TRAPS}
        sites["mimic_iii"]["lab_delay_minutes"] = 90
        if HIRID_FAKE.is_dir():
            sites["hirid_fake"] = {"format": "hirid", "path": str(HIRID_FAKE)}
        write_sites(home, sites)
        for name, traps in TRAPS.items():
            write_traps(home / name, name, traps, STAYS[name])

    return Store(shared_home("traps", prepare))


@pytest.mark.parametrize(
    ("site", "trap"), [(site, trap) for site, traps in TRAPS.items() for trap in traps], ids=str
)
def test_trap(store, site, trap):
    assert found(store, site, TRAPS[site], trap) == trap.expected


def test_each_dropped_row_has_its_reason(store):
    reasons = rows(store, "select site, source_table, outcome, row_count from quality.ledger")
    assert {
        ("mimic_iv", "labevents", "outside_stay", 2),
        ("mimic_iv", "labevents", "unknown_unit", 1),
        ("mimic_iv", "chartevents", "outside_stay", 2),
        ("mimic_iv", "chartevents", "out_of_bounds", 4),
        ("mimic_iv", "inputevents", "not_a_rate", 1),
        ("mimic_iv", "prescriptions", "not_systemic", 1),
        ("mimic_iv", "procedureevents", "empty_table", 0),
        ("mimic_iii", "chartevents", "flagged_as_error", 1),
        ("mimic_iii", "inputevents_mv", "rewritten_order", 1),
        ("mimic_iv", "poe", "outside_stay", 1),
        ("mimic_iv", "poe", "no_value", 1),
        ("mimic_iv", "diagnoses_icd", "not_an_icd_code", 1),
        ("eicu", "diagnosis", "kept", 5),
        ("eicu", "diagnosis", "not_an_icd_code", 1),
        ("eicu", "medication", "cancelled_order", 1),
        ("eicu", "patient", "ends_before_start", 1),
    } <= set(reasons)


def test_a_clif_id_can_be_text(store):
    query = "select value from core.measurements join core.stays using (site, stay_id)"
    assert rows(store, f"{query} where source_stay_id = 'H-007-1'") == [(-2,)]


@pytest.mark.skipif(not HIRID_FAKE.is_dir(), reason="needs data/hirid: see docs/contributing.md")
def test_hirid_files_written_by_its_publishers(store):
    ours = "where site = 'hirid_fake'"
    counted = f"select source_table, sum(row_count)::int from quality.ledger {ours} group by all"
    assert dict(rows(store, counted)) == {
        "general_table": 10,
        "observation_tables": 100_000,
        "pharma_records": 5_000,
    }
    with_pulse = (
        f"select count(distinct stay_id) from core.measurements {ours} and concept = 'heart_rate'"
    )
    assert scalar(store, with_pulse) == 10
