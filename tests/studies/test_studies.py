"""The shipped studies and their own tasks, on the synthetic sites."""

import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest

from models_py import Store
from models_py.base.project import PROJECT_ROOT
from models_py.studies import study_file, study_names
from models_py.studies.findings import Findings
from models_py.studies.protocol import plan_runs, read_study
from models_py.studies.tasks import build_tasks, study_tasks
from tests.support import wardhouse

KEY = ["site", "stay_id"]
ICU_SITES, ED_SITE = ["synthetic_mimic_iv", "synthetic_local"], "synthetic_mimic_iv_ed"


@pytest.fixture(scope="module")
def built(synthetic, tmp_path_factory):
    home = tmp_path_factory.mktemp("studies")
    shutil.copy(synthetic.workspace.warehouse, home)  # a study needs no raw file
    with duckdb.connect(home / "warehouse.duckdb") as connection:  # to build for fewer sites
        connection.execute("delete from meta.sites where site not in ?", [[*ICU_SITES, ED_SITE]])
    store = Store(home)
    assert not study_tasks() & set(store.tasks()), "a plain build must leave them out"
    build_tasks(store.workspace, study_tasks())
    return store


# One test, so that only one worker builds the tasks.
def test_each_study_runs_quickly_on_tasks_that_follow_its_paper(built, monkeypatch, without_curves):
    check_complexity_means(built)
    check_multi_institution_cohorts(built)
    check_readmission_cohorts(built)
    shares = built.pandas("cohorts.study_transfusion").groupby("site")["label"].agg(["sum", "size"])
    assert len(shares) > 1
    assert (abs(shares["sum"] - 0.2 * shares["size"]) <= 0.5).all()

    monkeypatch.setattr("models_py.studies.run.build_tasks", lambda *_: None)
    for name in study_names():
        sites = ED_SITE if name == "ed_disposition" else ",".join(ICU_SITES)
        # One run each. Sites this small have too few early readmissions to score.
        run = "overall" if name == "readmission" else next(iter(read_study(study_file(name)).runs))
        options = ["--quick", "--sites", sites, "--runs", run, "--jobs", "1"]
        result = wardhouse("study", name, *options, home=built.workspace.home)
        assert result.exit_code == 0, (name, result.output, result.exception)
        folder = built.workspace.results / "studies" / f"{name}-quick"
        page = (folder / "study.html").read_text(encoding="utf-8")
        assert f'href="{run}/report.html"' in page
        assert "Synthetic data" in page
        assert ", published</th>" in page
        assert ", ours" not in page
        assert any(each.metric == "auroc" for each in Findings.load(folder / run).results)


def check_complexity_means(store):
    features = store.pandas("features.study_complexity_mortality").set_index(KEY)
    assert len(features.columns.difference(["patient_id", "prediction_minute", "label"])) == 28
    values = store.sql("""
        from core.measurements
        where concept in ('albumin', 'hemoglobin') and minute >= 0 and known_minute < 1440
            and coalesce(revised_minute >= 1440, true)
    """)
    for concept, low, high in [("albumin", 2, 6), ("hemoglobin", 0, 20)]:
        own = values[values["concept"] == concept]
        expected = own[own["value"].between(low, high)].groupby(KEY)["value"].mean()
        found = features[f"{concept}_mean_24h"]
        np.testing.assert_allclose(found, expected.reindex(found.index), rtol=1e-5)
    assert (values.query("concept == 'albumin'")["value"] < 2).any(), "the limit must bite"
    assert (features["hemoglobin_mean_24h"] < 10).any()


def check_multi_institution_cohorts(store):
    stays = store.pandas("core.stays")
    mortality = store.pandas("cohorts.study_multi_mortality").merge(stays, on=KEY)
    assert mortality["los_minutes"].min() >= 30 * 60
    for task in ("aki", "sepsis"):
        rows = store.pandas(f"cohorts.study_multi_{task}")
        ahead = (rows["onset_minute"] - rows["prediction_minute"]).astype(float)
        assert rows["onset_minute"].min() >= 6 * 60
        assert -6 * 60 <= ahead.min() < -5 * 60
        pd.testing.assert_series_equal(rows["label"] == 1, ahead < 6 * 60, check_names=False)


def check_readmission_cohorts(store):
    """The complexity paper drops only deaths."""
    survivors = store.sql(
        "from core.stays where setting = 'icu' and age >= 18 and not died_in_unit"
    )
    survivors = survivors[survivors["site"].isin(ICU_SITES)]
    kept = store.pandas("cohorts.study_complexity_readmission").merge(survivors, on=KEY)
    assert len(kept) == len(survivors)


@pytest.mark.parametrize("name", study_names())
def test_a_shipped_study_is_documented_and_names_tasks_that_exist(name):
    study = read_study(study_file(name))
    manual = re.sub(r"\s+", " ", (PROJECT_ROOT / "docs" / "studies.md").read_text(encoding="utf-8"))
    assert study.departures
    stated = [*study.departures, *(each.text for each in study.cautions)]
    assert [each for each in stated if each not in manual] == []
    models = (PROJECT_ROOT / "dbt_project").rglob("features_*.sql")
    tasks = {run.task for run in plan_runs(study).values()}
    assert tasks <= {path.stem.removeprefix("features_") for path in models}
    assert {row.task for table in study.published for row in table.full_rows()} <= tasks
    assert {task for each in study.cautions for task in each.tasks or ()} <= tasks
