"""A run's folder and its files."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from models_py.analyses.report.page import render_report
from models_py.base.files import replacing_in
from models_py.base.parquet import write_parquet
from models_py.base.privacy import withholding
from models_py.base.run_folder import (
    EXHIBITS,
    FAILURES,
    FILES,
    PREDICTIONS,
    PRIVATE,
    PRIVATE_REPORT,
    RECORD,
    REPORT,
    TABLES,
)
from models_py.base.spreadsheet import to_safe_csv
from models_py.comparison.result import Result
from models_py.evaluation.computing import Run
from models_py.evaluation.extra_files import ExtraFiles, listed_files

AlsoWrite = Callable[[Result, Path], object]


def write_outputs(run: Run, folder: Path, also_write: AlsoWrite | None = None) -> Path:
    """Write every file, and return the report's path."""
    result, earlier = run.result, [*FILES, *listed_files(folder / RECORD)]
    extras = ExtraFiles(folder, earlier)
    extras.add_data([*run.standard_sections.items(), *run.sections.items()])
    texts = {**run.files, **_report_files(run, extras, REPORT, within="")}
    if run.private:
        with withholding(False):
            texts |= _report_files(run.private, extras, PRIVATE_REPORT, within=PRIVATE)
    texts |= extras.texts
    listed = [name for name in texts if name not in FILES]
    texts[RECORD] = _as_json(run.record | {"files": listed})
    texts |= {f"{name}.csv": to_safe_csv(result_table(result, name)) for name in TABLES}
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


def _report_files(run: Run, extras: ExtraFiles, name: str, within: str) -> dict[str, str]:
    page = run.page()
    return {
        name: render_report(run.result, page, run.record["created"]),
        within + EXHIBITS: _as_json(extras.add_exhibits(page, within)),
    }


def _as_json(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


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
