"""Time a cold build up to the hourly grid beside `gzip -dc` of the same raw files.

python benchmarks/cold_build.py FOLDER [--format mimic_iv] [--select +hourly] [--repeats 3]
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from models_py.base.workspace import Workspace
from models_py.sources.landing.discovery import find_tables
from models_py.sources.landing.formats import load_format
from models_py.warehouse.dbt_command import dbt_command, dbt_env


def measure(command: list[str], env: dict[str, str] | None = None) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--format", default="mimic_iv")
    parser.add_argument("--select", default="+hourly")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    tables = find_tables(args.folder, list(load_format(args.format).tables.values()))
    files = [file for parts in tables.values() for file in parts]
    site = {"format": args.format, "path": str(args.folder.resolve())}

    runs: dict[str, list[tuple[float, float, float]]] = {"gzip -dc": [], "cold": [], "again": []}
    for _ in range(args.repeats):
        runs["gzip -dc"].append(measure(["gzip", "-dc", *map(str, files)]))
        with tempfile.TemporaryDirectory() as home:
            workspace = Workspace.locate(home)
            workspace.sites_file.write_text(json.dumps({"sites": {"timed": site}}))
            build = dbt_command(workspace, "build", "--select", *args.select.split())
            runs["cold"].append(measure(build, dbt_env(workspace)))
            runs["again"].append(measure(build, dbt_env(workspace)))

    medians = {
        name: list(map(statistics.median, zip(*run, strict=True))) for name, run in runs.items()
    }
    print(f"{'':10}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'x gzip':>8}")
    for name, (wall, cpu, peak) in medians.items():
        print(f"{name:10}{wall:8.1f}{cpu:8.1f}{peak:9.0f}{wall / medians['gzip -dc'][0]:8.2f}")


if __name__ == "__main__":
    main()
