"""Warehouses written by hand from a few rows, for tests that need no build."""

import re
from importlib.util import find_spec

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from threadpoolctl import threadpool_limits

from models_py.base.macros import load_macros
from models_py.warehouse.features import Feature, FeatureRecords

COHORT_COLUMNS = [
    *("site", "stay_id", "patient_id", "prediction_minute", "label", "onset_minute"),
    *("sampling_weight", "label_definition", "time_to_event_minutes", "is_censored"),
]
STAY_COLUMNS = ["hospital_id", "region", "admission_year"]
# As in a built warehouse, where pandas would choose others. test_hand_made.py compares the two.
TYPES = {
    **dict.fromkeys(["prediction_minute", "label", "onset_minute"], "integer"),
    **dict.fromkeys(["time_to_event_minutes", "admission_year"], "integer"),
    **dict.fromkeys(["hospital_id", "region"], "varchar"),
}
WINDOW_NAME = re.compile(r"(.+)_([a-z]+)_(\d+)h(?:_lag(\d+))?")
UNITS = {"lactate": "mmol/L"}


def _record_rows(names):
    """As if feature_view() had made each column with a name like lactate_max_24h."""
    for name in names:
        row = {"feature": name, "kind": "own", "concept": name, "label": name}
        if match := WINDOW_NAME.fullmatch(name):
            concept, aggregate, hours, lag = match.groups(default="0")
            row |= {"kind": "measurement", "concept": concept, "unit": UNITS.get(concept)}
            row |= {"aggregate": aggregate, "window_hours": int(hours), "lag_hours": int(lag)}
        yield row


def records_of(names):
    return FeatureRecords.of(map(Feature.from_row, _record_rows(names)))


def write_records(connection, task, names):
    connection.execute(load_macros(connection).create_feature_records())
    connection.register("records", pd.DataFrame(_record_rows(names)).assign(task=task))
    if len(names):
        connection.execute("insert into meta.features by name from records")


def _site_rows(site, rows=200, events=None, noise_features=2, seed=0):
    """Two stays a patient. Risk rises with lactate, unless `events` fixes the labels."""
    generator = np.random.default_rng([seed, *site.encode()])
    lactate = generator.normal(size=rows)
    label = generator.random(rows) < expit(2 * lactate - 1.5)
    if events is not None:
        label = (np.arange(rows) % 2 == 0) & (np.arange(rows) < 2 * events)
    noise = generator.normal(size=(rows, noise_features))
    noise[generator.random(noise.shape) < 0.2] = np.nan
    return pd.DataFrame(
        {
            "site": site,
            "stay_id": 7_000_000 + np.arange(rows),
            "patient_id": [f"patient-{row // 2}" for row in range(rows)],
            "prediction_minute": 1440,
            "label": label.astype(int),
            "onset_minute": np.where(label, 2000, np.nan),
            "time_to_event_minutes": np.where(label, np.ceil(1000 * expit(-lactate)), 2000),
            "is_censored": ~label,
            "lactate": lactate,
            "sex": generator.choice(["female", "male", None], rows),
            "never_recorded": np.nan,
            **{f"noise_{index}": column for index, column in enumerate(noise.T)},
        }
    )


def _register(connection, name, frame):
    casts = [f"{column}::{kind} as {column}" for column, kind in TYPES.items() if column in frame]
    connection.register(name, connection.from_df(frame).select(f"* replace ({', '.join(casts)})"))


