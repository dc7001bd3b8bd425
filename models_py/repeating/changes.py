"""What two runs were made from, and how that differs."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from models_py.comparison.gaps import first_names
from models_py.repeating.figures import SitePredictions
from models_py.repeating.stored import StoredRun
from models_py.validation.as_given import GIVEN
from models_py.warehouse.as_built import COMPILED, MAPPINGS, PROJECT, SITES

Predictions = Mapping[str, SitePredictions]
CHANGED = "has changed"
EFFECT = "Task"  # the kind of what other changes have done to the task's rows and features


@dataclass(frozen=True)
class Change:
    kind: str  # such as Data, Mapping, SQL, Variable or Version
    text: str
    diff: str = ""
    site: str | None = None  # the only one that it can touch
    # It reaches a model only through the task's rows and features, and those are the same.
    is_idle: bool = False

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


def changes_between(before: StoredRun, now: StoredRun, predictions: Predictions) -> list[Change]:
    is_same = _is_data_same(before, now)
    of_the_data = [
        *_raw_files(before, now),
        *_files(before, now),
        *_variables(before, now),
        *_definitions(before, now),
    ]
    return [
        *_effects(before, now, is_same, predictions),
        *(
            replace(it, is_idle=bool(is_same.get(it.site) if it.site else all(is_same.values())))
            for it in of_the_data
        ),
        *_site_facts(before, now),
        *_own_code(before, now),
        *_versions(before, now),
    ]


def _is_data_same(before: StoredRun, now: StoredRun) -> dict[str, bool | None]:
    """By site. None where there is no telling."""
    sites = sorted({*before.wholes.values(), *now.wholes.values()})
    if before.record.get("data_sha256") == now.record["data_sha256"]:
        return dict.fromkeys(sites, True)
    old, new = (run.fingerprints.get("sites", {}) for run in (before, now))
    is_same: dict[str, bool | None] = {}
    for site in sites:
        if not all(site in run.wholes.values() for run in (before, now)):
            is_same[site] = False
        elif old.get(site) and new.get(site):
            is_same[site] = old[site] == new[site]
        else:  # tables that were never built again are the same, but others may be too
            builds = _builds(before, site)
            is_same[site] = True if builds and builds == _builds(now, site) else None
    return is_same


def _builds(run: StoredRun, site: str) -> list[dict]:
    return [build for build in run.record.get("fingerprints", ()) if build["site"] == site]


def _effects(
    before: StoredRun, now: StoredRun, is_same: Mapping[str, bool | None], predictions: Predictions
) -> Iterator[Change]:
    wholes = before.wholes | now.wholes
    inputs = "given scores or the inputs" if now.record["given"] else "inputs"
    for site in (site for site in is_same if not is_same[site]):
        parts = [rows for name, rows in predictions.items() if wholes.get(name) == site]
        counts = {
            words: sum(getattr(part, name) for part in parts)
            for name, words in (
                ("added", "new"),
                ("gone", "gone"),
                ("relabelled", "with another outcome"),
            )
        }
        tested = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
        if site not in before.wholes.values() or site not in now.wholes.values():
            text = f"only one of the runs has {site}."
        elif tested:
            text = f"the cohort differs at {site}. Of its tested rows: {tested}."
        elif is_same[site] is None:
            text = f"the inputs may differ at {site}: the earlier folder cannot tell."
        elif parts:
            others = "weights, order" if now.is_of_a_frame else "weights"
            text = (
                f"the tested rows and outcomes are the same at {site}. What differs is the "
                f"{inputs}, or else the rows' {others} or those that only train."
            )
        else:
            text = f"the rows, outcomes or inputs differ at {site}."
        yield Change(EFFECT, text, site=site)
    old, new = (run.record.get("features", []) for run in (before, now))
    for words, names in (("new", set(new) - set(old)), ("gone", set(old) - set(new))):
        if names:
            yield Change(EFFECT, f"these features are {words}: {first_names(sorted(names))}.")
    if _sequences_differ(before, now):
        yield Change(EFFECT, "the measurements that sequence models read differ.")


def _sequences_differ(before: StoredRun, now: StoredRun) -> bool:
    old, new = (run.fingerprints.get("sequences") for run in (before, now))
    return bool(old and new and old != new)


def _raw_files(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    old, new = (run.fingerprints.get("raw_tables", {}) for run in (before, now))
    for site in sorted(old.keys() & new.keys()):
        if tables := [name for name, *_ in _unequal(old[site], new[site])]:
            text = f"at {site}, the raw files of {first_names(tables)} have another size or time."
            yield Change("Data", text, site=site)


def _files(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    if not before.fingerprints:
        return
    changes, compiled = [], []
    # A warehouse of the first release has no record of its files, so none of them is new.
    knows_project = all(_paths(run, PROJECT) for run in (before, now))
    for path, how, diff in _changed_files(before, now, PROJECT) if knows_project else ():
        kind = "SQL" if path.endswith(".sql") else "Mapping" if "/mappings/" in path else "File"
        changes.append(Change(kind, f"{path} {how}.", diff))
    for folder, what in ((SITES, "entry in sites.yml"), (MAPPINGS, "mapping")):
        for path, how, diff in _changed_files(before, now, folder):
            if how == CHANGED:  # else one of the runs could not read it
                site = path.removesuffix(".yml")
                changes.append(Change("Mapping", f"the {what} of {site} {how}.", diff, site))
    for path, how, diff in _changed_files(before, now, GIVEN):
        changes.append(Change("Given model", f"{path} {how}.", diff))
    # The compiled SQL follows from the rest, and is long. It speaks only if nothing else does.
    if not any(it.kind == "SQL" for it in changes) and not any(_variables(before, now)):
        compiled = [
            Change("SQL", f"the compiled {path} {how}.", diff)
            for path, how, diff in _changed_files(before, now, COMPILED)
            if how == CHANGED
        ]
    yield from changes + compiled


def _paths(run: StoredRun, folder: str) -> set[str]:
    return {it for it in (*run.texts, *run.fingerprints["files"]) if it.startswith(f"{folder}/")}


def _changed_files(before: StoredRun, now: StoredRun, folder: str) -> Iterator[tuple[str, ...]]:
    """Each with its name, what has happened to it, and a diff if its text was kept."""
    old, new = _paths(before, folder), _paths(now, folder)
    for path in sorted(old | new):
        name = unquote(path.removeprefix(f"{folder}/"))
        texts = [run.texts.get(path) for run in (before, now)]
        if path not in old & new:
            yield name, "is now read" if path in new else "is no longer read", _diff(name, *texts)
        elif None not in texts:
            if diff := _diff(name, *texts):
                yield name, CHANGED, diff
        elif len({run.fingerprints["files"].get(path) for run in (before, now)}) > 1:
            yield name, CHANGED, ""


def _diff(name: str, old: str | None, new: str | None) -> str:
    before, now = ((text or "").splitlines() for text in (old, new))
    lines = difflib.unified_diff(before, now, f"before/{name}", f"now/{name}", n=1, lineterm="")
    return "\n".join(lines)


def _variables(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    if "variables" in before.record:
        for name, *values in _unequal(before.record["variables"], now.record["variables"]):
            old, new = ("not set" if value is None else json.dumps(value) for value in values)
            yield Change("Variable", f"{name} was {old}, and is {new}.")


def _definitions(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    """The build chooses some from what all its sites record, so another site can change them."""
    old, new = (
        run.record.get("definitions", {}) | {"the outcome": run.record.get("label_definitions", {})}
        for run in (before, now)
    )
    for name in sorted(old.keys() & new.keys()):
        for site, was, is_now in _unequal(old[name], new[name]):
            if was and is_now:
                text = f"at {site}, {name} was defined as {was}, and is as {is_now}."
                yield Change("Definition", text, site=now.wholes.get(site, site))


def _own_code(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    def as_written(run: StoredRun) -> dict[str, str]:
        reprs = run.record.get("estimators", {}).items()
        return {name: " ".join(re.sub(r" at 0x\w+", "", text).split()) for name, text in reprs}

    for name, old, new in _unequal(as_written(before), as_written(now)):
        yield Change("Your code", f"{name} was {old}, and is {new}.")
    if before.fingerprints:
        for module, *_ in _unequal(*(run.fingerprints["own_code"] for run in (before, now))):
            yield Change("Your code", f"the module {module} has changed.")


def _site_facts(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    old_sites, new_sites = ({it["name"]: it for it in run.record["sites"]} for run in (before, now))
    for name in sorted(old_sites.keys() & new_sites.keys()):
        for fact in ("database", "population", "disjoint_from", "shares_stays_with"):
            was, is_now = (sites[name].get(fact) for sites in (old_sites, new_sites))
            if was is not None and was != is_now:  # these decide folds, and who trains with whom
                yield Change("Site", f"the {fact} of {name} was {was}, and is {is_now}.")


def _versions(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    old, new = before.versions, now.versions
    for name, was, is_now in _unequal(old, new):
        if was and is_now:
            yield Change("Version", f"{name} was {was}, and is {is_now}.")
    if before.fingerprints.get("code") != now.fingerprints["code"]:
        yield Change(
            "Version",
            "Wardhouse's code is not that of the earlier run. Its changelog lists the statistics "
            "that have moved.",
        )


def _unequal(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            yield name, old.get(name), new.get(name)
