"""A user's own project: the tutorial's synthetic part, and mistakes that the audits must catch."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from models_py.base.errors import WardhouseError
from models_py.base.project import PROJECT_ROOT
from models_py.base.workspace import Workspace
from models_py.comparison.loading import load_task
from models_py.evaluation.settings import Settings
from models_py.studies.tasks import build_tasks
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import PACKAGE, create_project, follow_upgrade
from tests.docs.pages import SYNTHETIC_PART, TUTORIAL, blocks
from tests.docs.reader import follow, shell
from tests.support import build, dbt, rows

LEAKY_COHORT = """
{{ config(alias="leaky") }}
{{ wardhouse.cohort(predict_at="90", label="died_in_unit") }}
"""
WHOLE_STAY = """
select site, stay_id, max(value) as lactate
from {{ ref("measurements") }} where concept = 'lactate' group by all
"""
LEAKY_FEATURES = """
{{ config(alias="leaky") }}
with honest as ({{ wardhouse.feature_view(ref("cohort_leaky"), concepts="map") }}),
by_draw_time as (
    select site, stay_id, count(*) filter (minute < 90) as drawn,
        count(*) filter (known_minute < 90) as resulted
    from {{ ref("measurements") }} group by all
)
select honest.*, stays.los_minutes / 60 as stay_hours, honest.label + 0 as copied,
    whole_stay.lactate as peak_lactate, by_draw_time.drawn, by_draw_time.resulted,
    honest.map_min_24h * 2 as doubled
from honest
join {{ ref("stays") }} as stays using (site, stay_id)
left join {{ ref("whole_stay") }} as whole_stay using (site, stay_id)
left join by_draw_time using (site, stay_id)
"""


SEPTIC = """
{{ config(alias="septic") }}
{{ wardhouse.cohort(
    predict_at="60", joins={"sepsis": ref("sepsis3")}, label="sepsis.onset_minute is not null"
) }}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    steps = [block for block in blocks(TUTORIAL) if block.heading == SYNTHETIC_PART]
    return follow(steps, tmp_path_factory.mktemp("tutorial"))


def test_the_tutorial_ends_with_a_cross_site_result(study):
    (metrics,) = study.glob("results/*/metrics.csv")
    external = pd.read_csv(metrics).query("strategy == 'external' and metric == 'auroc'")
    assert set(external.test_site) == {"synthetic_mimic_iv", "synthetic_eicu"}


def test_its_labels_follow_the_infusions(study):
    store = Store(study)
    infusions = store.pandas("derived.vasopressor_episodes")
    first = infusions.groupby(["site", "stay_id"]).start_minute.min()
    cohort = store.pandas("cohorts.vasopressor_12h").join(first, on=["site", "stay_id"])
    ahead = cohort.start_minute - cohort.prediction_minute
    assert not (ahead < 0).any()
    assert cohort.label.tolist() == (ahead < 12 * 60).astype(int).tolist()
    assert set(cohort.prediction_minute) == set(range(360, 72 * 60 + 1, 360))


def test_audit_catches_planted_leaks_and_only_them(study):
    (study / "models/cohorts/cohort_leaky.sql").write_text(LEAKY_COHORT)
    (study / "models/features/features_leaky.sql").write_text(LEAKY_FEATURES)
    (study / "models/whole_stay.sql").write_text(WHOLE_STAY)
    built = dbt(study, "run", "--select", "cohort_leaky", "whole_stay", "features_leaky")
    assert built.returncode == 0, built.stdout
    result = shell(["wardhouse", "audit", "--task", "leaky"], study)
    assert result.returncode != 0
    assert "looks ahead in: copied, drawn, peak_lactate, stay_hours." in result.stderr
    assert re.search(r"stay_hours +core\.stays\.los_minutes", result.stdout)
    assert re.search(r"copied +cohorts\.leaky\.label", result.stdout)


