"""Whether sites.yml, a mapping or a raw file has changed since the last build read them."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from models_py.base.errors import WardhouseError
from models_py.base.files import write_text
from models_py.base.workspace import Workspace

# What a build writes itself, in a workspace that may also hold raw files.
_WRITTEN_BY_BUILDS = ("warehouse.duckdb", "warehouse.duckdb.wal", "results", "target", "logs")
# By site, a digest of its entry in sites.yml and one of its mapping and files.
Digests = Mapping[str, Sequence[str | None]]


def have_changed(workspace: Workspace, built: Digests) -> bool:
    """Files that cannot be found have not: a warehouse is of use without them."""
    with suppress(OSError, ValueError, KeyError):
        seen = json.loads(_note(workspace).read_bytes())
        if seen["built"] == built and seen["stamp"] == _stamp(seen["paths"]):
            return False
    from models_py.sources.manifest import survey_sites

    try:
        now, watched = survey_sites(workspace)
    except WardhouseError:
        return False
    if now.keys() != built.keys():
        return True
    for site, (entry, files) in now.items():
        if entry != built[site][0] or files not in (None, built[site][1]):
            return True
    if all(files for _, files in now.values()):
        remember(workspace, built, watched)
    return False


def remember(workspace: Workspace, built: Digests, watched: Iterable[Path]) -> None:
    """So that the next check need only look at sizes and times."""
    paths = sorted(map(str, {workspace.sites_file, *watched}))
    seen = {"built": built, "paths": paths, "stamp": _stamp(paths)}
    with suppress(OSError, WardhouseError):
        if workspace.cache.is_dir():
            write_text(_note(workspace), json.dumps(seen))


def _note(workspace: Workspace) -> Path:
    """Named for the workspace's place, so that a copy does not trust the original's files."""
    place = hashlib.sha256(os.fsencode(workspace.home)).hexdigest()[:12]
    return workspace.cache / f"watched-{place}.json"


def _stamp(paths: Sequence[str]) -> str:
    """Of the sizes and times of these files, and of all in these folders."""
    stats = []
    for name in paths:
        with suppress(OSError):
            entries: Sequence[os.DirEntry | Path]
            entries = list(os.scandir(name)) if Path(name).is_dir() else [Path(name)]
            for entry in entries:
                if entry.name not in _WRITTEN_BY_BUILDS and not entry.name.startswith("."):
                    stat = entry.stat()
                    stats.append((name, entry.name, stat.st_size, stat.st_mtime_ns))
    return hashlib.sha256(repr(sorted(stats)).encode()).hexdigest()
