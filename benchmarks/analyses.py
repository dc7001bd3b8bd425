"""CPU seconds and peak memory of each step that follows a run's fits, on Linux.

python benchmarks/analyses.py WORKSPACE TASK [--models logistic,xgboost] [--sites a,b]
    [--steps shift,answer] [--holdout] [--impute knn]

All is done in one process, in a run's order, so a step reuses the models of those before it.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import process_time

from models_py import Store
from models_py.analyses.answer.deciding import decide
from models_py.analyses.answer.section import answer_section
from models_py.analyses.bench import Bench
from models_py.analyses.focus import foci
from models_py.analyses.registry import ANALYSES
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.hospital_results import SideBySide
from models_py.analyses.report.quality import quality_section
from models_py.analyses.running import analyse
from models_py.commands.options import names
from models_py.comparison.loading import load_task
from models_py.comparison.result import compute
from models_py.evaluation.computing import Run
from models_py.evaluation.outputs import write_outputs
from models_py.evaluation.record import run_record
from models_py.evaluation.settings import Settings

STEPS = ["answer", *ANALYSES.built_in_names(), "report"]


@contextmanager
def measured(step: str) -> Iterator[None]:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak to what is held now
    start = process_time()
    yield
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"{step:16}{process_time() - start:8.1f}{int(kilobytes) / 1024:9.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("task")
    parser.add_argument("--models", type=names, default=Settings.models)
    parser.add_argument("--sites", type=names)
    parser.add_argument("--steps", type=names, default=STEPS)
    parser.add_argument("--holdout", action="store_true")
    parser.add_argument("--impute")
    options = vars(parser.parse_args())
    store, steps = Store(options.pop("workspace")), options.pop("steps")
    if unknown := set(steps) - set(STEPS):
        parser.error(f"no step {min(unknown)}. Choose from: {', '.join(STEPS)}")
    settings = Settings(analyses=[name for name in steps if name in ANALYSES.names()], **options)

    print(f"{'':16}{'CPU s':>8}{'peak MB':>9}")
    with measured("fits and scores"):
        result = compute(load_task(store, settings), settings)
    sections: dict[str, Section] = {}
    answers = []
    if "answer" in steps:
        with measured("answer"):
            answers = decide(Bench(result, store))
            sections["answer"] = answer_section(result, answers, {})
    for name in settings.analyses:
        alone = replace(result, settings=replace(settings, analyses=[name]))
        with measured(name):
            sections |= analyse(Bench(alone, store), survives_errors=False)
        if str(first := sections[name].blocks[0]).startswith("Not run"):
            print(f"  {first}")
    if "report" in steps:
        with tempfile.TemporaryDirectory() as folder:
            with measured("report"):
                run = Run(
                    result,
                    sections,
                    quality_section(result, store),
                    answers,
                    SideBySide(result, foci(result, answers)),
                    [],
                    run_record(result, ""),
                    {},
                )
                report = write_outputs(run, Path(folder))
            print(f"The report has {report.stat().st_size / 1000:,.0f} kB.")
    print("The task has {:,} rows and {} features.".format(*result.task.features.shape))


if __name__ == "__main__":
    main()
