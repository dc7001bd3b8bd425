"""What sites.yml and the mappings say of each site, in a form that may leave the hospital."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import yaml

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.manifest import plan_sites
from models_py.sources.sites import read_sites


@dataclass(frozen=True)
class WrittenSite:
    entry: str  # in sites.yml, without its paths
    mapping: str | None
    # By table, a digest of its files' names, sizes and times. None if they have been put away.
    raw_tables: dict[str, str] | None


def written_sites(workspace: Workspace, names: Collection[str]) -> dict[str, WrittenSite]:
    """Those of `names` whose entry and mapping can be read."""
    entries, raw_tables, sites = {}, {}, {}
    with suppress(WardhouseError):
        entries = read_sites(workspace)
        raw_tables = {
            name: {it.table.name: _digest(it.stamps_by_name) for it in plan.reader.tables}
            for name, plan in plan_sites(workspace).sites.items()
        }
    for name in filter(entries.__contains__, names):
        entry, mapping = entries[name], None
        with suppress(OSError, yaml.YAMLError):
            if entry.mapping:
                # Without its comments, in which a draft quotes the extract's values and counts.
                written = workspace.resolve(entry.mapping).read_bytes()
                mapping = _as_yaml(yaml.load(written, yaml.BaseLoader))
            stated = entry.model_dump(exclude={"path", "mapping"}, exclude_defaults=True)
            sites[name] = WrittenSite(_as_yaml(stated), mapping, raw_tables.get(name))
    return sites


def _as_yaml(content: object) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def _digest(stamps: object) -> str:
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:20]
