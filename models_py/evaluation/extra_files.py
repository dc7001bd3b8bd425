"""A run's figures and tables. Their folders may hold the user's own files as well."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path

from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.base.spreadsheet import to_safe_csv

OWN_FILE = re.compile(
    r"(private/)?(figures/[\w-]+\.svg|tables/[\w-]+\.csv)|analyses/[\w-]+\.csv"
    r"|federation/[\w-]+/[\w%.~-]+\.jsonl|corrected/[\w-]+\.yml"
    r"|definition(/[\w%~-][\w%.~-]*)+|private/exhibits\.json"
)


def listed_files(record: Path) -> list[str]:
    """The files that an earlier run's record lists."""
    try:
        return list(filter(OWN_FILE.fullmatch, json.loads(record.read_bytes())["files"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


class ExtraFiles:
    """Contents by path, under names that only `earlier` files in the folder have."""

    def __init__(self, folder: Path, earlier: Collection[str]) -> None:
        self._folder, self._earlier = folder, earlier
        self.texts: dict[str, str] = {}

    def add_data(self, sections: Iterable[tuple[str, Section]]) -> None:
        for name, section in sections:
            for title, table in section.data.items():
                self._add("analyses", f"{name}_{title}", "csv", to_safe_csv(table))

    def add_exhibits(self, page: Mapping[str, Section], within: str = "") -> list[dict]:
        """The page's tables and figures. Returns their list, with its text, for a manuscript."""
        return [
            {"section": name, "heading": section.heading} | exhibit
            for name, section in page.items()
            for exhibit in self._exhibits(section, within, subheadings=[])
        ]

    def _exhibits(self, section: Section, within: str, subheadings: list[str]) -> Iterator[dict]:
        for block in section.blocks:
            if isinstance(block, Section):
                yield from self._exhibits(block, within, [*subheadings, block.heading])
            else:
                yield {"subheadings": subheadings} | self._exhibit(block, within)

    def _exhibit(self, block: str | Table | Picture, within: str) -> dict:
        if isinstance(block, Table):
            path = self._add(f"{within}tables", block.name, "csv", block.csv())
            return {"kind": "table", "name": block.name, "caption": block.caption, "file": path}
        if isinstance(block, Picture):
            path = self._add(f"{within}figures", block.name, "svg", block.svg)
            words = {"caption": block.caption, "finding": block.finding}
            return {"kind": "figure", "name": block.name, **words, "file": path}
        return {"kind": "text", "text": str(block)}

    def _add(self, kind: str, name: str, suffix: str, text: str) -> str:
        stem = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:100]
        paths = (f"{kind}/{stem}{f'-{n}' if n > 1 else ''}.{suffix}" for n in count(1))
        free = (
            path for path in paths if path in self._earlier or not (self._folder / path).exists()
        )
        path = next(path for path in free if path not in self.texts)
        self.texts[path] = text
        return path
