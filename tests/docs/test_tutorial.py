"""The tutorial as written, on the real files that it names."""

import json
import re
import shutil

import pandas as pd
import pytest

from models_py.warehouse.store import Store
from tests.docs.pages import SYNTHETIC_PART, TUTORIAL, blocks
from tests.docs.reader import follow
from tests.support import DEMOS, demo_file, shared

INTERVAL = r"([\d.]+) \(([\d.]+)–([\d.]+)\)"  # noqa: RUF001
TABLE_ROW = rf"\| `(\S+)` \| ([\d,]+) \| (\d+) \| {INTERVAL} \| {INTERVAL} \|"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    export = shutil.copytree(shared("data/eicu-demo-hourly"), folder / "data/export")
    export.chmod(0o700)
    for table in ("patient", "hospital"):
        shutil.copy(demo_file("eicu", table), export)
    (folder / "data/mimic-iv-demo").symlink_to(DEMOS["mimic_iv"]["path"])
    follow([block for block in blocks(TUTORIAL) if block.heading != SYNTHETIC_PART], folder)
    return folder


@pytest.fixture(scope="module")
def aurocs(folder):
    metrics = pd.concat(map(pd.read_csv, folder.glob("study/results/*/metrics.csv")))
    return metrics[metrics.metric == "auroc"].set_index(["test_site", "strategy"]).sort_index()


def test_the_cohort_and_its_regions_follow_from_the_raw_files(folder):
    export = folder / "data/export"
    patients = pd.read_csv(export / "patient.csv.gz", index_col=0).drop(columns="age")
    raw = (
        pd.read_parquet(export / "sta.parquet", columns=["stay_id", "age"])
        .join(patients, on="stay_id")
        .join(pd.read_csv(export / "hospital.csv.gz", index_col=0), on="hospitalid")
        .query("age >= 18 and unitdischargeoffset >= 12 * 60")
    )
    died = raw.unitdischargestatus.map({"Expired": True, "Alive": False}).astype("boolean")
    raw["label"] = died | (raw.unitdischargeoffset > 72 * 60)
    expected = raw.dropna(subset="label").fillna({"region": ""})[["stay_id", "label", "region"]]
    built = Store(folder / "study").sql("""
        select stay_id, label = 1, coalesce(region, '')
        from cohorts.prolonged_stay join core.stays using (site, stay_id) where site = 'ours'
    """)
    assert sorted(built.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())


def test_features_hold_the_first_twelve_hourly_rows_and_not_the_next(folder):
    hours = pd.read_parquet(folder / "data/export/dyn.parquet", columns=["stay_id", "time", "hr"])
    highest = hours[hours.time < pd.Timedelta(hours=12)].groupby("stay_id").hr.max()
    features = Store(folder / "study").pandas("features.prolonged_stay", ["ours"])
    expected = features.stay_id.map(highest).tolist()
    assert features.heart_rate_max_12h.tolist() == pytest.approx(expected, nan_ok=True)


def test_the_page_quotes_the_figures_that_its_commands_give(aurocs):
    table = re.findall(TABLE_ROW, TUTORIAL.read_text(encoding="utf-8"))
    assert {row[0] for row in table} == {site for site, _ in aurocs.index}
    for site, *quoted in table:
        local, elsewhere = aurocs.loc[site, "local"], aurocs.loc[site, "leave_one_out"]
        interval = ["value", "ci_low", "ci_high"]
        found = [local.n, local.n_positive, *local[interval], *elsewhere[interval]]
        assert [float(each.replace(",", "")) for each in quoted] == pytest.approx(found, abs=0.01)


def test_the_colleague_finds_what_one_warehouse_with_both_sites_finds(folder, aurocs):
    validation = json.loads((folder / "colleague/check/validation.json").read_bytes())
    (found,) = validation["content"]["performance"]
    assert found["standing"] == "external"
    expected = aurocs.value["boston", "external"]
    assert found["metrics"]["auroc"][0] == pytest.approx(expected, abs=0.01)
