"""No record means "not given" only at a hospital that plausibly records the treatment."""

import csv
from statistics import median

import pytest

from models_py.sources.landing.formats import load_format
from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import demo_rows, rows, shared, write_raw, write_sites

STAYS = 100
FLUIDS = "flowsheet|Flowsheet Cell Labels|I&O|"
ORDER = {"drugorderoffset": 10, "drugstartoffset": 20, "drugstopoffset": 900}
PUMP = {"infusionoffset": 10, "drugrate": 5}
VOLUME = {"intakeoutputoffset": 10, "cellvaluenumeric": 300}
RECORDS = {
    "steroid": ("medication", ORDER | {"drugname": "prednisone"}),
    "painkiller": ("medication", ORDER | {"drugname": "acetaminophen"}),
    "antibiotic": ("medication", ORDER | {"drugname": "meropenem"}),
    "pumped antibiotic": ("infusiondrug", PUMP | {"drugname": "Vancomycin (mg/hr)"}),
    "pressor": ("infusiondrug", PUMP | {"drugname": "Norepinephrine (mcg/min)"}),
    "urine": ("intakeoutput", VOLUME | {"cellpath": f"{FLUIDS}Output (ml)|Urine"}),
    "blood": (
        "intakeoutput",
        VOLUME | {"cellpath": f"{FLUIDS}Intake (ml)|Blood Products (ml)|pRBCs"},
    ),
}
CONCEPTS = ["antibiotic", "corticosteroid", "norepinephrine", "red_cell_transfusion", "dialysis"]
# How many of a hospital's stays have each record, and what it then reports.
HOSPITALS = {
    "orders": ({"painkiller": 95, "antibiotic": 20}, ["antibiotic", "corticosteroid"]),
    "a few orders": ({"antibiotic": 12}, []),
    "orders that name no antibiotic": ({"painkiller": 95, "steroid": 20}, []),
    "pumps": ({"pressor": 40, "pumped antibiotic": 30}, ["norepinephrine"]),
    "a few pumps": ({"pressor": 4}, []),
    "urine": ({"urine": 90}, []),
    "urine and blood": ({"urine": 90, "blood": 8}, ["dialysis", "red_cell_transfusion"]),
}
MAPPING = """
stays: {file: stays.csv, stay_id: id, hospital_id: hospital, end: {value: 48, unit: hours}}
tables:
  drugs:
    file: drugs.csv
    stay_id: id
    time: {value: 1, unit: hours}
    code: drug
    codes: {meropenem: antibiotic}
"""
LOCAL = {"full": 90, "also full": 85, "partial": 15, "one row": 1}


@pytest.fixture(scope="module")
def store(shared_home):
    def prepare(home):
        tables = {"patient": [], "medication": [], "infusiondrug": [], "intakeoutput": []}
        for hospital, (records, _) in enumerate(HOSPITALS.values()):
            for number in range(STAYS):
                stay = {"patientunitstayid": hospital * STAYS + number}
                tables["patient"] += [stay | {"hospitalid": hospital, "unitdischargeoffset": 3000}]
                for table, row in (RECORDS[name] for name in records if number < records[name]):
                    tables[table].append(stay | row)
        write_raw(home / "eicu", "eicu", **tables)
        stays = [(name, number) for name in LOCAL for number in range(STAYS)]
        files = {
            "stays.csv": "id,hospital\n" + "".join(f"{name}{n},{name}\n" for name, n in stays),
            "drugs.csv": "id,drug\n"
            + "".join(
                f"{name}{n},{'meropenem' if n < 15 else 'aspirin'}\n"
                for name, n in stays
                if n < LOCAL[name]
            ),
        }
        sites = {"ours": write_extract(home, "ours", MAPPING, files)}
        write_sites(home, sites | {"eicu": {"format": "eicu", "path": "eicu"}})

    return Store(shared_home("coverage", prepare, "--select", "+coverage"))


@pytest.mark.parametrize("hospital", HOSPITALS)
def test_eicu(store, hospital):
    query = f"""
        select concept from quality.coverage
        where hospital_id = '{list(HOSPITALS).index(hospital)}' and concept in {CONCEPTS}
            and is_reported
        order by all
    """
    assert [concept for (concept,) in rows(store, query)] == HOSPITALS[hospital][1]


def test_a_hospital_is_held_to_the_sites_others(store):
    query = "select hospital_id from quality.coverage where site = 'ours' and is_reported"
    assert sorted(rows(store, query)) == [("also full",), ("full",)]


def test_eicus_shares_are_half_the_median_of_the_full_release():
    with shared("data/dictionaries/eicu-hospital-completion/completion.csv").open() as file:
        counts = [(table, float(percent)) for table, percent in list(csv.reader(file))[1:]]
    for name in {table for table, _ in counts}:
        usual = median(percent for table, percent in counts if table == name and percent) / 100
        declared = load_format("eicu").tables[name].min_share_of_stays
        assert declared == pytest.approx(usual / 2, abs=0.025)


@pytest.mark.parametrize(
    ("task", "table", "column", "words"),
    [
        ("sepsis_6h", "medication", "drugname", [""]),
        ("transfusion", "intakeoutput", "cellpath", ["rbc", "red", "blood"]),
    ],
)
def test_the_demo_has_no_controls_from_hospitals_without_such_rows(
    demos, task, table, column, words
):
    stays = {
        int(row["patientunitstayid"])
        for row in demo_rows("eicu", table)
        if any(word in row[column].lower() for word in words)
    }
    hospitals = "select distinct hospital_id from core.stays where site = 'eicu' and stay_id in"
    in_cohort = rows(demos, f"{hospitals} (select stay_id from cohorts.{task} where site = 'eicu')")
    assert len(in_cohort) > 50
    assert set(in_cohort) <= set(rows(demos, f"{hospitals} {sorted(stays)}"))
