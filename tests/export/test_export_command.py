import pandas as pd
import pytest

from models_py.base.errors import WardhouseError
from models_py.export import Layout
from models_py.export.run import export_task
from tests.support import wardhouse

TASK = "mortality_24h"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_parquet_holds_the_features_and_attrition_of_the_chosen_sites(synthetic, tmp_path):
    sites = ["synthetic_eicu", "synthetic_mimic_iv"]
    options = ["--out", str(tmp_path), "--sites", ", ".join(sites)]
    result = wardhouse("export", *options, home=synthetic.workspace.home)
    assert result.exit_code == 0, result.output
    expected = synthetic.arrow(f"features.{TASK}", sites).to_pandas()
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "features.parquet"),
        expected.sort_values(["site", "stay_id"], ignore_index=True),
    )
    attrition = pd.read_parquet(tmp_path / "attrition.parquet")
    assert attrition.groupby("site").remaining.last().to_dict() == dict(
        expected.site.value_counts()
    )


def test_overwriting_is_asked_for_and_removes_only_the_earlier_export(synthetic, tmp_path):
    export_task(synthetic, TASK, Layout.MEDS, tmp_path, ["synthetic_eicu"])
    (tmp_path / "synthetic_eicu" / "notes.txt").write_text("mine")
    with pytest.raises(WardhouseError, match="`overwrite=True`"):
        export_task(synthetic, TASK, Layout.PARQUET, tmp_path)
    export_task(synthetic, TASK, Layout.PARQUET, tmp_path, overwrite=True)
    assert names_in(tmp_path) == [
        "attrition.parquet", "export.json", "features.parquet", "synthetic_eicu",
    ]  # fmt: skip
    assert names_in(tmp_path / "synthetic_eicu") == ["notes.txt"]


def test_a_failed_export_leaves_the_earlier_one(one_stay):
    store = one_stay([(60, 0), (90, 1)])
    out = export_task(store, "own")
    assert out == store.workspace.results / "exports" / "own" / "parquet"
    before = names_in(out)
    with pytest.raises(WardhouseError, match="whole hour"):
        export_task(store, "own", Layout.YAIB, out, overwrite=True)
    assert names_in(out) == before


@pytest.mark.parametrize(
    ("layout", "stale"),
    [("parquet", f"features.{TASK}"), ("yaib", "core.measurements"), ("meds", "core.diagnoses")],
)
def test_a_stale_table_is_refused(altered, layout, stale):
    store = altered(f"insert into meta.inputs values ('{stale}', '{stale}', 'unfinished')")
    with pytest.raises(WardhouseError, match="out of date"):
        export_task(store, TASK, Layout(layout))
    assert not store.workspace.results.exists()


def test_a_site_name_stays_one_folder(altered, tmp_path):
    tables = ["core.sites", "core.stays", "staging.staged_events", f"cohorts.{TASK}"]
    renamed = "set site = '../St John''s' where site = 'synthetic_eicu'"
    store = altered(";".join(f"update {table} {renamed}" for table in tables))
    out = export_task(store, TASK, Layout.YAIB, tmp_path / "out", ["../St John's"])
    assert names_in(out) == ["%2E%2E%2FSt%20John%27s", "export.json"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "mortality_24"], "Did you mean 'mortality_24h'?"),
        (["--sites", "synthetic_eicv"], "Did you mean 'synthetic_eicu'?"),
        (["--task", "own", "--sites", "synthetic_mimic_iv"], "no rows at 'synthetic_mimic_iv'"),
        (["--out", __file__], "Cannot write to"),
    ],
)
def test_a_mistake_is_named(one_stay, options, message):
    result = wardhouse("export", *options, home=one_stay([(60, 0)]).workspace.home)
    assert result.exit_code != 0
    assert message in result.output
