"""A whole draft mapping, and what its reader should review."""

import re
from dataclasses import dataclass
from pathlib import Path

from models_py.base.errors import WardhouseError
from models_py.base.terminal import show_progress
from models_py.sources.drafting.document import Entry, printable
from models_py.sources.drafting.extract import SampledSource, find_sources
from models_py.sources.drafting.stays import find_stays, hospital_id, stays_entry, unique_id
from models_py.sources.drafting.tables import body_size_entry, code_dictionary, table_entry

PREFACE = """\
# A draft by `wardhouse map`. Review every line before you rely on it; docs/local.md explains each.
# UNSURE lines are off. Correct one if need be, and remove the "# " before it to switch it on.
# UNMAPPED lines are off too, the most frequent first. Put a concept in place of `ignore`.
"""


@dataclass
class Draft:
    entries: list[Entry]
    passed_over: list[str]

    def text(self) -> str:
        notes = "".join(f"# Not read: {printable(reason)}\n" for reason in self.passed_over)
        blocks = ["\n".join(entry.lines()) + "\n" for entry in self.entries]
        return "\n".join([PREFACE + notes, *blocks])

    def walk(self) -> list[tuple[str, Entry]]:
        return [placed for entry in self.entries for placed in entry.walk()]


def draft_mapping(folder: Path) -> Draft:
    sources, passed_over = find_sources(folder)
    stays = find_stays(sources)
    if stays is None:
        seen = [f"{source.title} has {', '.join(source.rows.columns[:12])}." for source in sources]
        raise WardhouseError(
            f"No file in {folder} has a column that was recognised as the id of a stay, such as "
            "stay_id. Rename it, or write the mapping as docs/local.md describes. "
            + printable(" ".join([*seen, *passed_over][:10]))
        )
    names = _table_names(sources)
    dictionaries = {source: code_dictionary(source) for source in sources}
    labels = _unambiguous(list(dictionaries.values()))
    described = [source for source in sources if unique_id(source) or hospital_id(source)]
    tables = [
        table_entry(names[source], source, stays.key_of(source), labels)
        for source in show_progress(sources, len(sources), "Matching codes")
        if source not in described and not dictionaries[source]
    ]
    for source in described:
        key = stays.key_of(source)
        if key.is_on and key.key == "stay_id":
            tables += filter(None, [body_size_entry(f"{names[source]}_size", source, key)])
    others = [source for source in described if source is not stays.source]
    block = stays_entry(stays, others, names)
    entries = [block, Entry("tables", children=tables)]
    if any(entry.key == "start" for entry in block.children):
        doubt = "name yours, or stays across a clock change are an hour out"
        entries.insert(0, Entry("time_zone", "Europe/Berlin", doubt=doubt))
    return Draft(entries, passed_over)


def _unambiguous(dictionaries: list[dict[str, str]]) -> dict[str, str]:
    """Two lists of codes may both have a code 1."""
    labels = {code: label for dictionary in dictionaries for code, label in dictionary.items()}
    return {
        code: label
        for code, label in labels.items()
        if all(dictionary.get(code, label) == label for dictionary in dictionaries)
    }


def _table_names(sources: list[SampledSource]) -> dict[SampledSource, str]:
    names: dict[SampledSource, str] = {}
    for source in sources:
        said = (source.reading.sheet or source.pattern.partition(".")[0]).lower()
        name = stem = "_".join(re.findall("[a-z][a-z0-9]*", said)) or "records"
        number = 1
        while name in ("stays", *names.values()):
            name = f"{stem}_{(number := number + 1)}"
        names[source] = name
    return names
