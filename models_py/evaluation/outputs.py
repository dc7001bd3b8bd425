"""A run's folder and its files."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa

from models_py.analyses.report.blocks import Section
from models_py.analyses.report.page import render_report
from models_py.analyses.report.standard import standard_sections
from models_py.base.files import replacing_in
from models_py.base.parquet import write_parquet
from models_py.base.run_folder import FAILURES, FILES, PREDICTIONS, RECORD, REPORT, TABLES
from models_py.base.spreadsheet import to_safe_csv
from models_py.comparison.cautions import most_training_rows
from models_py.comparison.provenance import versions
from models_py.comparison.result import Result
from models_py.comparison.rules import RESAMPLES
from models_py.evaluation.extra_files import extra_files, listed_files
from models_py.warehouse.store import Store


def write_outputs(
    result: Result,
    sections: Mapping[str, Section],
    folder: Path,
    fingerprint: str,
    store: Store,
    logs: Mapping[str, Path],
    also_write: Callable[[Result, Path], object] | None = None,
) -> Path:
    """Write every file, and return the report's path."""
    record = _record(result, fingerprint)
    standard = standard_sections(result, store)
    report = render_report(result, standard, sections, record)
    earlier = [*FILES, *listed_files(folder / RECORD)]
    extras = extra_files([*standard.items(), *sections.items()], folder, earlier)
    record["files"] = [*extras, *logs]
    with replacing_in(folder, earlier) as draft:
        _write(result, record, {**extras, REPORT: report}, logs, draft)
        if also_write:
            also_write(result, draft)
    return folder / REPORT


def _write(
    result: Result, record: dict, texts: Mapping[str, str], logs: Mapping[str, Path], folder: Path
) -> None:
    (folder / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    task = result.settings.task
    predictions = (_as_arrow(rows, task) for rows in result.prediction_tables())
    # Without the stored schema, readers get plain text columns rather than categories.
    write_parquet(folder / PREDICTIONS, predictions, store_schema=False)
    for name in TABLES:
        table = _with_task(getattr(result, name), task)
        if result.task.labels_differ:
            table["caution"] = "the outcome is defined differently between sites"
        (folder / f"{name}.csv").write_text(to_safe_csv(table), encoding="utf-8")
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for name, path in logs.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    if result.failures:
        lines = [f"{each.detail}\n" for each in result.failures]
        (folder / FAILURES).write_text("".join(lines), encoding="utf-8")


def _as_arrow(rows: pd.DataFrame, task: str) -> pa.Table:
    if rows["patient_id"].dtype == "category":  # or each result would list every site's
        rows = rows.astype({"patient_id": rows["patient_id"].cat.categories.dtype})
    return pa.Table.from_pandas(_with_task(rows, task), preserve_index=False)


def _with_task(table: pd.DataFrame, task: str) -> pd.DataFrame:
    return table.assign(task=pd.Categorical([task]).repeat(len(table)))[["task", *table.columns]]


def _record(result: Result, fingerprint: str) -> dict:
    """What is needed to repeat the run. It holds no count, so it can travel with the report."""
    return {
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        **result.settings.record(),
        "training_rows": most_training_rows(result.task, result.settings),
        "resamples": RESAMPLES,
        "sites": [
            {key: value for key, value in asdict(site).items() if key != "cohort_rows"}
            for site in result.task.sites
        ],
        "features": list(result.task.is_recorded.columns),
        "fingerprints": json.loads(result.task.builds.to_json(orient="records")),
        "variables": result.task.variables,
        "definitions": result.task.definitions,
        "data_sha256": fingerprint,
        "label_definitions": result.task.label_definitions,
        "left_out": result.left_out,
        "cautions": result.cautions,
        "choices": result.choices,
        "versions": versions(),
    }
