"""A user's own study, on hand-made warehouses."""

import re

import duckdb
import pandas as pd
import pytest

from models_py.base.errors import WardhouseError
from models_py.studies import comparison, study_file
from models_py.studies import run as running
from models_py.studies.findings import Findings
from models_py.studies.protocol import plan_runs, read_study
from models_py.studies.run import run_study
from tests.pages import saved_tables
from tests.support import wardhouse

pytestmark = pytest.mark.usefixtures("small_models")

STUDY = """
title: <b>Ours</b>
settings:
  {task: mortality, models: logistic, strategies: [local, external], folds: 2, answer: false}
runs:
  first: {threshold: youden}
  absent: {task: no_such_task}
  second: {seed: 1, strategies: local}
cautions:
  - {text: Another outcome., tasks: mortality}
  - {text: Of another task., tasks: no_such_task}
databases: {eicu: eICU, ward: Ward, far: Far}
published:
  - source: Table 1
    caption: results
    tested_on: [eicu, ward]
    task: mortality
    model: logistic
    rows:
      - {label: Local, strategy: local, values: [0.70, 0.710]}
      - {label: From eICU, strategy: external, trained_on: eicu, values: ["-", 0.72]}
      - {label: From afar, strategy: external, trained_on: far, values: [0.73, 0.74]}
      - {label: Network, model: gru, strategy: local, values: [0.75, 0.76]}
      - {label: Brier, metric: brier, strategy: local, values: [0.1, 0.2]}
"""


@pytest.fixture
def home(warehouse, site_rows, without_curves):
    def make(ward_events=None, **eicu):
        home = warehouse(
            site_rows("eicu"), site_rows("ward", events=ward_events), sites={"eicu": eicu}
        )
        with duckdb.connect(home / "warehouse.duckdb") as connection:
            connection.execute("alter table core.stays add column setting text default 'icu'")
        (home / "ours.yml").write_text(STUDY)
        return home

    return make


def line(page, label):
    tables = saved_tables(page.read_text(encoding="utf-8"), r"\w+")
    (row,) = (row for table in tables for row in table if row[0] == label)
    return row[1:]


def test_ours_stands_beside_the_figure_of_the_same_databases(home, monkeypatch):
    monkeypatch.setitem(comparison.FEWEST_STAYS, "eicu", 200)
    home = home()
    page = run_study(str(home / "ours.yml"), home, jobs=1)
    metrics = pd.read_csv(page.parent / "first" / "metrics.csv").query("metric == 'auroc'")
    auroc = metrics.set_index(["train_sites", "test_site"])["value"].map("{:.3f}".format)
    local = ["0.70", auroc["eicu", "eicu"], "0.710", auroc["ward", "ward"]]
    assert [cell[:5] for cell in line(page, "Local")] == local
    assert [cell[:5] for cell in line(page, "From eICU")] == [
        "-",
        "",
        "0.72",
        auroc["eicu", "ward"],
    ]
    assert line(page, "From afar") == ["0.73", "needs Far", "0.74", "needs Far"]
    assert line(page, "Network") == ["0.75", "not run", "0.76", "not run"]
    text = page.read_text(encoding="utf-8")
    assert "Unknown task &#39;no_such_task&#39;" in text
    assert 'href="second/report.html"' in text
    assert "<b>Ours" not in text
    # Under the published table, and under each of the two runs.
    assert len(re.findall(r"Save table \(CSV\)</a></p>\s*<p>Another outcome", text)) == 3
    assert "Of another task" not in text


@pytest.mark.parametrize(
    ("site", "fewest", "reason"),
    [({}, 201, "a demo or a subset"), ({"is_synthetic": True}, 200, "synthetic")],
)
def test_a_stand_in_is_not_compared_and_small_counts_are_withheld(
    home, monkeypatch, site, fewest, reason
):
    monkeypatch.setitem(comparison.FEWEST_STAYS, "eicu", fewest)
    home = home(ward_events=9, **site)
    page = run_study(str(home / "ours.yml"), home, only=["first"], jobs=1)
    assert line(page, "eICU") == [f"eicu: not comparable, {reason}"]
    assert line(page, "From eICU") == ["-", "0.72", "needs eICU"]
    assert line(page, "Brier") == ["0.1", "0.2", "withheld"]


def test_a_study_takes_the_reports_headline_auroc(warehouse, site_rows, computed):
    # With nothing to learn from, patients tie within a fold, and the plain AUROC falls under 0.5.
    rows = site_rows("a", events=12, noise_features=0).assign(lactate=1.0, sex="male")
    result = computed(warehouse(rows), strategies=["local"], folds=5)
    (auroc,) = (each for each in Findings.of(result, "").results if each.metric == "auroc")
    assert re.fullmatch(r"0.500 .*", comparison.shown(auroc))


