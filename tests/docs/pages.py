"""The manual's pages, and the code blocks in them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from markdown_it import MarkdownIt

from models_py.base.project import PROJECT_ROOT

PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]
TUTORIAL = PROJECT_ROOT / "docs" / "tutorial.md"
SYNTHETIC_PART = "Without real data"  # the heading from which it needs no download


@dataclass
class Block:
    language: str
    text: str
    heading: str
    file: str | None  # where the paragraph above ends as "Save this as `name`:"

    def commands(self) -> Iterator[list[str]]:
        """The words of each command, without comments and the variables set before it."""
        for line in self.text.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            for is_separator, command in groupby(words, {"&&", "&", "|"}.__contains__):
                if not is_separator and (rest := [w for w in command if not _is_variable(w)]):
                    yield rest


def _is_variable(word):
    return re.match(r"[A-Z_]+=", word)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, kind):
    """The links, images or code spans of a page, by markdown-it's name for them."""
    return [part for token in tokens(page) for part in token.children or [] if part.type == kind]


def blocks(page):
    found, heading, above, parsed = [], "", "", tokens(page)
    for at, token in enumerate(parsed):
        if token.type == "heading_open":
            heading = parsed[at + 1].content
        elif token.type == "inline":
            above = token.content
        elif token.type == "fence":
            named = re.search(r"`(\S+\.(?:sql|yml))`:$", above)
            found.append(Block(token.info, token.content, heading, named and named[1]))
            above = ""
    return found
