"""Precision and recall of the concepts that `wardhouse map` proposes, on other databases' names.

python benchmarks/map_accuracy.py DATA_DIR [--errors]

DATA_DIR has aumc/, eicu-demo/, physionet2012/ and physionet2019/. Only what is there is scored.
"""

import argparse
import re
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from models_py.base.project import SEEDS
from models_py.sources.drafting.draft import draft_mapping
from models_py.sources.drafting.proposal import propose
from models_py.sources.drafting.vocabulary import concepts
from models_py.sources.units import conversions, spelling

CHALLENGE_TRUTH = Path(__file__).with_name("map_challenge_truth.csv")
CHALLENGE_STAYS = 2_000
# Table: the columns of names and of units, and what its rows are.
EICU_TABLES = {
    "lab": ("labname", "labmeasurenamesystem", "measurement"),
    "respiratoryCharting": ("respchartvaluelabel", None, "measurement"),
    "infusiondrug": ("drugname", None, "treatment"),
    "medication": ("drugname", None, "treatment"),
}


class Case(NamedTuple):
    name: str
    rows: int
    truth: set[str]
    proposed: str | None
    is_sure: bool


def by_name(name: str, rows: int, truth: set[str], unit: str | None, kind: str) -> Case:
    """Sure of the name. Without values, nothing can be said about the unit."""
    proposal = propose(name, None, unit, kind)
    if proposal is None:
        return Case(name, rows, truth, None, False)
    return Case(name, rows, truth, proposal.concept, not proposal.name_doubt)


def reference(source_format: str) -> pd.DataFrame:
    rules = pd.read_csv(SEEDS / "mappings" / f"{source_format}_codes.csv", dtype="str")
    return rules.fillna("")


def concepts_of(rules: pd.DataFrame, table: str, code: str) -> set[str]:
    rules = rules[rules["source_table"] == table]
    exact = rules[rules["code"].str.lower() == code.lower()]
    patterns = rules[rules["code"].str.startswith("~")]
    matching = [bool(re.search(pattern[1:], code, re.I)) for pattern in patterns["code"]]
    return {*(exact if len(exact) else patterns.loc[matching])["concept"]} - {""}


def aumc(data: Path, table: str, kind: str) -> Iterator[Case]:
    items = pd.read_csv(data / "aumc/dictionary_legacy.csv.gz", dtype={"itemid": "str"})
    items = items[(items["table"] == table) & (items["count"] > 0)].fillna({"unit": ""})
    rules = reference("aumc")
    for code, rows in items.groupby("itemid"):
        usual = rows.loc[rows["count"].idxmax()]
        truth = concepts_of(rules, table, code)
        yield by_name(usual["item"], rows["count"].sum(), truth, usual["unit"] or None, kind)


def eicu(data: Path, table: str) -> Iterator[Case]:
    column, unit_column, kind = EICU_TABLES[table]
    rows = pd.read_csv(data / "eicu-demo" / f"{table}.csv.gz", dtype="str")
    rules = reference("eicu")
    for name, group in rows.groupby(column):
        units = group[unit_column].mode() if unit_column else []
        truth = concepts_of(rules, table.lower(), name + "|" * (table == "medication"))
        yield by_name(name, len(group), truth, next(iter(units), None), kind)


def challenge(archive: Path) -> Iterator[Case]:
    """The whole command on the files. A rule is right only if its unit is right too."""
    truth = pd.read_csv(CHALLENGE_TRUTH, dtype="str", keep_default_na=False)
    truth = truth[truth["challenge"] == archive.parent.name].set_index("name")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(archive, "r|xz") as files:
        for member in islice(files, CHALLENGE_STAYS):
            files.extract(member, folder, filter="data")
        draft = draft_mapping(Path(folder))
    blocks = [block for table in draft.entries[-1].children for block in table.children]
    for entry in (rule for block in blocks for rule in block.children):
        rule = entry.value if isinstance(entry.value, dict) else {"concept": entry.value}
        proposed = None if entry.is_unmapped else rule["concept"]
        expected = set()
        if entry.key in truth.index:
            concept, unit = truth.loc[entry.key, ["concept", "unit"]]
            expected, factors = {concept}, conversions(concept, concepts()[concept].unit)
            if (
                entry.is_on
                and factors.get(spelling(rule.get("unit", ""))) != factors[spelling(unit)]
            ):
                proposed = f"{proposed} in {rule.get('unit')}"
        rows = int(re.search(r"([\d,]+) rows", entry.note)[1].replace(",", ""))
        yield Case(entry.key, rows, expected, proposed, entry.is_on)


def report(title: str, cases: list[Case], show_errors: bool) -> None:
    mapped = [case for case in cases if case.truth]
    sure = [case for case in cases if case.is_sure]
    offered = [case for case in mapped if case.proposed in case.truth]
    right = [case for case in offered if case.is_sure]

    def share(part: list[Case], whole: list[Case]) -> str:
        return f"{len(part) / max(len(whole), 1):.0%} ({len(part)}/{len(whole)})"

    by_rows = sum(case.rows for case in right) / sum(case.rows for case in mapped)
    contradicted = sum(bool(case.truth) for case in sure) - len(right)
    cells = [
        share(right, sure),
        str(contradicted),
        share(right, mapped),
        f"{by_rows:.0%}",
        share(offered, mapped),
    ]
    print(f"| {title} | {len(cases):,} | {' | '.join(cells)} |")
    for case in sure if show_errors else []:
        if case not in right:
            print(f"    {case.name}: {case.proposed}, not {' or '.join(case.truth) or 'mapped'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the wrong sure proposals")
    arguments = parser.parse_args()
    data = arguments.data
    sets = {
        "AmsterdamUMCdb numeric items": ("aumc", aumc(data, "numericitems", "measurement")),
        "AmsterdamUMCdb drugs": ("aumc", aumc(data, "drugitems", "treatment")),
        **{f"eICU `{table}`": ("eicu-demo", eicu(data, table)) for table in EICU_TABLES},
        "Challenge 2012": ("physionet2012", challenge(data / "physionet2012/set-a.tar.xz")),
        "Challenge 2019": ("physionet2019", challenge(data / "physionet2019/training_setA.tar.xz")),
    }
    print(
        "| Set | Names | Precision | Contradicted | Recall | Recall by rows | Recall with unsure |"
    )
    print("|---|---|---|---|---|---|---|")
    for title, (folder, cases) in sets.items():
        if (data / folder).is_dir():
            report(title, list(cases), arguments.errors)


if __name__ == "__main__":
    main()