def test_an_auroc_has_too_few_digits_to_count_a_few_events(warehouse, site_rows, computed):
    home = warehouse(site_rows("few", events=9), site_rows("many", events=40))
    result = computed(home, strategies=["local"])
    exact = result.metrics.query("metric == 'auroc'").set_index("test_site")["value"]
    figures = Findings.of(result, "").results
    aurocs = {figure.test_site: figure for figure in figures if figure.metric == "auroc"}
    assert aurocs["few"].estimate.value == round(exact["few"], 2) != exact["few"]
    assert comparison.shown(aurocs["few"]).startswith(f"{exact['few']:.2f} (")
    assert comparison.shown(aurocs["many"]).startswith(f"{exact['many']:.3f} (")


def test_the_outcome_rate_is_the_populations(warehouse, site_rows, computed):
    rows = site_rows("a", 1000, events=200).eval("sampling_weight = 1 + 3 * (1 - label)")
    found = Findings.of(computed(warehouse(rows), strategies=["local"]), "").results
    (rate,) = (each.estimate.value for each in found if each.metric == "outcome_rate")
    assert rate == round(200 / (200 + 4 * 800), 3)


def test_an_interrupted_study_keeps_finished_runs_but_never_stale_ones(home, monkeypatch):
    home, evaluate, seeds = home(), running.evaluate, []

    def interrupted_once(settings, *arguments, **options):
        seeds.append(settings.seed)
        if seeds == [0, 1]:
            raise KeyboardInterrupt
        return evaluate(settings, *arguments, **options)

    monkeypatch.setattr(running, "evaluate", interrupted_once)
    study = str(home / "ours.yml")
    with pytest.raises(KeyboardInterrupt):
        run_study(study, home, jobs=1)
    page = run_study(study, home, jobs=1)
    assert seeds == [0, 1, 1]

    (home / "ours.yml").write_text(STUDY.replace("seed: 1", "seed: 2"))
    with pytest.raises(WardhouseError, match="overwrite=True"):
        run_study(study, home, jobs=1)
    assert page.exists(), "it still describes the runs beside it"
    run_study(study, home, overwrite=True, jobs=1)
    assert seeds == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds: 2", "fold: 2", "Did you mean 'folds'"),
        ("folds: 2", "folds: two", "`folds`: Input should be a valid integer"),
        ("seed: 1", "seed: -1", "In the run 'second': `seed`"),
        ("second:", "../second:", "needs a name"),
        ("trained_on: far", "trained_on: fra", "Unknown database 'fra'"),
        ("tasks: mortality", "quoted: Table 9", "Unknown quoted source 'Table 9'"),
        ("[0.1, 0.2]", "[0.1]", "one value for each"),
        ("    model: logistic\n", "", "needs a model"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, old, new, message):
    (tmp_path / "bad.yml").write_text(STUDY.replace(old, new))
    with pytest.raises(WardhouseError, match=message):
        read_study(tmp_path / "bad.yml")


def test_a_model_without_its_extra_is_left_out(monkeypatch):
    monkeypatch.setattr("models_py.base.extras.find_spec", lambda _: None)
    wanted = plan_runs(read_study(study_file("complexity")))["mortality"]
    settings, (note,) = running._with_installed_models(wanted)
    assert settings.models == ["logistic", "tree", "ebm", "xgboost", "mlp"]
    assert "deep extra" in note


def test_quick_and_another_task_change_the_runs():
    study = read_study(study_file("complexity"))
    full, quick = (plan_runs(study, quick)["mortality"] for quick in (False, True))
    assert (full.five_by_five, full.tune) == (True, "grid")
    assert (quick.five_by_five, quick.holdout, quick.tune) == (False, True, None)
    other = plan_runs(study, task="ours")
    assert {run.task for run in other.values()} == {"ours"}
    assert all(name.startswith("mortality") for name in other)
    assert not any(run.hull_features for run in other.values())


def test_a_copy_never_replaces_a_file(tmp_path):
    arguments = ("study", "transfusion", "--copy", str(tmp_path / "mine.yml"))
    assert wardhouse(*arguments, home=tmp_path).exit_code == 0
    assert read_study(tmp_path / "mine.yml") == read_study(study_file("transfusion"))
    assert "File exists" in wardhouse(*arguments, home=tmp_path).output
