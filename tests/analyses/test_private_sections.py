"""The private copy shows what the shared one hides, and otherwise the same numbers."""

import numpy as np
import pandas as pd
import pytest

from models_py import Store
from models_py.analyses.bench import Bench
from models_py.analyses.focus import Focus, foci
from models_py.analyses.report.table_one import compact_table
from models_py.analyses.running import analyse, analyse_again, usual_sections
from models_py.analyses.views import views_in_focus
from models_py.base.privacy import WITHHELD, withholding
from models_py.comparison.predictions import Key
from tests.hand_made import with_stay_columns

pytestmark = pytest.mark.usefixtures("small_models")

ANALYSES = ["table_one", "shift", "instability", "subgroups"]


def cells_of(section):
    """By table, hospital, row and column. A category's row is known by the title above it."""
    found = {}
    for table in section.tables():
        about = table.caption.split(":")[0] if " at " in table.caption.split(":")[0] else ""
        heads = table.cells.filter(["Hospital", "Model", "Subgroup", "Feature", "Characteristic"])
        above = heads.iloc[:, 0].mask(heads.iloc[:, 0].str.startswith("\N{EM SPACE}")).ffill()
        for row, line in table.cells.drop(columns=heads.columns).iterrows():
            place = (table.name, about, above[row], *heads.loc[row])
            found |= {(*place, column): cell for column, cell in line.items() if cell}
    return found


def test_both_copies_have_the_same_numbers(warehouse, site_rows, computed):
    large, small = site_rows("a", 800), site_rows("b", 70)
    large.loc[:29, "label"] = [1, 0, 0, 0, 0] * 6
    home = with_stay_columns(
        warehouse(large.assign(drug=1.0 * (large.index < 6)), small.assign(drug=0.0))
    )
    options = {"subgroups": ["language", "age"], "instability_refits": 5, "analyses": ANALYSES}
    result = computed(home, strategies=["local"], threshold="risk=0.3", **options)
    bench, focus = Bench(result, Store(home)), foci(result, [])
    shared = usual_sections(bench, focus) | analyse(bench) | compact_table(result)
    with withholding(False):
        private = usual_sections(bench, focus) | analyse_again(bench) | compact_table(result)
    assert not result.failures

    for name in ["alerts", "patients", *ANALYSES]:
        few, every = cells_of(shared[name]), cells_of(private[name])
        shown = {place: cell for place, cell in few.items() if cell != WITHHELD}
        assert WITHHELD not in repr(private[name].blocks), name
        assert len(every) > len(shown) > 0, name
        for place in shown.keys() & every.keys():
            # A median may gain its quartiles.
            assert every[place] == shown[place] or every[place].startswith(f"{shown[place]} ("), (
                place
            )
    assert "rare" in repr(private["subgroups"].blocks) and "rare" not in repr(
        shared["subgroups"].blocks
    )


def test_what_depends_on_the_clock_is_measured_once(warehouse, site_rows, computed, monkeypatch):
    result = computed(warehouse(site_rows("a")), analyses=["instability"], instability_minutes=0)
    bench = Bench(result, None)
    shared = analyse(bench)["instability"].data["summary"]
    monkeypatch.delattr("models_py.analyses.instability.section.refitted_risks")
    with withholding(False):
        pd.testing.assert_frame_equal(analyse_again(bench)["instability"].data["summary"], shared)


def test_the_usual_sections_speak_of_the_model_that_the_answer_rests_on(
    warehouse, site_rows, computed
):
    home = warehouse(site_rows("a", 600), site_rows("b", 600))
    result = computed(home, strategies=["local", "external", "pooled"], threshold="risk=0.3")
    leads = {"a": Key("logistic", "pooled", "a+b", "a"), "b": Key("logistic", "external", "a", "b")}
    options = {"a": "pool", "b": "recalibrate"}
    focus = {site: Focus(site, lead, None, options[site]) for site, lead in leads.items()}
    assert [key for view in views_in_focus(result, focus) for key in view.leading] == [
        *leads.values()
    ]
    section = usual_sections(Bench(result, Store(home)), focus)["alerts"]
    assert section.blocks[0].endswith("At b, this is before the advised correction.")
    table, *_ = section.tables()
    for site, cell in zip(table.cells["Hospital"], table.cells["Events caught"], strict=True):
        rows = result.by_result[leads[site]]
        caught = np.mean(rows.loc[rows["label"] == 1, "prediction"] >= 0.3)
        assert cell.startswith(f"{caught:.0%}")


def test_the_usual_sections_do_not_give_away_a_small_source_s_events(
    warehouse, site_rows, computed
):
    """Observed/expected elsewhere would give the source's outcome rate, and so its 8 events."""
    home = warehouse(site_rows("large", 1200), site_rows("small", 200, events=8))
    result = computed(home, strategies=["local", "external"], threshold="risk=0.05")
    focus = foci(result, [])
    assert focus["large"].lead == Key("logistic", "external", "small", "large")
    at_large = [view for view in views_in_focus(result, focus) if view.site == "large"]
    assert [view.leading for view in at_large] == [(Key("logistic", "local", "large", "large"),)]
    thresholds = usual_sections(Bench(result, Store(home)), focus)["alerts"].data["thresholds"]
    assert set(thresholds.loc[thresholds["test_site"] == "large", "train_sites"]) == {"large"}
