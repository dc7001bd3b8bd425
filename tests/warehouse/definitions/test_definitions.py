"""The clinical definitions, as dbt unit tests. Users' builds never see them.

thresholds.csv has the points that each published score gives one input on its own, on and beside
each threshold. cases/*.yml have the rest. Each test there names a `model`, the `given` and
`expect` columns, and its `cases`: CSV rows separated by `;`, in which cells left off are empty.
`stay` is the row of core.stays for a case that gives none, and `always` has those of other tables.

Each case is a site of its own, named after it, so that a failure's diff says which case broke.
A row is of stay 1 unless it has a stay_id, and is known when it happens unless it has a
known_minute.
"""

import csv
import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import yaml

from models_py.base.project import PROJECT_ROOT
from tests.support import dbt

HERE = Path(__file__).parent

SCORE_MODELS = {"sofa": "sofa_course", "kdigo": "kdigo", "swift": "swift"}
# Facts about a stay give no score until something is measured.
NORMAL = "gcs_unsedated,30,15"
HISTORY = {
    "severe_chronic_illness": "severe_chronic_illness,0,{}; elective_surgery,0,1",
    "chronic_illness_not_elective": "severe_chronic_illness,0,{}; elective_surgery,0,0",
}
READ_BY_SCORES = ["definition_options", "record_starts", "score_gaps"]
RELATIONS = {
    "stays": "core.stays",
    "measurements": "core.measurements",
    "treatments": "core.treatments",
    "sites": "core.sites",
    "diagnoses": "core.diagnoses",
    "staged_stays": "staging.staged_stays",
    "coverage": "quality.coverage",
    "score_gaps": "quality.score_gaps",
    "score_requirements": "seeds.score_requirements",
    "values": "derived.measurements",
    "scores": "seeds.scores",
    "score_bands": "seeds.score_bands",
}
DEFAULTS = {
    "stay_id": 1,
    "hospital_id": "only",
    "setting": "icu",
    "age": 60,
    "is_step_down": False,
    "died_in_unit": False,
    "is_order": False,
    "is_arterial": True,
    "specimen_minute": -99999,
    "antibiotic_minute": -99999,
}


@pytest.fixture(scope="module")
def home(synthetic, tmp_path_factory):
    """A copy of the project, in which all the unit tests have run."""
    home = tmp_path_factory.mktemp("definitions")
    tests = [*threshold_tests(), *transfusion_tests()]
    for file in sorted(HERE.glob("cases/*.yml")):
        tests += yaml.safe_load(file.read_bytes())
    shutil.copy(synthetic.workspace.home / "warehouse.duckdb", home)
    with duckdb.connect(home / "warehouse.duckdb") as warehouse:
        warehouse.execute("create schema cases")
        unit_tests = [unit_test(test, warehouse) for test in tests]
    write_project(home, unit_tests)
    result = dbt(home, "test", "--select", "test_type:unit", "--vars", "{studies: true}")
    assert result.returncode == 0, result.stdout[-12000:] + result.stderr[-2000:]
    assert len(results_in(home)) == len(tests)
    return home


def test_unit_tests_pass(home):
    assert {result["status"] for result in results_in(home).values()} == {"pass"}


def test_controls_get_the_time_of_a_case_at_which_they_were_in_the_unit(home):
    plan = transfusion_plan(home, "matched").query("site == 'few cases'")
    assert set(plan.loc[plan.stay_id.between(11, 100), "matched_minute"]) == {180, 480}
    assert set(plan.loc[plan.stay_id.between(101, 110), "matched_minute"]) == {180}
    assert set(plan.sampling_weight.dropna()) == {1}


@pytest.mark.parametrize(
    ("site", "sampled", "weighted"),
    [("few cases", [40, 10], [100, 10]), ("many cases", [20, 5], [20, 30])],
)
def test_weights_restore_the_prevalence(home, site, sampled, weighted):
    plan = transfusion_plan(home, "sampled").dropna(subset="sampling_weight")
    plan = plan[plan.site == site]
    weights = plan.groupby(plan.first_transfusion_minute.notna()).sampling_weight
    assert weights.count().tolist() == sampled
    assert weights.sum().tolist() == pytest.approx(weighted)


def test_the_sample_follows_the_seed(home):
    plan = transfusion_plan(home, "sampled")
    assert plan.equals(transfusion_plan(home, "sampled"))
    other = transfusion_plan(home, "reseeded")
    assert not plan.sampling_weight.equals(other.sampling_weight)
    assert not plan.matched_minute.equals(other.matched_minute)


def test_every_input_of_every_score_has_thresholds():
    stay_columns = {"from_ward_or_hospital": "admitted_from", "days_in_unit": "los_minutes"}
    bands = read_csv(PROJECT_ROOT / "seeds" / "score_bands.csv")
    inputs = {(band["score"], stay_columns.get(band["input"], band["input"])) for band in bands}
    assert inputs == {(row["score"], row["input"]) for row in read_csv(HERE / "thresholds.csv")}


