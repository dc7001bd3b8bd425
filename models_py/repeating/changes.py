"""What two runs were made from, and how that differs."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from models_py.repeating.figures import SitePredictions
from models_py.repeating.stored import StoredRun
from models_py.validation.as_given import GIVEN
from models_py.warehouse.as_built import COMPILED, MAPPINGS, PROJECT, SITES

Predictions = Mapping[str, SitePredictions]


@dataclass(frozen=True)
class Change:
    kind: str  # Data, Raw files, Mapping, SQL, Variable, Definition, Model or Version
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
        *_data(before, now, is_same, predictions),
        *(
            replace(it, is_idle=bool(is_same.get(it.site) if it.site else all(is_same.values())))
            for it in of_the_data
        ),
        *_models(before, now),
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


def _data(
    before: StoredRun, now: StoredRun, is_same: Mapping[str, bool | None], predictions: Predictions
) -> Iterator[Change]:
    wholes = before.wholes | now.wholes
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
            text = f"{site} is in only one of the runs."
        elif tested:
            text = f"the cohort differs at {site}. Of its tested rows: {tested}."
        elif is_same[site] is None:
            text = f"the inputs may differ at {site}: the earlier folder cannot tell."
        elif parts:
            text = f"the inputs differ at {site}, for the same tested rows and outcomes."
        else:
            text = f"the rows, outcomes or inputs differ at {site}."
        yield Change("Data", text, site=site)
    old, new = (run.record.get("features", []) for run in (before, now))
    for words, names in (("new", set(new) - set(old)), ("gone", set(old) - set(new))):
        if names:
            yield Change("Data", f"these features are {words}: {_some(sorted(names))}.")
    if not any(is_same[site] is not True for site in is_same) and _sequences_differ(before, now):
        yield Change("Data", "the measurements that sequence models read differ.")


def _sequences_differ(before: StoredRun, now: StoredRun) -> bool:
    old, new = (run.fingerprints.get("sequences") for run in (before, now))
    return bool(old and new and old != new)


def _raw_files(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    old, new = (run.fingerprints.get("raw_tables", {}) for run in (before, now))
    for site in sorted(old.keys() & new.keys()):
        if tables := [name for name, *_ in _unequal(old[site], new[site])]:
            text = f"at {site}, those of {_some(tables)} have another name, size or time."
            yield Change("Raw files", text, site=site)


def _files(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    if not before.fingerprints:
        return
    old, new = (run.fingerprints["files"] for run in (before, now))
    changes = []
    for path in sorted({*old, *new, *before.texts, *now.texts}):
        folder, _, name = unquote(path).partition("/")
        texts = [run.texts.get(path) for run in (before, now)]
        is_in_both = None not in texts
        # A text that is kept by one run alone says nothing, unless the digests do.
        if texts[0] == texts[1] if is_in_both else old.get(path) == new.get(path):
            continue
        diff = _diff(name, *texts) if is_in_both or (path in old) != (path in new) else ""
        has = "has changed" if is_in_both or (path in old) == (path in new) else None
        has = has or ("is now read" if path in new else "is no longer read")
        if folder in (SITES, MAPPINGS):
            site = name.removesuffix(".yml")
            what = "entry in sites.yml" if folder == SITES else "mapping"
            changes.append(Change("Mapping", f"the {what} of {site} {has}.", diff, site))
        elif folder == PROJECT and old and new:
            kind = "SQL" if name.endswith(".sql") else "Mapping" if "/mappings/" in name else "File"
            changes.append(Change(kind, f"{name} {has}.", diff))
        elif folder == GIVEN:
            changes.append(Change("Given model", f"{name} {has}.", diff))
        elif folder == COMPILED:
            changes.append(Change(COMPILED, f"the compiled {name} {has}.", diff))
    # The compiled SQL follows from the rest, and is long. It speaks only if nothing else does.
    is_explained = any(it.kind == "SQL" for it in changes) or any(_variables(before, now))
    for change in changes:
        if change.kind != COMPILED:
            yield change
        elif not is_explained:
            yield replace(change, kind="SQL")


def _diff(name: str, old: str | None, new: str | None) -> str:
    lines = ((text or "").splitlines() for text in (old, new))
    return "\n".join(
        difflib.unified_diff(*lines, f"before/{name}", f"now/{name}", n=1, lineterm="")
    )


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


def _models(before: StoredRun, now: StoredRun) -> Iterator[Change]:
    def as_written(run: StoredRun) -> dict[str, str]:
        reprs = run.record.get("estimators", {}).items()
        return {name: " ".join(re.sub(r" at 0x\w+", "", text).split()) for name, text in reprs}

    for name, old, new in _unequal(as_written(before), as_written(now)):
        yield Change("Your code", f"{name} was {old}, and is {new}.")
    if before.fingerprints:
        for module, *_ in _unequal(*(run.fingerprints["own_code"] for run in (before, now))):
            yield Change("Your code", f"the module {module} has changed.")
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


def _some(names: list[str], most: int = 6) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
