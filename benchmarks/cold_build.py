"""Time a cold build and the one after it, with their memory and disk.

python benchmarks/cold_build.py FOLDER [--format mimic_iv] [--select "+hourly +sofa"] [--repeats 3]

For one core, put `taskset -c 0` before it. Compressed files are also timed through `gzip -dc`.
The memory is that of the largest process, which is dbt's.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from models_py.base.workspace import Workspace
from models_py.sources.landing.discovery import find_tables
from models_py.sources.landing.formats import load_format
from models_py.warehouse.dbt_command import dbt_command, dbt_env

POLL_SECONDS = 0.2
WARDHOUSE = [sys.executable, "-c", "from models_py.cli import main; main()"]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    memory_gb: float
    peak_disk_gb: float


def gigabytes(*paths: Path) -> float:
    total = 0
    for path in paths:
        for file in [path, *path.rglob("*")]:
            with suppress(OSError):  # a build removes what it has spilled
                total += file.stat().st_size
    return total / 1e9


def measure(command: list[str], workspace: Workspace, log: Path) -> Cost:
    start, peak_disk = time.perf_counter(), 0.0
    with log.open("a") as output:
        process = subprocess.Popen(command, env=dbt_env(workspace), stdout=output)
    written = (workspace.warehouse, workspace.landing, workspace.cache / "spill")
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak_disk = max(peak_disk, gigabytes(*written))
        time.sleep(POLL_SECONDS)
    _, status, usage = ended
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    return Cost(
        wall_s=time.perf_counter() - start,
        cpu_s=usage.ru_utime + usage.ru_stime,
        memory_gb=usage.ru_maxrss * 1024 / 1e9,
        peak_disk_gb=peak_disk,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--format", default="mimic_iv")
    parser.add_argument("--select", help="as in dbt; by default everything")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--log", type=Path, default=Path(os.devnull), help="for dbt's output")
    parser.add_argument("--no-gzip", action="store_true")
    parser.add_argument("--dbt", action="store_true", help="`dbt build`, not `wardhouse build`")
    parser.add_argument("--keep", type=Path, help="a new folder to build in once, and leave")
    args = parser.parse_args()
    tables = find_tables(args.folder, list(load_format(args.format).tables.values()))
    packed = [str(file) for files in tables.values() for file in files if file.suffix == ".gz"]
    site = {"format": args.format, "path": str(args.folder.resolve())}
    selection = ["--select", args.select] if args.select else []
    wardhouse_build = [*WARDHOUSE, "build", *selection]

    runs: dict[str, list[Cost]] = {"gzip -dc": [], "cold": [], "again": []}
    if args.keep:
        args.keep.mkdir()
    for _ in range(1 if args.keep else args.repeats):
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Workspace.locate(args.keep or scratch)
            workspace.sites_file.write_text(json.dumps({"sites": {"timed": site}}))
            if packed and not args.no_gzip:
                inflate = ["gzip", "-dc", *packed]
                runs["gzip -dc"].append(measure(inflate, workspace, Path(os.devnull)))
            for name in ("cold", "again"):
                build = dbt_command(workspace, "build", *selection) if args.dbt else wardhouse_build
                runs[name].append(measure(build, workspace, args.log))
            landed, warehouse = gigabytes(workspace.landing), gigabytes(workspace.warehouse)

    print(f"{'':10}", *(f"{name:>12}" for name in Cost._fields))
    for name, costs in runs.items():
        medians = map(statistics.median, zip(*costs, strict=True))
        if costs:
            print(f"{name:10}", *(f"{median:12.1f}" for median in medians))
    print(f"The landed files take {landed:.2f} GB, and the warehouse {warehouse:.2f} GB.")


if __name__ == "__main__":
    main()
