"""Warehouses that several tests share. Each is built once, whichever worker asks first."""

import pickle

import pytest
from filelock import FileLock

from models_py.base.workspace import Workspace
from models_py.synth.sites import fill_workspace
from models_py.warehouse.store import Store
from tests.support import DEMOS, build, needs_demos, write_sites

pytest_plugins = ["tests.hand_made"]


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory, worker_id):
    """`shared_home(name, prepare)` gives a built workspace that tests must not change."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def get(name, prepare, *arguments):
        home = root / name
        with FileLock(root / f"{name}.lock"):
            if not (home / "built").exists():
                home.mkdir(exist_ok=True)
                prepare(home)
                build(home, *arguments)
                (home / "built").touch()
        return home

    return get


@pytest.fixture(scope="session")
def demos(shared_home):
    """The real MIMIC-IV, MIMIC-III and eICU demos."""
    needs_demos()
    return Store(shared_home("demos", lambda home: write_sites(home, DEMOS)))


@pytest.fixture(scope="session")
def synthetic(shared_home):
    """One synthetic site per format."""

    def prepare(home):
        courses = fill_workspace(Workspace.locate(home), stays=150, seed=3)
        (home / "truth.pickle").write_bytes(pickle.dumps(courses))

    return Store(shared_home("synthetic", prepare))


@pytest.fixture
def without_curves(monkeypatch):
    """Drawing takes much of a tiny run's time, and the report's own tests cover it."""
    monkeypatch.setattr("models_py.analyses.report.standard.curve_sections", lambda *_: {})
    monkeypatch.setattr("models_py.analyses.report.performance._figure", lambda *_: [])
    monkeypatch.setattr("models_py.analyses.report.cohort.flow_charts", lambda *_: [])


@pytest.fixture(scope="session")
def truth(synthetic):
    """What was simulated for each synthetic site."""
    courses = pickle.loads((synthetic.workspace.home / "truth.pickle").read_bytes())
    # The local site's ids are text, such as ITS-30000001, so the warehouse numbers them anew.
    stays = synthetic.pandas("core.stays", "synthetic_local")
    built_ids = stays.stay_id.set_axis(stays.source_stay_id.str.removeprefix("ITS-").astype(int))
    local = courses["synthetic_local"]
    for frame in (local.stays, local.measurements, local.treatments):
        for column in frame.columns.intersection(["stay_id", "episode_id"]):
            frame[column] = frame[column].map(built_ids)
    return courses
