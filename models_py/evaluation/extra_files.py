"""A run's figures and analysis tables. Their folders may hold the user's own files as well."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from pathlib import Path

from models_py.analyses.report.blocks import Section
from models_py.base.spreadsheet import to_safe_csv

OWN_FILE = re.compile(
    r"figures/[\w-]+\.svg|analyses/[\w-]+\.csv|federation/[\w-]+/[\w%.~-]+\.jsonl"
    r"|corrected/[\w-]+\.yml"
)


def listed_files(record: Path) -> list[str]:
    """The files that an earlier run's record lists."""
    try:
        return list(filter(OWN_FILE.fullmatch, json.loads(record.read_bytes())["files"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def extra_files(
    sections: Iterable[tuple[str, Section]], folder: Path, earlier: Collection[str]
) -> dict[str, str]:
    """Contents by path, under names that only `earlier` files in the folder have."""
    files: dict[str, str] = {}
    for kind, name, suffix, text in _contents(sections):
        stem = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:100]
        paths = (f"{kind}/{stem}{f'-{n}' if n > 1 else ''}.{suffix}" for n in count(1))
        free = (path for path in paths if path in earlier or not (folder / path).exists())
        files[next(path for path in free if path not in files)] = text
    return files


def _contents(sections: Iterable[tuple[str, Section]]) -> Iterator[tuple[str, str, str, str]]:
    for name, section in sections:
        for title, table in section.data.items():
            yield "analyses", f"{name}_{title}", "csv", to_safe_csv(table)
        for picture in section.pictures():
            yield "figures", picture.name, "svg", picture.svg