def test_a_join_that_repeats_stays_and_a_label_that_is_a_number_are_refused(study):
    mistakes = {
        "twice": """label="died_in_unit", joins={"hours": ref("measurements")}""",
        "number": 'label="los_minutes / 1440"',
    }
    for name, arguments in mistakes.items():
        model = "{{ wardhouse.cohort(predict_at='60', " + arguments + ") }}"
        (study / f"models/cohorts/{name}.sql").write_text(model)
    output = dbt(study, "run", "--select", *mistakes).stdout
    assert "is in this cohort twice" in output
    assert "A label must be true, false or null" in output


def test_wrong_units_are_named_and_lost_rows_fail_the_build(study):
    (file,) = study.glob("synthetic/synthetic_mimic_iv/hosp/labevents.*")
    labs = pd.read_csv(file, dtype=str, keep_default_na=False)
    for item, factor in {"50931": 1 / 18.016, "51006": 2.14, "51222": 10}.items():
        chosen = (labs.itemid == item) & (labs.valuenum != "")
        labs.loc[chosen, "valuenum"] = (labs.valuenum[chosen].astype(float) * factor).astype(str)
    labs.to_csv(file, index=False)
    result = dbt(study, "build", "--select", "+unit_checks", "+failing_codes")
    assert result.returncode != 0
    assert "Site 'synthetic_mimic_iv': code '51222' of labevents (hemoglobin" in result.stdout
    assert rows(
        Store(study), "select concept, likely_unit from quality.unit_checks order by 1"
    ) == [
        ("bun", "mg/dlurea"),
        ("glucose", "mmol/l"),
        ("hemoglobin", "g/l"),
    ]


def test_the_package_follows_an_upgrade_and_the_users_files_stay(tmp_path):
    create_project(tmp_path)
    (tmp_path / "dbt_project.yml").write_text("name: mine")
    create_project(tmp_path)
    assert (tmp_path / "dbt_project.yml").read_text() == "name: mine"
    follow_upgrade(tmp_path)
    older = tmp_path / PACKAGE / "seeds" / "units.csv"
    older.write_text("from an older version")
    with pytest.raises(WardhouseError, match="Run `dbt build` again"):
        follow_upgrade(tmp_path)
    (kept,) = tmp_path.glob("replaced_packages/*/seeds/units.csv")
    assert kept.read_text() == "from an older version"
    assert older.read_bytes() == (PROJECT_ROOT / "seeds" / "units.csv").read_bytes()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_raw_files_in_a_project_but_not_its_seeds(tmp_path):
    create_project(tmp_path)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    raw = ["data/LABS.CSV", "data/icu/chartevents.csv.gz", "dyn.parquet", "data/p1.psv"]
    asked = ["git", "check-ignore", *raw, "seeds/wards.csv", "models/cohorts/cohort_x.sql"]
    assert subprocess.check_output(asked, cwd=tmp_path, text=True).split() == raw


def test_a_studys_tasks_are_built_in_a_users_project(study):
    build(study, "--select", "+features_mortality_24h", "+stay_hours")
    build_tasks(Workspace.locate(study), ["study_complexity_mortality"])
    assert "study_complexity_mortality" in Store(study).tasks()


def test_a_task_of_ones_own_says_that_sepsis_differs_between_its_sites(study):
    (study / "models" / "cohorts" / "cohort_septic.sql").write_text(SEPTIC)
    (study / "models" / "features" / "features_septic.sql").write_text(
        "{{ config(alias='septic') }} {{ wardhouse.feature_view(ref('cohort_septic'), 'map') }}"
    )
    sites = yaml.safe_load((study / "sites.yml").read_text())
    sites["sites"]["synthetic_eicu"]["sepsis_definition"] = "antibiotics_only"
    (study / "sites.yml").write_text(yaml.safe_dump(sites))
    build(study, "--select", "+features_septic")
    task = load_task(Store(study), Settings("septic"))
    assert task.labels_differ
    assert "antibiotics_only" in task.label_definitions["synthetic_eicu"]
    assert not load_task(Store(study), Settings("septic", sites=["synthetic_eicu"])).labels_differ
