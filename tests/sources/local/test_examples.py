"""An example from download to warehouse. The others' layouts are in test_warehouse.py."""

import shutil
import subprocess
import sys

import pandas as pd

from models_py.base.project import PROJECT_ROOT
from models_py.warehouse.store import Store
from tests.support import rows, shared


def test_one_year_of_nhamcs(tmp_path):
    download, out = tmp_path / "download", tmp_path / "out"
    download.mkdir()
    shutil.copy(next(shared("data/nhamcs").glob("[eE][dD]2019*")), download)
    script = PROJECT_ROOT / "examples" / "nhamcs" / "run.py"
    subprocess.run([sys.executable, script, download, out], check=True)
    store = Store(out)
    stays = "select count(*), count(distinct region), min(admission_year), min(setting)"
    # The number of records that NCHS gives for 2019.
    assert rows(store, f"{stays} from core.stays") == [(19_481, 4, 2019, "ed")]
    values = "select concept, median(value) from core.measurements group by concept"
    medians = dict(rows(store, values))
    assert 36.5 < medians["temperature"] < 37
    assert medians["triage_level"] == 3
    metrics = pd.read_csv(out / "metrics.csv")
    held_out = metrics.query("model == 'xgboost' and strategy == 'leave_one_out'")
    assert held_out.test_site.nunique() == 4
