"""Whatever a user edits, and however much of it is built, Store serves no out-of-date table."""

import json
import os
import random
import shutil
from dataclasses import dataclass, replace

import pytest
import yaml

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.comparison.loading import load_task
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.sources.manifest import survey_sites
from models_py.sources.raw_files import have_changed
from models_py.warehouse.dbt_command import run_dbt
from models_py.warehouse.store import Store
from models_py.warehouse.user_project import create_project
from tests.support import build, dbt, rows, write_sites

EVERYTHING = ["+cohort_old", "+pulses"]
TABLES = ["core.stays", "core.measurements", "main.limits", "derived.pulses", "cohorts.old"]
MAPPING = """
stays: {{file: stays.csv, stay_id: id, age: age, end: {{value: 48, unit: hours}}}}
tables:
  chart:
    file: chart*.csv
    stay_id: id
    time: {{column: minute, unit: minutes}}
    columns:
      pulse: {{concept: heart_rate, unit: /min, multiply: {factor}}}
      crea: {{concept: creatinine, unit: {unit}}}
"""
PULSES = """
select site, stay_id, {{{{ doubled("value") }}}} + {{{{ var("extra", 0) }}}} as pulse
from {{{{ ref("measurements") }}}} where concept = 'heart_rate' and minute < {until}
"""
COHORT = """
{{{{ config(alias="old") }}}}
{{% set limits %}} (select site, stay_id, years from {{{{ ref("stays") }}}}, {{{{ ref("limits") }}}}) {{% endset %}}
{{{{ wardhouse.cohort(predict_at="60", joins={{"limits": limits}}, label="{label}") }}}}
"""  # noqa: E501


@dataclass(frozen=True)
class State:
    pulse: int = 60
    parts: int = 1
    factor: int = 1
    unit: str = "umol/L"
    years: int = 50
    extra: int = 0
    until: int = 100
    times: int = 2
    label: str = "age > years"
    pulses_below: int = 10_000
    has_ids: bool = True

    def files(self):
        header = "id,minute,pulse,crea\n" if self.has_ids else "who,minute,pulse,crea\n"
        return {
            "sites.yml": "sites: {ours: {format: local, path: raw, mapping: ours.yml}}",
            "ours.yml": MAPPING.format(factor=self.factor, unit=self.unit),
            "raw/stays.csv": "id,age\n" + "".join(f"{n},{30 + n}\n" for n in range(40)),
            **{
                f"raw/chart{part}.csv": header
                + "".join(f"{n},{n + part},{self.pulse + n},{80 + n}\n" for n in range(40))
                for part in range(self.parts)
            },
            "seeds/limits.csv": f"years\n{self.years}\n",
            "macros/doubled.sql": f"{{% macro doubled(x) %}} {{{{ x }}}} * {self.times} {{% endmacro %}}",  # noqa: E501
            "models/derived/pulses.sql": PULSES.format(until=self.until),
            "models/cohorts/cohort_old.sql": COHORT.format(label=self.label),
            "tests/pulses_are_possible.sql": "select * from {{ ref('pulses') }} "
            f"where pulse > {self.pulses_below}",
        }

    def write(self, home):
        create_project(home)
        settings = yaml.safe_load((home / "dbt_project.yml").read_text())
        project = yaml.safe_dump(settings | {"vars": {"extra": self.extra}})
        for name, text in (self.files() | {"dbt_project.yml": project}).items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            if not (home / name).exists() or (home / name).read_text() != text:
                (home / name).write_text(text)
        return home


def served(home):
    found = {}
    for table in TABLES:
        try:
            found[table] = rows(Store(home), f"from {table} order by all")
        except WardhouseError as error:
            assert "out of date" in str(error) or "has no table" in str(error)
    return found


