"""Save a draft, and say what is left to do."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import writing_to
from models_py.base.settings_file import read_settings
from models_py.base.workspace import Workspace
from models_py.sources.drafting.document import flow, printable
from models_py.sources.drafting.draft import Draft
from models_py.sources.local.mapping import Mapping

MOST_LISTED = 20


def site_name(folder: Path) -> str:
    return "_".join(re.findall("[a-z][a-z0-9]*", folder.resolve().name.lower())) or "ours"


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise WardhouseError(
            f"{path} exists, and is left alone. Name another file with {argument('out')}."
        )


def save(draft: Draft, path: Path) -> None:
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(draft.text())


def review(draft: Draft, folder: Path, path: Path, workspace: Workspace) -> Iterator[str]:
    entries = draft.walk()
    blocks = [entry for _, entry in entries if entry.key in ("codes", "columns")]
    rules = [rule for block in blocks for rule in block.children]
    sure, unmapped = sum(rule.is_on for rule in rules), sum(rule.is_unmapped for rule in rules)
    unsure = len(rules) - sure - unmapped
    yield f"Wrote {path}"
    yield f"Codes and columns: {sure} on, {unsure} unsure, {unmapped} unmapped."
    doubts = [f"{place}: {entry.doubt}" for place, entry in entries if entry.doubt]
    yield from _listed("Unsure, and left off", doubts)
    yield from _listed("Not read", draft.passed_over)
    facts = {
        entry.key: entry.value
        for place, entry in entries
        if place == f"stays > {entry.key}" and entry.is_on
    }
    if "start" in facts and "end" in facts:
        times = f"{flow(facts['start'])} and {flow(facts['end'])}"
        yield f"\nCheck that {times} are the unit's times, not the hospital's."
    for place, entry in entries:
        if entry.key == "time" and isinstance(entry.value, dict) and "add_minutes" in entry.value:
            yield f"\nIn {place}, {entry.note}. If they are exact, remove add_minutes."
    wanted = [{"age", "birth_date"}, {"sex"}, {"died_in_unit"}, {"patient_id"}]
    if lacking := [min(keys) for keys in wanted if not keys & facts.keys()]:
        yield f"\nThe stays have no {', '.join(lacking)} yet."
    try:
        read_settings(path, Mapping)
    except WardhouseError as error:
        yield f"\nIt will not build until you settle this: {error}"
    site = {"format": "local", "path": _from(workspace, folder), "mapping": _from(workspace, path)}
    yield f"\nReview it, add the site to {workspace.sites_file}, and run dbt build:\n"
    yield "sites:"
    yield f"  {site_name(folder)}: {flow(site)}"


def _listed(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"\n{heading}:"
        yield from (f"  {printable(line)}" for line in lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        yield f"  and {len(lines) - MOST_LISTED} more, marked in the file"


def _from(workspace: Workspace, path: Path) -> str:
    path = path.resolve()
    return str(path.relative_to(workspace.home) if path.is_relative_to(workspace.home) else path)
