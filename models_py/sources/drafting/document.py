"""A YAML file with comments, in which a setting can be switched off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

LONGEST_COMMENT = 300


@dataclass
class Entry:
    """`key: value`, or a block of `children`. With a doubt, it is written as a comment."""

    key: str
    value: Any = None
    note: str = ""
    doubt: str = ""
    is_unmapped: bool = False
    children: list["Entry"] = field(default_factory=list)

    @property
    def is_on(self) -> bool:
        return not (self.doubt or self.is_unmapped)

    def lines(self) -> Iterator[str]:
        value = "" if self.value is None else f" {flow(self.value)}"
        remarks = [self.doubt and f"UNSURE: {self.doubt}", self.note]
        remark = printable("; ".join(filter(None, remarks)))[:LONGEST_COMMENT]
        first_line = f"{flow(self.key)}:{value}" + (f"  # {remark}" if remark else "")
        below = [f"  {line}" for child in self.children for line in child.lines()]
        for line in [first_line, *below]:
            yield line if self.is_on else f"# {line}"

    def walk(self, above: str = "") -> Iterator[tuple[str, "Entry"]]:
        """Each entry with its place, except inside a block that is off."""
        place = f"{above} > {self.key}" if above else self.key
        yield printable(place), self
        for child in self.children if self.is_on else []:
            yield from child.walk(place)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def flow(value: Any) -> str:
    """A value on one line. Whatever a user's text holds, it reads back as that text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(value[key])}" for key in value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if re.fullmatch(r"[\w/]([\w/.()+ -]*[\w/.()+-])?", value) and value.isprintable():
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")


def simplest(settings: dict[str, Any]) -> Any:
    """`{column: HF}` is written `HF`, and `{concept: ph}` is written `ph`."""
    return next(iter(settings.values())) if [*settings] in (["column"], ["concept"]) else settings
