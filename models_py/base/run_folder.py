"""The folder of a run, and the names of its files."""

import re
from datetime import datetime
from itertools import count
from pathlib import Path

from models_py.base.errors import WardhouseError, argument

REPORT = "report.html"
TABLES = ("metrics", "differences", "summary", "splits", "tests")
PREDICTIONS = "predictions.parquet"
RECORD = "run.json"
FAILURES = "failures.txt"
EXHIBITS = "exhibits.json"  # the report's tables and figures, with their captions and files
PRIVATE_REPORT = "report-PRIVATE.html"
PRIVATE = "private/"  # its tables, figures and EXHIBITS
FILES = (
    *(REPORT, PRIVATE_REPORT, PREDICTIONS, RECORD, EXHIBITS, FAILURES),
    *(f"{name}.csv" for name in TABLES),
)


def new_folder(results: Path, task: str) -> Path:
    stem = re.sub(r"\W", "_", task) + datetime.now().strftime("-%Y%m%d-%H%M%S")
    results.mkdir(parents=True, exist_ok=True)
    for attempt in count(1):
        folder = results / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in FILES)


def claim_folder(folder: Path, overwrite: bool) -> Path:
    if not overwrite and holds_a_run(folder):
        raise WardhouseError(
            f"{folder} holds an earlier run. "
            f"Choose another folder, or add {argument('overwrite', True)}."
        )
    folder.mkdir(parents=True, exist_ok=True)
    return folder
