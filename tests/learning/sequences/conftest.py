from contextlib import ExitStack

import duckdb
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from models_py import Store
from tests.hand_made import write_records
from tests.support import needs_modules

SCHEMA = """
    create schema core; create schema cohorts; create schema features; create schema meta;
    create schema derived; create schema seeds; create schema quality;
    create table core.concepts as from (values
        ('lactate', 'measurement', 'level'), ('heart_rate', 'measurement', 'level'),
        ('urine', 'measurement', 'amount'), ('norepinephrine', 'treatment', 'rate')
    ) as given (concept, kind, scale);
    create table seeds.concept_sets (concept_set text, concept text);
    create table seeds.derived_concepts (concept text, scale text);
    create table core.measurements (
        site text, stay_id bigint, concept text, minute int, known_minute int, revised_minute int,
        value double);
    create table derived.measurements as from core.measurements;
    create table core.treatments (
        site text, stay_id bigint, concept text, start_minute int, end_minute int,
        known_minute int, value double, is_order boolean default false);
    create table core.stays as
        select site, stay_id, 'h' as hospital_id, null::text as record_system, 60 as age,
            max(prediction_minute) as los_minutes, los_minutes as observed_minutes
        from cohort group by site, stay_id;
    create table quality.coverage as
        select distinct site, hospital_id, record_system, 'norepinephrine' as concept,
            site = 'a' as is_reported
        from core.stays;
    create table core.sites as
        select distinct site, 'eicu' as format, site as database, site as population,
            false as is_synthetic, []::text[] as disjoint_from, 'recorded' as result_times,
            []::text[] as empty_tables
        from cohort;
    create table cohorts.attrition as
        select 'task' as task, site, 0 as step, 'all' as criterion, count(*) as remaining
        from cohort group by site;
    create table meta.builds (relation text, site text, fingerprint text);
    create table cohorts.task as from cohort;
    insert into core.measurements by name from measured;
"""


def write_store(home, cohort, measured, treatments=None, **view):
    """A warehouse whose features come from feature_view(**view). Only site a reports treatments."""
    cohort = pd.DataFrame({"patient_id": cohort["stay_id"].astype(str), "label": 0, **cohort})
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.register("cohort", cohort)
        connection.register("measured", measured)
        connection.execute(SCHEMA)
        if treatments is not None:
            connection.register("given", treatments)
            connection.execute("insert into core.treatments by name from given")
    options = {"concepts": ["lactate", "heart_rate"], "windows": 24, "aggregates": ["last"]}
    features = Store(home).features_at(cohort, **options | {"statics": ["age"]} | view)
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.register("made", features)
        connection.execute("create table features.task as from made")
        write_records(connection, "task", features.columns.difference(cohort.columns))
    return Store(home)


@pytest.fixture(scope="module")
def store_of(tmp_path_factory):
    """Its files are held open: opening one takes longer than any query here."""
    needs_modules("torch")

    def make(*tables, **view):
        store = write_store(tmp_path_factory.mktemp("home"), *tables, **view)
        held.enter_context(store.reading([]))
        return store

    with ExitStack() as held, threadpool_limits(1):
        yield make


def make_courses(stays=120, hourly=False, sites=("a", "b")):
    """The outcome follows a high lactate in the first hour. Later values say nothing of it."""
    generator = np.random.default_rng(0)
    cohort, measured = [], []
    for site in sites:
        for stay in range(stays):
            hours, label = generator.integers(2, 6), int(generator.random() < 0.4)
            lactate = generator.normal(2, 0.5, hours)
            lactate[0] += 3 * label
            for hour, value in enumerate(lactate):
                minute = 60 * hour + 5
                measured.append((site, stay, "lactate", minute, minute, value))
                measured.append((site, stay, "heart_rate", minute, minute, generator.normal(80)))
            ends = range(1, hours + 1) if hourly else [hours]
            cohort += [(site, stay, 60 * end - 7, label) for end in ends]
    return (
        pd.DataFrame(cohort, columns=["site", "stay_id", "prediction_minute", "label"]),
        pd.DataFrame(
            measured, columns=["site", "stay_id", "concept", "minute", "known_minute", "value"]
        ),
    )


@pytest.fixture(scope="session")
def courses():
    return make_courses
