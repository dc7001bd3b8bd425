from pathlib import Path

import pandas as pd

from models_py.synth.demo import HOSPITALS, SEED, task_rows
from models_py.warehouse.store import Store
from tests.support import wardhouse as run


def test_demo_ends_with_the_path_of_its_report(tmp_path):
    result = run("demo", "--stays", "100", home=tmp_path)
    assert result.exit_code == 0, result.output
    report = Path(result.output.splitlines()[-1].removeprefix("Report: "))
    assert "synthetic_eicu" in report.read_text(encoding="utf-8")
    assert HOSPITALS["synthetic_local"].planted in result.output

    # The benchmark of the demo's answers skips the build, and must see the same rows.
    site = "synthetic_mimic_iv"
    simulated = task_rows(site, HOSPITALS[site].plan._replace(stays=100).simulate(SEED))
    built = Store(tmp_path).pandas("features.mortality_24h", [site])
    columns = simulated.columns.drop(["site", "stay_id", "patient_id", "age"])
    pd.testing.assert_frame_equal(
        *(rows.set_index("stay_id").sort_index()[columns] for rows in (built, simulated)),
        check_dtype=False,
        atol=0.01,
    )


def test_sql_prints_a_table_or_csv(synthetic):
    query = "select '=1' as name, -count(*) as stays from core.stays where site = 'synthetic_eicu'"
    home = synthetic.workspace.home
    assert "-150" in run("sql", query, home=home).output
    assert run("sql", "--csv", query, home=home).output == "name,stays\n'=1,-150\n"


def test_sql_names_a_mistake(synthetic):
    result = run("sql", "from core.stay", home=synthetic.workspace.home)
    assert result.exit_code != 0
    assert "stays" in result.output
