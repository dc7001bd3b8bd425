"""The feature table as it is, with the attrition that led to it."""

from pathlib import Path

from models_py.base.parquet import write_parquet
from models_py.export.source import TaskSource, in_batch

READS = ["features.{task}", "cohorts.attrition"]


def write(source: TaskSource, folder: Path) -> None:
    rows = f"from {in_batch(source.features)} order by stay_id, prediction_minute"
    write_parquet(
        folder / "features.parquet",
        (table for site in source.sites for table in source.read_cohort(rows, site)),
    )
    attrition = (
        "from cohorts.attrition where task = ? and list_contains(?, site) order by site, step"
    )
    write_parquet(
        folder / "attrition.parquet", [source.query(attrition, source.task, source.sites)]
    )