def threshold_tests():
    cases = {}
    for row in read_csv(HERE / "thresholds.csv"):
        score, name = row["score"], row["input"]
        for pair in row["value:points"].split():
            value, points = pair.split(":")
            stay = {"age": "40", "los_minutes": "60", "admitted_from": ""}
            case = {"stay_hours": "0", "expect": points}
            if name in stay:
                stay[name] = value
                case["values"] = NORMAL
            elif name in HISTORY:
                case["values"] = f"{NORMAL}; {HISTORY[name].format(value)}"
            else:
                case["values"] = f"{name},30,{value}"
            case["stays"] = ",".join(stay.values())
            cases.setdefault(score, {})[f"{name} {value}"] = case
    for score, own in cases.items():
        yield {
            "name": f"{score}_thresholds",
            "model": SCORE_MODELS.get(score, "severity"),
            "given": {
                "values": "concept,minute,value",
                "stays": "age,los_minutes,admitted_from",
                "stay_hours": "hour",
                **dict.fromkeys(["measurements", "scores", "score_bands", "score_gaps"], ""),
            },
            "expect": "stage" if score == "kdigo" else score,
            "cases": own,
        }


def transfusion_tests():
    """A draw has no expected rows: dbt checks the times of transfusion, and pytest the rest."""
    # Stays as (length, first transfusion). The last two fit no prediction time.
    sites = {
        "few cases": [(900, 300), (900, 600)] * 5
        + [(900, "")] * 90
        + [(479, "")] * 10
        + [(179, ""), (900, 299)],
        "many cases": [(900, 300)] * 30 + [(900, "")] * 20,
    }
    cases = {}
    for site, listed in sites.items():
        stays = list(enumerate(listed, 1))
        cases[site] = {
            "stays": ";".join(f"{n},{n},{n},{length}" for n, (length, _) in stays),
            "treatments": ";".join(
                f"{n},red_cell_transfusion,{first + later}"
                for n, (_, first) in stays
                for later in ([0, 60] if first else [])
            ),
            "coverage": "red_cell_transfusion,true",
            "expect": ";".join(f"{n},{first}" for n, (_, first) in stays),
        }
    for name, options in {
        "matched": {},
        "sampled": {"transfusion_prevalence": 0.2},
        "reseeded": {"transfusion_prevalence": 0.2, "transfusion_seed": 1},
    }.items():
        yield {
            "name": f"transfusion_{name}",
            "model": "transfusion_plan",
            "vars": {"transfusion_controls": "matched", **options},
            "given": {
                "stays": "stay_id,source_stay_id,patient_id,los_minutes",
                "treatments": "stay_id,concept,start_minute",
                "coverage": "concept,is_reported",
            },
            "expect": "stay_id,first_transfusion_minute",
            "cases": cases,
        }


def transfusion_plan(home, name):
    sql = results_in(home)[f"transfusion_{name}"]["compiled_code"]
    with duckdb.connect(home / "warehouse.duckdb", read_only=True) as warehouse:
        return warehouse.sql(sql).order("site, stay_id").df()


def results_in(home):
    results = json.loads((home / ".wardhouse/target/run_results.json").read_bytes())["results"]
    return {
        result["unique_id"].split(".")[-1]: result
        for result in results
        if result["unique_id"].startswith("unit_test.")
    }


def unit_test(test, warehouse):
    """The rows go into tables, since dbt is slow to render long fixtures."""
    given, macros = [], {}
    otherwise = {"stays": test.get("stay"), **test.get("always", {})}
    options = dict.fromkeys(READ_BY_SCORES if "scores" in test["given"] else [], "")
    for name, header in (options | test["given"]).items():
        rows = rows_of(test, name, header, otherwise.get(name))
        table = f"cases.{test['name']}_{name}"
        store(warehouse, table, RELATIONS.get(name, f"derived.{name}"), rows)
        if name == "values":
            # dbt names a fixture by its alias, which core and derived measurements share.
            macros["wardhouse.all_values"] = f"(select * from {table})"
        else:
            given.append({"input": f"ref('{name}')", "format": "sql", "rows": f"from {table}"})
    return {
        "name": test["name"],
        "model": test["model"],
        "overrides": {"macros": macros, "vars": test.get("vars", {})},
        "given": given,
        "expect": {"rows": rows_of(test, "expect", test["expect"])},
    }


def rows_of(test, key, header, otherwise=None):
    columns, rows = header.split(","), []
    for site, case in test["cases"].items():
        assert set(case) <= {"expect", *test["given"]}, site
        text = case.get(key, otherwise)
        for line in [] if text is None else str(text).split(";"):
            cells = [cell.strip() or None for cell in line.split(",")]
            cells += [None] * (len(columns) - len(cells))
            rows.append({"site": site, **dict(zip(columns, cells, strict=True))})
    return rows


def store(warehouse, table, like, rows):
    warehouse.execute(f"create table {table} as from {like} limit 0")
    if not rows:
        return
    for row in rows:
        happened = row.get("minute") or row.get("start_minute")
        implied = {"known_minute": happened, "observed_minutes": row.get("los_minutes")}
        for column, value in {**DEFAULTS, **implied}.items():
            if row.get(column) is None:
                row[column] = None if value is None else str(value)
    frame = pd.DataFrame(rows, dtype="string").filter(warehouse.table(table).columns)
    warehouse.register("frame", frame)
    warehouse.execute(f"insert into {table} by name from frame")


def write_project(home, unit_tests):
    for folder in ("dbt_project", "macros", "seeds"):
        shutil.copytree(PROJECT_ROOT / folder, home / folder)
    for file in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(PROJECT_ROOT / file, home)
    listing = home / "dbt_project" / "models" / "_unit_tests.yml"
    listing.write_text(yaml.safe_dump({"unit_tests": unit_tests}, sort_keys=False))


def read_csv(file):
    with file.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))
