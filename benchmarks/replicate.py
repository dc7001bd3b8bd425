"""Copy a database's CSV files many times over, each copy with ids of its own, for timing.

python benchmarks/replicate.py SOURCE TARGET --times 200 [--more labevents=400 patients=400]

Copies repeat the same values, so they say nothing about a model's accuracy.
"""

import argparse
import csv
import io
from collections import defaultdict
from pathlib import Path

from isal import igzip

from models_py.sources.landing.readers import open_bytes

IDS = {
    *("subject_id", "hadm_id", "stay_id", "icustay_id", "transfer_id", "labevent_id"),
    *("specimen_id", "microevent_id", "micro_specimen_id", "orderid", "linkorderid", "poe_id"),
    *("pharmacy_id", "patientunitstayid", "patienthealthsystemstayid", "uniquepid"),
    *("patientid", "admissionid", "infusionid", "person_id", "visit_occurrence_id"),
    *("visit_detail_id", "patient_id", "hospitalization_id"),
}
SAME_IDS = {"linkorderid": "orderid"}
COPY_MARK = "\x01\x02"  # stands for the copy's number, with which each id starts
FIRST_COPY = 1000  # so that up to 1,147 copies of six-digit ids fit the peers' 32-bit columns
ENCODING = "latin-1"  # leaves every byte as it is


def read_rows(path: Path) -> list[list[str]]:
    with io.TextIOWrapper(open_bytes(path), ENCODING, newline="") as file:
        return list(csv.reader(file))


def id_columns(header: list[str]) -> dict[int, str]:
    names = (name.lower() for name in header)
    return {at: SAME_IDS.get(name, name) for at, name in enumerate(names) if name in IDS}


def marked_ids(paths: list[Path]) -> dict[str, dict[str, str]]:
    """Each kind of id, renumbered in its order."""
    seen = defaultdict(set)
    for path in paths:
        header, *rows = read_rows(path)
        for at, kind in id_columns(header).items():
            seen[kind] |= {row[at] for row in rows if row[at]}
    return {
        kind: {
            old: f"{COPY_MARK}{rank:0{len(str(len(ids)))}}"
            for rank, old in enumerate(sorted(ids, key=lambda each: (len(each), each)))
        }
        for kind, ids in seen.items()
    }


def as_bytes(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(ENCODING)


def write_copies(source: Path, target: Path, times: int, ids: dict[str, dict[str, str]]) -> None:
    header, *rows = read_rows(source)
    columns = id_columns(header)
    for row in rows:
        for at, kind in columns.items():
            row[at] = row[at] and ids[kind][row[at]]
    pieces = as_bytes(rows).split(COPY_MARK.encode())
    target.parent.mkdir(parents=True, exist_ok=True)
    with igzip.open(target, "wb") as file:
        file.write(as_bytes([header]))
        for copy in range(times if columns else 1):  # a table without ids is a dictionary
            file.write(str(FIRST_COPY + copy).encode().join(pieces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--times", type=int, required=True)
    parser.add_argument("--more", nargs="*", default=[], metavar="TABLE=TIMES")
    args = parser.parse_args()
    times = dict(each.lower().split("=") for each in args.more)
    paths = sorted([*args.source.rglob("*.csv"), *args.source.rglob("*.csv.gz")])
    ids = marked_ids(paths)
    for path in paths:
        table = path.name.split(".")[0]
        target = (args.target / path.relative_to(args.source)).with_name(f"{table}.csv.gz")
        write_copies(path, target, int(times.get(table.lower(), args.times)), ids)


if __name__ == "__main__":
    main()