def stale(home):
    return {name for (name,) in rows(Store(home), "select relation from meta.stale")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = State().write(tmp_path_factory.mktemp("fresh") / "project")
    build(home, "--select", *EVERYTHING)
    return home, shutil.copytree(home, home.with_name("as_built"))


@pytest.fixture
def home(built):
    """In the same place, since raw files that have moved are read again."""
    home, as_built = built
    shutil.rmtree(home)
    return shutil.copytree(as_built, home)


def expected(state):
    """What a cold build gives, worked out by hand."""
    pulses = [
        ((state.pulse + n) * state.factor, n + part)
        for n in range(40)
        for part in range(state.parts)
    ]
    return {
        "main.limits": [(state.years,)],
        "core.measurements": len(pulses) * 2,
        "heart_rate": sum(value for value, _ in pulses),
        "derived.pulses": sum(
            value * state.times + state.extra for value, minute in pulses if minute < state.until
        ),
        "cohorts.old": sum(30 + n > state.years for n in range(40)),
    }


def summarised(tables):
    summaries = {
        "main.limits": lambda found: found,
        "core.measurements": len,
        "derived.pulses": lambda found: sum(row[2] for row in found),
        "cohorts.old": lambda found: sum(row[4] for row in found),
    }
    found = {name: summaries[name](tables[name]) for name in summaries.keys() & tables.keys()}
    if "core.measurements" in tables:
        values = tables["core.measurements"]
        found["heart_rate"] = sum(row[5] for row in values if row[2] == "heart_rate")
    return found


EDITS = ["pulse", "parts", "factor", "years", "extra", "until", "times"]
FAULTS = [{"label": "agee > years"}, {"has_ids": False}, {"pulses_below": 0}]
BUILDS = [EVERYTHING, ["limits"], ["pulses+"], ["cohort_old"], ["+stays"], ["+measurements"], None]


def test_random_edits_and_builds(home, tmp_path):
    generator = random.Random(int(os.environ.get("WARDHOUSE_TEST_SEED", 0)))
    state, steps = State(), generator.sample([*EDITS, *FAULTS], len(EDITS) + len(FAULTS))
    times_served = 0
    for step in steps:
        if isinstance(step, str):
            state = replace(state, **{step: getattr(state, step) + (-75 if step == "until" else 1)})
        replace(state, **(step if isinstance(step, dict) else {})).write(home)
        for selection in (None, generator.choice(BUILDS)):
            if selection:
                dbt(home, "build", "--select", *selection)
            found = summarised(served(home))
            assert found.items() <= expected(state).items(), (step, selection)
            times_served += len(found)
    assert times_served > len(steps)
    build(state.write(home), "--select", *EVERYTHING)
    build(cold := state.write(tmp_path / "cold"), "--select", *EVERYTHING)
    assert served(home) == served(cold)
    assert summarised(served(cold)) == expected(state)


def test_a_typo_or_a_failed_test_condemns_only_its_tables(home):
    State(label="agee > years", pulses_below=0).write(home)
    assert dbt(home, "build", "--select", "cohort_old+", "pulses").returncode
    assert stale(home) == {"cohorts.old", "derived.pulses"}
    with pytest.raises(WardhouseError, match="the test pulses_are_possible failed"):
        Store(home).pandas("derived.pulses")


def test_a_reloaded_seed_and_a_variable_that_lapses(home):
    State(years=60).write(home)
    build(home, "--select", "limits", "pulses", "--vars", "{extra: 5}")
    assert stale(home) == {"cohorts.old"}
    said = build(home, "--select", "cohort_old")
    assert "The variable extra was 5 at the last build" in said
    assert stale(home) == {"derived.pulses"}


def test_a_model_without_ref_is_refused(home):
    (home / "models" / "bare.sql").write_text("-- from core.sites\nselect age from Core.stays")
    said = dbt(home, "build", "--select", "bare").stdout
    assert "models/bare.sql names core.stays without ref()" in said
    assert "{{ ref('stays') }}" in said


def test_a_full_refresh_reads_a_file_that_kept_its_size_and_time(home):
    chart = home / "raw" / "chart0.csv"
    before = chart.stat()
    chart.write_text(chart.read_text().replace("0,0,60,", "0,0,99,", 1))
    os.utime(chart, ns=(before.st_atime_ns, before.st_mtime_ns))
    build(home, "--full-refresh", "--select", "+measurements")
    assert rows(Store(home), "select max(value) from core.measurements where stay_id = 0") == [
        (99,)
    ]
    assert "derived.pulses" in stale(home)


def test_a_warehouse_is_of_use_without_its_raw_files_and_beside_new_ones(home):
    (home / "raw" / "notes.txt").write_text("not read")
    (home / "sites.yml").write_text((home / "sites.yml").read_text() + "\n# a comment")
    assert list(served(home)) == TABLES
    shutil.rmtree(home / "raw")
    assert dbt(home, "build", "--select", "+stays").returncode
    assert list(served(home)) == TABLES


def test_one_sites_missing_files_hide_no_change_at_another(home):
    shutil.copytree(home / "raw", home / "other")
    sites = {
        name: {"format": "local", "path": name, "mapping": "ours.yml"} for name in ("other", "raw")
    }
    write_sites(home, sites)
    build(home, "--select", "+stays")
    shutil.rmtree(home / "other")
    assert "core.stays" in served(home)
    (home / "raw" / "stays.csv").write_text("id,age\n1,99\n")
    assert "core.stays" not in served(home)


def test_a_raw_file_named_like_a_builds_folder_is_watched(tmp_path):
    (tmp_path / ".wardhouse").mkdir()
    (tmp_path / "results.csv").write_text("id,age\n1,50\n")
    (tmp_path / "chart0.csv").write_text("id,minute,pulse,crea\n1,0,60,80\n")
    (tmp_path / "ours.yml").write_text(
        State().files()["ours.yml"].replace("stays.csv", "results.csv")
    )
    write_sites(tmp_path, {"ours": {"format": "local", "path": ".", "mapping": "ours.yml"}})
    built, _ = survey_sites(workspace := Workspace(tmp_path))
    assert not have_changed(workspace, built)
    (tmp_path / "results.csv").write_text("id,age\n1,51\n2,52\n")
    assert have_changed(workspace, built)


def test_a_sources_file_and_a_mistyped_variable(home):
    (home / "list.csv").write_text("n\n1\n")
    (home / "models" / "own.yml").write_text(
        "sources: [{name: own, tables: [{name: list, meta: {external_location: list.csv}}]}]"
    )
    (home / "models" / "listed.sql").write_text("from {{ source('own', 'list') }}")
    assert run_dbt(Workspace(home), "build", "--select", "listed", cwd=home).returncode == 0
    (home / "list.csv").write_text("n\n2\n")
    with pytest.raises(WardhouseError, match=r"list\.csv changed"):
        Store(home).pandas("main.listed")
    said = dbt(home, "build", "--select", "limits", "--vars", "{definition: ricu}").stdout
    assert "Did you mean definitions?" in said


def test_a_failed_unit_check_refuses_the_tasks_that_read_it_and_runs_record_variables(home):
    State(unit="mg/dL").write(home)
    (home / "models" / "cohorts" / "cohort_kidney.sql").write_text(
        COHORT.format(label="age > years").replace('"old"', '"kidney"')
    )
    for task, concept in (("old", "heart_rate"), ("kidney", "creatinine_ratio")):
        (home / "models" / "features" / f"features_{task}.sql").write_text(
            f"{{{{ config(alias='{task}') }}}}"
            f"{{{{ wardhouse.feature_view(ref('cohort_{task}'), concepts='{concept}') }}}}"
        )
    build(home, "--select", "+features_old", "+features_kidney", "--vars", "{lookback_hours: 36}")
    with pytest.raises(WardhouseError, match=r"reads creatinine, and at site 'ours' code 'crea'"):
        load_task(Store(home), Settings("kidney"))
    out = evaluate(Settings("old", models=["logistic"], strategies=["local"]), home).parent
    variables = json.loads((out / "run.json").read_text())["variables"]
    assert variables == {"definitions": "wardhouse", "lookback_hours": 36}
    assert "lookback_hours = 36" in (out / "report.html").read_text()
