import shutil

import duckdb
import pytest

from models_py.warehouse.store import Store

SITE = "synthetic_eicu"


@pytest.fixture(autouse=True)
def several_batches(monkeypatch):
    monkeypatch.setattr("models_py.export.source.STAYS_PER_BATCH", 60)


@pytest.fixture
def altered(synthetic, tmp_path):
    """`altered(sql)` gives a copy of the synthetic warehouse, changed by those statements."""

    def alter(statements):
        path = shutil.copy(synthetic.workspace.warehouse, tmp_path)
        with duckdb.connect(path) as connection:
            connection.execute(statements)
        return Store(tmp_path)

    return alter


@pytest.fixture
def one_stay(altered):
    """A warehouse whose task `own` predicts at the given (minute, label) pairs in stay 1.

    measurements: concept, minute, known_minute, revised_minute, value
    treatments: concept, start_minute, end_minute, known_minute, value
    """

    def build(predictions, measurements=(), treatments=()):
        inserts = [
            f"insert into core.{table} (site, stay_id, {columns}) values ('{SITE}', 1, {row})"
            for table, columns, rows in [
                ("measurements", "concept, minute, known_minute, revised_minute, value",
                 measurements),
                ("treatments", "concept, start_minute, end_minute, known_minute, value",
                 treatments),
            ]
            for row in rows
        ]  # fmt: skip
        return altered(
            f"""
            create table core.every_value as from core.measurements;
            drop view core.measurements;
            alter table core.every_value rename to measurements;
            insert into core.stays (site, stay_id, patient_id, age, sex, los_minutes, death_minute)
            values ('{SITE}', 1, 'p', 40, 'female', 600, 900);
            insert into core.diagnoses values ('{SITE}', 1, 10, 'I509', 900);
            create table cohorts.own as
            select '{SITE}' as site, 1::bigint as stay_id, *
            from (values {", ".join(map(str, predictions))}) as given (prediction_minute, label);
            create table features.own as from cohorts.own;
            {";".join(inserts)}
            """
        )

    return build
