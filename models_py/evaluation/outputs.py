"""A run's folder and its files."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from models_py.analyses.report.page import render_report
from models_py.base.files import replacing_in
from models_py.base.parquet import write_parquet
from models_py.base.run_folder import FAILURES, FILES, PREDICTIONS, RECORD, REPORT, TABLES
from models_py.base.spreadsheet import to_safe_csv
from models_py.comparison.result import Result
from models_py.evaluation.computing import Run
from models_py.evaluation.extra_files import extra_files, listed_files

AlsoWrite = Callable[[Result, Path], object]


def write_outputs(run: Run, folder: Path, also_write: AlsoWrite | None = None) -> Path:
    """Write every file, and return the report's path."""
    result, standard, further = run.result, run.standard_sections, run.files
    report = render_report(result, standard, run.sections, run.record)
    earlier = [*FILES, *listed_files(folder / RECORD)]
    extras = extra_files([*standard.items(), *run.sections.items()], folder, earlier)
    texts = {
        **extras,
        **further,
        **{f"{name}.csv": to_safe_csv(result_table(result, name)) for name in TABLES},
        RECORD: json.dumps(run.record | {"files": [*extras, *further]}, indent=2) + "\n",
        REPORT: report,
    }
    if result.failures:
        texts[FAILURES] = "".join(f"{failure.detail}\n" for failure in result.failures)
    with replacing_in(folder, earlier) as draft:
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")
        predictions = (_as_arrow(rows, result.settings.task) for rows in result.prediction_tables())
        # Without the stored schema, readers get plain text columns rather than categories.
        write_parquet(draft / PREDICTIONS, predictions, store_schema=False)
        if also_write:
            also_write(result, draft)
    return folder / REPORT


def result_table(result: Result, name: str) -> pd.DataFrame:
    """One of TABLES, as its file has it."""
    table = getattr(result, name).copy()
    table.insert(0, "task", result.settings.task)
    if result.task.labels_differ:
        table["caution"] = "the outcome is defined differently between sites"
    return table


def _as_arrow(rows: pd.DataFrame, task: str) -> pa.Table:
    for ids in rows.filter(["patient_id", "hospital_id"]).select_dtypes("category").columns:
        # Or each result would list every site's.
        rows = rows.astype({ids: rows[ids].cat.categories.dtype})
    return pa.Table.from_pandas(with_task(rows, task), preserve_index=False)


def with_task(table: pd.DataFrame, task: str) -> pd.DataFrame:
    return table.assign(task=pd.Categorical([task]).repeat(len(table)))[["task", *table.columns]]