def _write_warehouse(home, frames, sites=None, task="mortality", excluded=(40, 0), stale=()):
    """`sites` overrides columns of core.sites by name; `excluded` is each criterion's loss."""
    rows = pd.concat(frames, ignore_index=True)
    names = sorted({*rows["site"], *(sites or {})})
    home.mkdir(exist_ok=True)
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        _register(connection, "task_rows", rows.drop(columns=STAY_COLUMNS, errors="ignore"))
        stays = rows.drop_duplicates(["site", "stay_id"])
        _register(connection, "stays", stays.reindex(columns=["site", "stay_id", *STAY_COLUMNS]))
        cohort_columns = ", ".join(rows.filter(COHORT_COLUMNS))
        connection.execute(f"""
            create schema core; create schema cohorts; create schema features; create schema meta;
            create table core.sites (
                site text, format text, database text, population text, is_synthetic boolean,
                disjoint_from text[], result_times text, empty_tables text[]);
            create table cohorts.attrition (
                task text, site text, step integer, criterion text, remaining bigint);
            create table meta.builds (relation text, site text, fingerprint text);
            create table meta.stale (relation text, reason text);
            create table cohorts."{task}" as select {cohort_columns} from task_rows;
            create table core.stays as from stays;
            create table features."{task}" as from task_rows;
        """)
        write_records(connection, task, rows.columns.difference(COHORT_COLUMNS + STAY_COLUMNS))
        for name in names:
            site = {
                "site": name,
                "format": "eicu",
                "database": name,
                "population": name,
                "is_synthetic": False,
                "disjoint_from": [],
                "result_times": "recorded",
                "empty_tables": [],
            } | (sites or {}).get(name, {})
            connection.execute("insert into core.sites values (?,?,?,?,?,?,?,?)", [*site.values()])
            connection.execute(
                "insert into meta.builds values (?,?,?)", [f"features.{task}", name, f"of-{name}"]
            )
            for step in range(len(excluded) + 1):
                remaining = int((rows["site"] == name).sum()) + sum(excluded[step:])
                connection.execute(
                    "insert into cohorts.attrition values (?,?,?,?,?)",
                    [task, name, step, f"criterion <{'i' * (step + 1)}>", remaining],
                )
        for relation in stale:
            connection.execute("insert into meta.stale values (?, 'a build stopped')", [relation])
    return home


@pytest.fixture(scope="session")
def site_rows():
    return _site_rows


def with_stay_columns(home):
    """Gives the stays an age, and a language of which one is rare."""
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("""
            create or replace table core.stays as
            select *, 30 + stay_id % 60 as age,
                if(stay_id % 1000 < 30, 'rare', if(stay_id % 3 = 0, '<b>', null)) as language
            from core.stays order by hash(stay_id)""")
    return home


def lactate_as_scores(store, frame, concepts, *, scores):
    """Stands in for Store.features_at. test_hand_made.py compares the two."""
    assert not concepts, "only scores have a stand-in"
    lactate = frame.merge(store.pandas("features.mortality"), how="left")["lactate"]
    # As an array, since merge() numbers the rows anew and the frame keeps its own index.
    return frame.assign(**dict.fromkeys(scores, (3 * lactate).round().to_numpy()))


@pytest.fixture
def scores_are_lactate(monkeypatch):
    """These warehouses hold no measurements to compute a clinical score from."""
    from models_py import Store

    monkeypatch.setattr(Store, "features_at", lactate_as_scores)


@pytest.fixture(scope="session")
def installed_models():
    """One of the scores stands for all: they differ only in their input."""
    from models_py.learning.models import MODELS

    # Sequence models need measurements: see tests/learning/sequences.
    learners = [
        name for name in MODELS.names() if not (MODELS[name].score or MODELS[name].reads_sequences)
    ]
    return ["news", *(name for name in learners if name != "igann" or find_spec("igann"))]


@pytest.fixture(scope="module")
def small_models():
    """Fewer trees and rounds test the same code. One thread is far faster on tiny tables."""
    from models_py.learning.estimators import igann, random_forest, xgboost

    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        patch.setattr(random_forest, "TREES", 30)
        patch.setattr(igann, "PATIENCE_ROUNDS", 3)
        patch.setattr(xgboost, "PATIENCE_TREES", 10)
        yield


@pytest.fixture
def warehouse(tmp_path_factory, scores_are_lactate):
    """Builds a workspace from frames of task rows, and returns its folder."""
    return lambda *frames, **options: _write_warehouse(
        tmp_path_factory.mktemp("workspace"), frames, **options
    )


@pytest.fixture
def computed():
    """Evaluates a workspace in memory, with logistic regression unless told otherwise."""
    from models_py import Store
    from models_py.comparison.loading import load_task
    from models_py.comparison.result import compute
    from models_py.evaluation.settings import Settings

    def run(home, **options):
        settings = Settings("mortality", **{"models": ["logistic"], "folds": 3} | options)
        return compute(load_task(Store(home), settings), settings)

    return run


def auroc_within_folds(rows):
    """Scikit-learn's AUROC of each fold, weighted by its pairs."""
    from sklearn.metrics import roc_auc_score

    folds = [fold for _, fold in rows.groupby("fold") if fold["label"].nunique() == 2]
    return np.average(
        [roc_auc_score(fold["label"], fold["prediction"]) for fold in folds],
        weights=[fold["label"].sum() * (1 - fold["label"]).sum() for fold in folds],
    )
