"""How the CPU seconds of a run grow with the number of sites.

python benchmarks/evaluation.py WORKSPACE TASK [--sites 4,40] [--rows 8000 | --rows-a-site 400]
    [--models logistic,xgboost] [--strategies local,pooled]

The task's patients are dealt out to that many sites, and each run is done in this one process.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import process_time

import pandas as pd
from threadpoolctl import threadpool_limits

from models_py import Store
from models_py.analyses.answer.deciding import decide
from models_py.analyses.bench import Bench
from models_py.analyses.focus import foci
from models_py.analyses.report.hospital_results import SideBySide
from models_py.base.terminal import no_progress
from models_py.commands.options import names
from models_py.comparison.frame_task import frame_task
from models_py.comparison.loading import load_task
from models_py.comparison.result import compute
from models_py.comparison.scoring import score
from models_py.evaluation.computing import Run
from models_py.evaluation.in_memory import USUAL_KEYS
from models_py.evaluation.outputs import write_outputs
from models_py.evaluation.record import run_record
from models_py.evaluation.settings import Settings


def timed_run(table: pd.DataFrame, settings: Settings) -> dict[str, float]:
    seconds = {}

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        start = process_time()
        yield
        seconds[step] = process_time() - start

    with timed("fits"):
        result = compute(frame_task(table, USUAL_KEYS, settings), settings)
    with timed("scores"), threadpool_limits(1):  # a second time, to tell them from the fits
        score(result.by_result, settings, no_progress)
    seconds["fits"] -= seconds["scores"]
    with timed("answer"):
        answers = decide(Bench(result, None))
    with tempfile.TemporaryDirectory() as folder, timed("files"):
        run = Run(
            result,
            {},
            None,
            answers,
            SideBySide(result, foci(result, answers)),
            [],
            run_record(result, ""),
            {},
        )
        write_outputs(run, Path(folder))
    counts = {"rows": len(table), "results": len(result.scored)}
    return counts | seconds | {"in all": sum(seconds.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("task")
    parser.add_argument("--sites", type=names, default=["4", "40"])
    parser.add_argument("--rows", type=int, default=8000)
    parser.add_argument("--rows-a-site", type=int)
    parser.add_argument("--models", type=names, default=Settings.models)
    parser.add_argument("--strategies", type=names, default=Settings.strategies)
    options = parser.parse_args()
    settings = Settings(options.task, options.models, options.strategies)
    task = load_task(Store(options.workspace), settings)
    everyone = task.features.join(task.rows[["patient", "label"]]).sample(frac=1, random_state=0)

    runs = {}
    for sites in map(int, options.sites):
        table = everyone.head(options.rows_a_site * sites if options.rows_a_site else options.rows)
        site = pd.factorize(table["patient"])[0] % sites
        table = table.assign(site=[f"site_{number}" for number in site])
        runs[f"{sites} sites"] = timed_run(table, settings)
    print(pd.DataFrame(runs).round(1))


if __name__ == "__main__":
    main()
