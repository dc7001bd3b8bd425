"""Land every site of a workspace and describe the result to dbt."""

import hashlib
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import pyarrow as pa

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.files import writing_to
from models_py.base.leftovers import remove_leftovers
from models_py.base.settings_file import read_settings
from models_py.base.shortages import one_line
from models_py.base.workspace import SYNTHETIC_MARKER, Workspace
from models_py.sources.landing.cache import LandedTable, TableFile, has_landed
from models_py.sources.landing.databases import UNNAMED_PREFIX
from models_py.sources.landing.discovery import is_archive
from models_py.sources.landing.download import Download
from models_py.sources.landing.formats import load_format, population_of
from models_py.sources.local.extract import Extract
from models_py.sources.local.mapping import Mapping
from models_py.sources.local.vocabulary import Vocabulary
from models_py.sources.raw_files import Digests, remember
from models_py.sources.sites import SiteEntry, read_sites

Row = dict[str, Any]
Log = Callable[[str], None]
LARGE_FILE_BYTES = 20 << 20


class NoFolderError(WardhouseError):
    """If the site's `entry` is as it was, its files have only been put away."""

    def __init__(self, message: str, entry: str = "") -> None:
        super().__init__(message)
        self.entry = entry


@dataclass(frozen=True)
class SitePlan:
    reader: Download | Extract
    row: Row
    codes: list[Row]
    entry: str  # a digest of its entry in sites.yml
    watched: set[Path]  # its mapping, and the folders that its files are in

    @property
    def landed_names(self) -> list[str]:
        """They change with the raw files, and with how those are read."""
        typed = self.reader.typed.values() if isinstance(self.reader, Extract) else ()
        as_read = [table.path.name for table in self.reader.tables]
        return as_read + [table.path.name for table in typed]

    @property
    def digest(self) -> str:
        """Of all that decides its rows, but for this release's own way of reading them."""
        mapping = self.reader.mapping.model_dump() if isinstance(self.reader, Extract) else None
        stamps = [table.stamps_by_name for table in self.reader.tables]
        return _digest([self.row, self.codes, mapping, stamps])

    @property
    def raw_bytes(self) -> int:
        return sum(table.raw_bytes for table in self.reader.tables)


@dataclass(frozen=True)
class WorkspacePlan:
    sites: dict[str, SitePlan]
    concepts: list[Row]  # the sites' own


def plan_sites(workspace: Workspace) -> WorkspacePlan:
    """Find the raw files and check the sites' rules."""
    vocabulary = Vocabulary()
    sites = {
        name: _plan_site(name, site, workspace, vocabulary)
        for name, site in read_sites(workspace).items()
    }
    return WorkspacePlan(sites, list(vocabulary.added.values()))


def survey_sites(workspace: Workspace) -> tuple[Digests, set[Path]]:
    """As far as their files can be found, and the places in which a change would show."""
    digests: dict[str, list[str | None]] = {}
    watched, vocabulary = set(), Vocabulary()
    for name, site in read_sites(workspace).items():
        digests[name] = [_digest(site.settings), None]
        with suppress(WardhouseError):
            plan = _plan_site(name, site, workspace, vocabulary)
            digests[name][1] = plan.digest
            watched |= plan.watched
    return digests, watched


def _digest(described: object) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True, default=str).encode()).hexdigest()


def _plan_site(
    name: str, site: SiteEntry, workspace: Workspace, vocabulary: Vocabulary
) -> SitePlan:
    folder, entry = workspace.resolve(site.path), _digest(site.settings)
    if not folder.is_dir():
        advice = " Unpack it, and give the folder." if is_archive(folder) else ""
        problem = f"Site '{name}': its path in sites.yml, {folder}, is not a folder.{advice}"
        raise NoFolderError(problem, entry)
    with _blame(name):
        reader = _reader_of(site, folder, workspace)
        codes = [{"site": name, **row} for row in _own_codes(site, reader, vocabulary)]
        watched = {file.parent for table in reader.tables for file in table.raw_files}
        watched |= {folder, workspace.resolve(site.mapping) if site.mapping else folder}
        row = _describe_site(name, site, folder, reader)
        return SitePlan(reader=reader, row=row, codes=codes, entry=entry, watched=watched)


def land_sites(
    workspace: Workspace, threads: int, log: Log, only: str | None = None, again: bool = False
) -> dict[str, Any]:
    """Read the raw files that changed, or all `again`. Returns the rows of the schema meta."""
    planned = plan_sites(workspace)
    digests = {name: [site.entry, site.digest] for name, site in planned.sites.items()}
    sites = {name: site for name, site in planned.sites.items() if only in (None, name)}
    readers = {name: site.reader for name, site in sites.items()}
    with writing_to(workspace.landing):
        workspace.landing.mkdir(parents=True, exist_ok=True)
        if only is None:
            remove_leftovers(workspace)
            watched = [path for site in sites.values() for path in site.watched]
            remember(workspace, digests, watched)
        if again:
            for name in (name for site in sites.values() for name in site.landed_names):
                (workspace.landing / name).unlink(missing_ok=True)
    tables = [(name, table) for name, reader in readers.items() for table in reader.tables]
    write_missing(tables, threads, log, stop=Event())
    files: list[tuple[str, TableFile]] = []
    for name, reader in readers.items():
        if isinstance(reader, Extract):
            with _blame(name):
                reader.write_typed(workspace)
        files += [(name, file) for file in reader.files()]
    if only is None:
        used = {file.path for _, file in files}
        used |= {table.path for _, table in tables}
        # No table reads these once it is built, and a removed site's patients must not linger.
        for unused in set(workspace.landing.iterdir()) - used:
            unused.unlink()
    return {
        "sites": [site.row for site in sites.values()],
        "files": [_describe_file(*pair, log) for pair in files],
        "own_codes": [row for site in sites.values() for row in site.codes],
        "own_concepts": planned.concepts,
        "watched": [[name, *pair] for name, pair in digests.items()],
    }


@contextmanager
def _blame(site: str) -> Iterator[None]:
    try:
        yield
    except WardhouseError as error:
        raise WardhouseError(f"Site '{site}': {error}") from None
    except OSError as error:
        raise WardhouseError(f"Site '{site}': {one_line(error)}") from None


def _reader_of(site: SiteEntry, folder: Path, workspace: Workspace) -> Download | Extract:
    if site.mapping:
        mapping = read_settings(workspace.resolve(site.mapping), Mapping)
        if site.follow_up and not mapping.stays.death:
            raise WardhouseError(f"`{min(site.follow_up)}` needs `death` in the mapping's stays.")
        if site.follow_up_until and not mapping.stays.start:
            raise WardhouseError(
                "`follow_up_until` needs `start` in the mapping's stays. Give `follow_up_days`."
            )
        return Extract(mapping, folder, site.skip_tables, workspace.landing)
    return Download(load_format(site.format), folder, site.skip_tables, workspace.landing)


def _describe_site(name: str, site: SiteEntry, folder: Path, reader: Download | Extract) -> Row:
    tables = [landed.table.name for landed in reader.tables]
    for table in set(site.wider_tables) - set(tables):
        raise unknown_name("table in wider_tables", table, tables)
    database = site.database or reader.database or UNNAMED_PREFIX + name
    return {
        "site": name,
        "format": site.format,
        "release": reader.release,
        "database": database,
        "population": site.population or reader.population or population_of(database),
        "wider_tables": site.wider_tables,
        "disjoint_from": site.disjoint_from,
        "is_synthetic": (folder / SYNTHETIC_MARKER).exists(),
        "result_times": reader.result_times,
        "lab_delay_minutes": site.lab_delay_minutes,
        "sepsis_definition": site.sepsis_definition,
        **site.follow_up,
    }


def _own_codes(site: SiteEntry, reader: Download | Extract, vocabulary: Vocabulary) -> list[Row]:
    """The rules in sites.yml, and those of a mapping file that they do not replace."""
    vocabulary.add(site.concepts)
    mapped: list[Row] = []
    if isinstance(reader, Extract):
        vocabulary.add(reader.mapping.concepts)
        mapped += vocabulary.mapping_rows(reader.mapping)
    tables = [landed.table.name for landed in reader.tables]
    rows = []
    for table, codes in site.codes.items():
        if table.lower() not in tables:
            raise unknown_name("table in codes", table, tables)
        rows += [
            vocabulary.row(table.lower(), code, rule) for code in codes for rule in codes[code]
        ]
    replaced = {(row["source_table"], row["code"].lower()) for row in rows}
    rows += [row for row in mapped if (row["source_table"], row["code"].lower()) not in replaced]
    return [row | {"position": position} for position, row in enumerate(rows)]


def write_missing(
    landed: list[tuple[str, LandedTable]], threads: int, log: Log, stop: Event
) -> None:
    """`landed` has each table with its site. Once `stop` is set, this soon raises an error."""

    def write(site: str, table: LandedTable) -> None:
        if table.raw_bytes > LARGE_FILE_BYTES:
            log(f"{site}: reading {table.table.name} ({table.raw_bytes >> 20:,} MB)")
        with _blame(site):
            name = table.table.name
            table.write(lambda rows: log(f"{site}: read {rows:,} rows of {name}"), stop)

    missing = {table.path: (site, table) for site, table in landed if not has_landed(table.path)}
    # A gzip file is read by one thread, so the largest starts first. The smallest follow,
    # which brings out a fault in them early.
    by_size = sorted(missing.values(), key=lambda pair: pair[1].raw_bytes)
    pool = ThreadPoolExecutor(threads)
    try:
        for done in as_completed([pool.submit(write, *job) for job in by_size[-1:] + by_size[:-1]]):
            done.result()
    finally:
        pool.shutdown(cancel_futures=True)
        pa.default_memory_pool().release_unused()  # DuckDB cannot use what Arrow keeps


def _describe_file(site: str, file: TableFile, log: Log) -> Row:
    if damaged := file.unreadable_rows:
        log(f"{site}: {damaged:,} rows of {file.name} are unreadable; see quality.ledger")
    if not (file.rows or file.is_skipped):
        log(f"{site}: {file.name} has no rows, so what it would hold is unknown")
    return {
        "site": site,
        "source_table": file.name,
        "role": file.role,
        "is_skipped": file.is_skipped,
        "landed_file": file.path.name,
        "landed_rows": file.rows,
        "unreadable_rows": damaged,
    }
